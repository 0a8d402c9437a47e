//! The steps from sources to PTX, in order.

use std::fmt;

use crate::compile::{Compiled, Kernel, compile_module};
use crate::diagnostic::Diagnostic;
use crate::llvm::{self, Session};
use crate::options::Options;
use crate::source::Source;

/// The result of a compilation that succeeded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    pub ptx: String,
    /// The kernels that the PTX defines, in order.
    pub kernels: Vec<Kernel>,
    pub warnings: Vec<Diagnostic>,
    /// The text that [`Options::print_after`] and [`Options::time_passes`] ask for.
    pub report: String,
}

/// The result of a compilation that failed. Its `Display` form is what the command line prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// At least one error, and any warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// As [`Output::report`], up to the failure.
    pub report: String,
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, report: String::new() }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Failure {}

/// Links `sources` into one module and compiles it to PTX.
///
/// Calls are independent of each other, and may be made from several threads at once.
pub fn compile(sources: &[Source], options: &Options) -> Result<Output, Failure> {
    llvm::with_stack_for(sources, || {
        let session = Session::new();
        let compiled = compile_in(&session, sources, options);
        let mut diagnostics = session.take_warnings();
        let Compiled { ptx, kernels, diagnostics: found, report } =
            compiled.unwrap_or_else(|failure| Compiled { diagnostics: failure.diagnostics, ..Compiled::default() });
        diagnostics.extend(found);
        match ptx {
            Some(ptx) => Ok(Output { ptx, kernels, warnings: diagnostics, report }),
            None => Err(Failure { diagnostics, report }),
        }
    })
}

fn compile_in(session: &Session, sources: &[Source], options: &Options) -> Result<Compiled, Failure> {
    let first = sources.first().ok_or_else(|| Diagnostic::error("there is no module to compile"))?;
    let (module, triple) = session.read_for_target(first, options)?;
    session.upgrade_annotations(&module)?;
    session.verify(&module, first.name())?;
    Ok(compile_module(&module, triple, options))
}
