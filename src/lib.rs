//! An LLVM IR to PTX compiler.

mod abi;
mod annotations;
#[doc(hidden)]
pub mod cli;
mod compile;
mod diagnostic;
mod driver;
mod ir;
mod legalize;
mod llvm;
mod migrate;
mod options;
mod passes;
mod ptx;
mod select;
#[doc(hidden)]
pub mod sim;
mod source;
mod target;
mod toolkit;

pub use compile::{Kernel, Parameter};
pub use diagnostic::{Diagnostic, Position, Severity};
pub use driver::{Failure, Output, compile};
pub use options::{BoolVectorAbi, Contraction, DebugInfo, Division, Options};
pub use source::Source;
