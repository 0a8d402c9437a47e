//! The command line. It is not part of the library's API.

mod compile;
mod files;
mod flags;
mod spelling;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::diagnostic::Diagnostic;
use crate::driver::Failure;

/// Compiles LLVM IR, as text or bitcode, to PTX.
///
/// Options take one dash or two, and their value after `=` or a space, as llc's do.
#[derive(Parser)]
#[command(name = "ll2ptx", version, args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compile: compile::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Compile to PTX, which is also what happens with no command
    #[command(hide = true)]
    Compile(compile::Arguments),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Compile(arguments) => compile::run(arguments),
        }
    }
}

/// Runs the program. The status is 0, 1 for bad input or 2 for bad usage.
pub fn main() -> ExitCode {
    let cli = parse(std::env::args_os().collect());
    match cli.command.unwrap_or(Command::Compile(cli.compile)).run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error),
    }
}

fn parse(arguments: Vec<OsString>) -> Cli {
    let command = Cli::command();
    let arguments = spelling::to_clap(&command, arguments);
    Cli::from_arg_matches_mut(&mut command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit())
}

fn report(error: &anyhow::Error) -> ExitCode {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    } else if error.is::<Failure>() || error.is::<Diagnostic>() {
        tell(format_args!("{error}\n"));
    } else {
        tell(format_args!("error: {error:#}\n"));
    }
    ExitCode::FAILURE
}

/// Writes to standard error. Unlike `eprint!`, it does not panic if that is closed or full.
fn tell(text: impl std::fmt::Display) {
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}
