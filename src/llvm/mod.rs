//! Everything that touches LLVM, and so all of the crate's `unsafe`.
//!
//! inkwell owns contexts and modules. Their insides are reached through llvm-sys, because inkwell panics on some
//! valid types and operands. No type of either crate leaves this module.

#![allow(unsafe_code)]

mod atomics;
mod crash;
mod cycles;
mod handles;
mod heap;
pub mod import;
mod layout;
mod lazy;
mod lexing;
mod link;
mod module;
mod passes;
mod read;
mod repairs;
mod rewrite;
mod runtime;
mod session;
mod signals;
pub mod text;
mod unreadable;
mod upgrade;
mod verify;
mod version;

pub use crash::install_handlers;
pub use heap::reserve_heap;
pub use module::{Module, normal_triple};
pub use passes::{Pipeline, set_pass_options, set_target_attributes, try_pass_options, verify_optimized};
pub use read::{stated_features, target_of};
pub use rewrite::{is_libdevice, is_nvidias_libdevice};
pub use runtime::{current_core, with_stack_for};
pub use session::Session;
pub use signals::PostponedSignals;
pub use unreadable::point_at;
pub use upgrade::Upgraded;
pub use version::{VERSION_MISMATCH, check_nvvm_version};
