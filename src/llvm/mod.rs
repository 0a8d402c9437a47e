//! Everything that touches LLVM, and so all of the crate's `unsafe`.
//!
//! inkwell owns contexts and modules. Their insides are reached through llvm-sys, because inkwell panics on some
//! valid types and operands.

#![allow(unsafe_code)]

mod handles;
mod read;
mod runtime;
mod session;
pub mod text;
mod upgrade;
mod verify;

pub use runtime::with_stack_for;
pub use session::Session;
