//! The main job: IR files in, a PTX file out.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::flags::CompileFlags;
use super::{files, tell};
use crate::options::Options;
use crate::select::intrinsics;
use crate::target::{Target, Triple};

#[derive(Args)]
pub struct Arguments {
    /// LLVM IR, as text or bitcode; several are linked, and `-` is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Where to write; `-` is standard output [default: the first input's name with .ptx]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the llvm.nvvm.* intrinsics that the target has, and compile nothing
    #[arg(long, conflicts_with = "inputs")]
    list_intrinsics: bool,
    #[command(flatten)]
    flags: CompileFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    if arguments.list_intrinsics {
        let list = intrinsic_list(&arguments.flags.options())?;
        return files::write(&arguments.output.unwrap_or("-".into()), list.as_bytes());
    }
    let sources = arguments.inputs.iter().map(|path| files::read_source(path)).collect::<Result<Vec<_>>>()?;
    let compiled = crate::compile(&sources, &arguments.flags.options()).inspect_err(|failure| tell(&failure.report))?;
    tell(&compiled.report);
    compiled.warnings.iter().for_each(|warning| tell(format_args!("{warning}\n")));
    let first = &arguments.inputs[0];
    let default = if files::is_standard_stream(first) { first.clone() } else { first.with_extension("ptx") };
    files::write(&arguments.output.unwrap_or(default), compiled.ptx.as_bytes())
}

fn intrinsic_list(options: &Options) -> Result<String> {
    let target = Target::new(Triple::new(options, "")?, options.cpu.as_deref(), &options.features)?;
    Ok(intrinsics::supported(&target).into_iter().map(|name| name + "\n").collect())
}
