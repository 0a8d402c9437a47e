//! An LLVM IR to PTX compiler.

mod diagnostic;
mod options;
mod target;

pub use diagnostic::{Diagnostic, Severity};
pub use options::Options;
