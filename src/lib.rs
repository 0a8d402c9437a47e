//! An LLVM IR to PTX compiler.

mod diagnostic;
mod options;
#[doc(hidden)]
pub mod sim;
mod target;

pub use diagnostic::{Diagnostic, Severity};
pub use options::Options;
