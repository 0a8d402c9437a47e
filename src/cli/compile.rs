//! The main job: IR files in, a PTX file out.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::flags::CompileFlags;
use super::ptxas::Ptxas;
use super::{Program, files, tell, tell_all};
use crate::driver::compile_then;
use crate::intrinsics;
use crate::options::Options;
use crate::target::{PtxVersion, Sm, Target, Triple};

#[derive(Args)]
pub struct Arguments {
    /// LLVM IR, as text or bitcode; several are linked, and `-` is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Where to write; `-` is standard output [default: the first input's name with .ptx]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write; a cubin comes from ptxas
    #[arg(long, visible_alias = "filetype", value_name = "KIND", default_value = "ptx")]
    emit: Emit,
    /// Check the PTX with ptxas before writing it
    #[arg(long)]
    verify: bool,
    /// Print the llvm.nvvm.* intrinsics that the target has, and compile nothing
    #[arg(long, conflicts_with = "inputs")]
    list_intrinsics: bool,
    #[command(flatten)]
    flags: CompileFlags,
    #[command(flatten)]
    ptxas: Ptxas,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    #[value(alias = "asm")]
    Ptx,
    Cubin,
    Null,
}

impl Emit {
    fn extension(self, program: Program) -> &'static str {
        match self {
            Self::Ptx | Self::Null if program == Program::Llc => "s",
            Self::Ptx | Self::Null => "ptx",
            Self::Cubin => "cubin",
        }
    }
}

pub fn run(arguments: Arguments, program: Program) -> Result<()> {
    let Arguments { inputs, output, emit, verify, list_intrinsics, flags, ptxas } = arguments;
    let mut options = flags.options(program);
    if list_intrinsics {
        return files::write(&output.unwrap_or("-".into()), intrinsic_list(&options)?.as_bytes());
    }
    if options.cpu.iter().chain(&options.features).any(|name| name == "help") {
        return files::print(target_list().as_bytes());
    }
    options.libdevice = options.libdevice.or_else(|| ptxas.libdevice());

    let ptx = compile(&inputs, &options)?;
    if emit != Emit::Cubin && (verify || ptxas.resource_usage) {
        ptxas.verify(&ptx)?;
    }
    let content = match emit {
        Emit::Ptx => ptx.into_bytes(),
        Emit::Cubin => ptxas.assemble(&ptx)?,
        Emit::Null => return Ok(()),
    };
    let output = output.unwrap_or_else(|| output_beside(&inputs[0], emit.extension(program)));
    files::write(&output, &content)
}

/// Returns the PTX, and prints the warnings and any report.
fn compile(inputs: &[PathBuf], options: &Options) -> Result<String> {
    let sources = inputs.iter().map(|path| files::read_source(path)).collect::<Result<Vec<_>>>()?;
    // The process is about to end, so LLVM's memory is not freed.
    match compile_then(&sources, options, std::mem::forget) {
        Ok(compiled) => {
            tell(&compiled.report);
            tell_all(&compiled.warnings);
            Ok(compiled.ptx)
        }
        Err(failure) => {
            tell(&failure.report);
            Err(failure.into())
        }
    }
}

/// Only `.ll` and `.bc` are replaced, as in llc, so the output never takes the input's own name.
fn output_beside(input: &Path, extension: &str) -> PathBuf {
    if files::is_standard_stream(input) {
        input.to_owned()
    } else if input.extension().is_some_and(|old| old == "ll" || old == "bc") {
        input.with_extension(extension)
    } else {
        input.with_added_extension(extension)
    }
}

fn target_list() -> String {
    let sms = Sm::all().map(|sm| format!("  {sm:<8} from PTX {}\n", sm.first_ptx(), sm = sm.to_string()));
    let versions = PtxVersion::all().map(|ptx| format!("  ptx{}\n", ptx.0));
    format!("Available CPUs:\n{}\nAvailable features:\n{}", String::from_iter(sms), String::from_iter(versions))
}

fn intrinsic_list(options: &Options) -> Result<String> {
    let target = Target::new(Triple::new(options, "")?, options.cpu.as_deref(), &options.features)?;
    Ok(intrinsics::supported(&target).into_iter().map(|name| name + "\n").collect())
}
