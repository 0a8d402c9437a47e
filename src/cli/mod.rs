//! The command line. It is not part of the library's API.

mod compile;
mod exec;
mod files;
mod flags;
mod generate;
mod llvm_flags;
mod opt;
mod ptxas;
mod response_files;
mod run;
mod save;
mod spelling;
mod upgrade;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::llvm_flags::Reach;
use crate::diagnostic::Diagnostic;
use crate::driver::Failure;
use crate::options::Options;

/// Compiles LLVM IR, as text or bitcode, to PTX.
///
/// Options take one dash or two, and their value after `=` or a space, as llc's do. @FILE stands for the arguments
/// in FILE.
#[derive(Parser)]
#[command(name = "ll2ptx", version, args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compile: compile::Arguments,
}

// A subcommand's options are only built when it is used, which shortens the start of every compilation.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Upgrade legacy annotations and run LLVM's passes, as LLVM's opt does
    #[command(version, args_override_self = true)]
    Opt(Box<opt::Arguments>),
    /// Run a kernel on the CPU, in a strict PTX simulator
    #[command(args_override_self = true)]
    Run(Box<run::Arguments>),
    /// Run a CUDA program with the simulator as its GPU
    #[command(args_override_self = true)]
    Exec(exec::Arguments),
    /// Upgrade legacy annotations in source files, keeping their comments, names and layout
    Upgrade(upgrade::Arguments),
    /// Print the manual page, or completions for a shell
    Generate(generate::Arguments),
}

impl Cli {
    fn parse_as(program: Program, given: impl Iterator<Item = OsString>) -> anyhow::Result<Self> {
        let mut given = given.peekable();
        let mut arguments = vec![OsString::from("ll2ptx")];
        if program == Program::Opt {
            arguments.push("opt".into());
        }
        if program != Program::Opt && given.peek().is_some_and(|first| first == "exec") {
            // An `@FILE` there is the other program's.
            arguments.extend(given);
        } else {
            arguments.extend(response_files::expand(given)?);
        }
        let command = Self::command();
        let arguments = spelling::to_clap(&command, &arguments, Reach::Libraries)?;
        let mut matches = command.try_get_matches_from(arguments)?;
        Ok(Self::from_arg_matches_mut(&mut matches)?)
    }

    fn run(self, program: Program) -> anyhow::Result<()> {
        match self.command {
            None => compile::run(self.compile, program),
            Some(Command::Opt(arguments)) => opt::run(*arguments),
            Some(Command::Run(arguments)) => run::run(*arguments),
            Some(Command::Exec(arguments)) => exec::run(arguments),
            Some(Command::Upgrade(arguments)) => upgrade::run(arguments),
            Some(Command::Generate(arguments)) => generate::run(arguments, Self::command()),
        }
    }
}

/// The tool that the program acts as, by the name that it was started under.
#[derive(Clone, Copy, PartialEq)]
enum Program {
    Ll2ptx,
    Llc,
    Opt,
}

impl Program {
    fn named(path: &Path) -> Self {
        // Distributions add a version: `llc-22`.
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '-') {
            "llc" => Self::Llc,
            "opt" => Self::Opt,
            _ => Self::Ll2ptx,
        }
    }
}

/// Runs the program. The status is 0, 1 for bad input or 2 for bad usage.
pub fn main() -> ExitCode {
    crate::llvm::reserve_heap();
    crate::llvm::install_handlers();
    let mut arguments = std::env::args_os();
    let program = Program::named(arguments.next().unwrap_or_default().as_ref());
    match std::panic::catch_unwind(|| start(program, arguments)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => report(&error),
        Err(panic) => tell_all(&[Diagnostic::from_panic(panic)]),
    }
    ExitCode::FAILURE
}

/// Reads the flags that say how to compile, for the Python package.
pub fn options_from(given: impl Iterator<Item = OsString>) -> Result<Options, Diagnostic> {
    let command = flags::CompileFlags::augment_args(clap::Command::new("ll2ptx"));
    let command = command.args_override_self(true).disable_help_flag(true);
    let arguments: Vec<_> = std::iter::once("ll2ptx".into()).chain(given).collect();
    let arguments = spelling::to_clap(&command, &arguments, Reach::Tables).map_err(usage_error)?;
    match command.try_get_matches_from(arguments).and_then(|matches| flags::CompileFlags::from_arg_matches(&matches)) {
        Ok(flags) => Ok(flags.options(Program::Ll2ptx)),
        Err(mut error) => {
            error.remove(clap::error::ContextKind::Usage);
            Err(usage_error(error))
        }
    }
}

fn usage_error(error: impl ToString) -> Diagnostic {
    Diagnostic::error(error.to_string().trim_start_matches("error: ").trim_end())
}

fn start(program: Program, arguments: impl Iterator<Item = OsString>) -> anyhow::Result<()> {
    let asks_for_version =
        |error: &anyhow::Error| error.downcast_ref().map(clap::Error::kind) == Some(ErrorKind::DisplayVersion);
    match Cli::parse_as(program, arguments) {
        Err(error) if program != Program::Ll2ptx && asks_for_version(&error) => {
            files::print(llvms_version().as_bytes())
        }
        parsed => parsed?.run(program),
    }
}

/// What `llc --version` says, in the form that build tools parse.
fn llvms_version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!(
        "ll2ptx, for LLVM:\n  LLVM version {major}.{minor}.{patch}\n  ll2ptx {}\n  \
         Default target: nvptx64-nvidia-cuda\n\n  \
         Registered Targets:\n    nvptx   - NVIDIA PTX 32-bit\n    nvptx64 - NVIDIA PTX 64-bit\n",
        env!("CARGO_PKG_VERSION")
    )
}

/// Prints an error. A usage error also ends the program.
fn report(error: &anyhow::Error) {
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    } else if error.is::<Failure>() || error.is::<Diagnostic>() || error.is::<run::Stopped>() {
        // These say `error:` themselves, after their position.
        tell(format_args!("{error:#}\n"));
    } else {
        tell(format_args!("error: {error:#}\n"));
    }
}

fn tell_all(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        tell(format_args!("{diagnostic}\n"));
    }
}

/// Writes to standard error. Unlike `eprint!`, it does not panic if that is closed or full.
fn tell(text: impl std::fmt::Display) {
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}
