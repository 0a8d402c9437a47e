//! From a verified LLVM module to PTX.

use inkwell::module::Module;

use crate::diagnostic::Diagnostic;
use crate::options::Options;
use crate::target::Triple;

/// What a host program needs to know to launch a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// Its name in the PTX.
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// `.maxntid`: the most threads in a block, as the product of these.
    pub max_threads: Option<[u32; 3]>,
    /// `.reqntid`: the only block size that it may be launched with.
    pub required_threads: Option<[u32; 3]>,
}

/// The place of one kernel parameter in the launch buffer, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    pub size: u64,
    pub align: u64,
}

#[derive(Default)]
pub(crate) struct Compiled {
    /// `None` if any diagnostic is an error.
    pub ptx: Option<String>,
    pub kernels: Vec<Kernel>,
    pub diagnostics: Vec<Diagnostic>,
    /// The text of `--print-after` and `--time-passes`.
    pub report: String,
}

/// Compiles a module that is verified, upgraded and linked, and has the data layout of `triple`.
pub(crate) fn compile_module(_module: &Module, _triple: Triple, _options: &Options) -> Compiled {
    Compiled { diagnostics: vec![Diagnostic::error("this build has no back end")], ..Compiled::default() }
}
