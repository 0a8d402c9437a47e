//! Runs NVIDIA's assembler on our output.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;

use super::tell;
use crate::diagnostic::Diagnostic;
use crate::toolkit;

const HEADING: &str = "Assembling";

/// What ptxas says of an sm that it does not know, whether too old or too new.
const UNKNOWN_SM: &str = "is not defined for option 'gpu-name'";

/// The oldest sm of CUDA 13's ptxas. It can still check PTX that was written for an older one.
const OLDEST_SM: &str = "sm_75";

/// Parts of ptxas's messages, with what to do about each.
const REMEDIES: [(&str, &str); 4] = [
    (
        "Unsupported .version",
        "this ptxas is too old for the PTX version: lower -mattr=+ptxNN, or use a newer one with --ptxas",
    ),
    (UNKNOWN_SM, "this ptxas does not have that GPU: change -mcpu, or use another ptxas with --ptxas"),
    ("Unresolved extern function '__nv_", "use --libdevice"),
    ("Unresolved extern", "give the module that defines it as another input, or use `-Xptxas -c` and link the cubins"),
];

#[derive(Args)]
pub struct Ptxas {
    /// The ptxas to run [default: that of CUDA_HOME, CUDA_PATH, the PATH or NVIDIA's wheel]
    #[arg(long = "ptxas", value_name = "PATH", help_heading = HEADING)]
    program: Option<PathBuf>,
    /// Pass an argument to ptxas
    #[arg(long = "Xptxas", value_name = "ARG", allow_hyphen_values = true, help_heading = HEADING)]
    arguments: Vec<OsString>,
    /// Have ptxas print each kernel's registers, spills and memory
    #[arg(long, help_heading = HEADING)]
    pub resource_usage: bool,
}

impl Ptxas {
    /// The libdevice that goes with `--ptxas`.
    pub fn libdevice(&self) -> Option<PathBuf> {
        toolkit::libdevice_in(&toolkit::installation_of(self.program.as_ref()?)?)
    }

    /// The cubin for the GPU that `ptx` names.
    pub fn assemble(&self, ptx: &str) -> Result<Vec<u8>> {
        self.run(ptx, target_of(ptx).next().unwrap_or_default(), false)?.relay()
    }

    /// Checks `ptx` alone, allowing for what other modules would define.
    pub fn verify(&self, ptx: &str) -> Result<()> {
        let is_partial = !ptx.contains(".entry") || ptx.contains(".extern") || ptx.contains(".alias");
        let mut attempt = self.run(ptx, target_of(ptx).next().unwrap_or_default(), is_partial)?;
        if attempt.messages.contains(UNKNOWN_SM) {
            let retried = self.run(ptx, OLDEST_SM, is_partial)?;
            attempt = if retried.messages.contains("is higher than") { attempt } else { retried };
        }
        attempt.relay().map(drop)
    }

    fn run(&self, ptx: &str, sm: &str, is_partial: bool) -> Result<Attempt> {
        let program = self.program.clone().map_or_else(toolkit::ptxas, Ok)?;
        let (mut input, cubin) = (tempfile::tempfile()?, tempfile::NamedTempFile::new()?);
        input.write_all(ptx.as_bytes()).and_then(|()| input.rewind()).context("cannot write a temporary file")?;
        let has_debug_info = target_of(ptx).any(|word| word == "debug");
        let switches = [
            ("-c", is_partial),
            ("-v", self.resource_usage),
            ("-g", has_debug_info),
            ("-lineinfo", !has_debug_info && ptx.contains(".file")),
        ];
        let mut command = Command::new(&program);
        command.arg(format!("-arch={sm}")).args(switches.iter().filter(|(_, is_on)| *is_on).map(|(switch, _)| switch));
        command.args(&self.arguments).arg("-o").arg(cubin.path()).arg("-").stdin(input);
        let output = command.output().with_context(|| format!("cannot run ptxas at {}", program.display()))?;
        let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let cubin = if output.status.success() {
            Ok(std::fs::read(cubin.path())?)
        } else {
            Err(failure(&program, output.status, &messages))
        };
        Ok(Attempt { cubin, messages })
    }
}

struct Attempt {
    cubin: Result<Vec<u8>, Diagnostic>,
    messages: String,
}

impl Attempt {
    fn relay(self) -> Result<Vec<u8>> {
        tell(self.messages);
        Ok(self.cubin?)
    }
}

fn failure(program: &Path, status: std::process::ExitStatus, messages: &str) -> Diagnostic {
    let mut error = Diagnostic::error(format!("{} failed ({status})", program.display()));
    error.remedy = REMEDIES.iter().find(|(symptom, _)| messages.contains(symptom)).map(|&(_, remedy)| remedy.into());
    error
}

/// The words of the `.target` directive; the first is the sm.
fn target_of(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.lines().find_map(|line| line.strip_prefix(".target")).unwrap_or_default().split(',').map(str::trim)
}
