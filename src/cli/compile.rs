//! The main job: IR files in, a PTX file out.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::CompileFlags;
use super::{files, tell};

#[derive(Args)]
pub struct Arguments {
    /// LLVM IR, as text or bitcode; several are linked, and `-` is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Where to write; `-` is standard output [default: the first input's name with .ptx]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: CompileFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let sources = arguments.inputs.iter().map(|path| files::read_source(path)).collect::<Result<Vec<_>>>()?;
    let compiled = crate::compile(&sources, &arguments.flags.options()).inspect_err(|failure| tell(&failure.report))?;
    tell(&compiled.report);
    compiled.warnings.iter().for_each(|warning| tell(format_args!("{warning}\n")));
    let first = &arguments.inputs[0];
    let default = if files::is_standard_stream(first) { first.clone() } else { first.with_extension("ptx") };
    files::write(&arguments.output.unwrap_or(default), compiled.ptx.as_bytes())
}
