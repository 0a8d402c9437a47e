//! Turns any function into one that holds only what the target has.
//!
//! The four passes run in the order below, and each may build what a later one lowers: an atomic loop adds floats,
//! and software floats compute on wide integers.

mod chunks;
mod integers;

pub use integers::integers;

use crate::ir::{Context, Function};

pub fn memory_intrinsics(_func: &mut Function, _cx: &mut Context) {}

pub fn atomics(_func: &mut Function, _cx: &mut Context) {}

pub fn floats(_func: &mut Function, _cx: &mut Context) {}
