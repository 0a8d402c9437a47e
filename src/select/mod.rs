//! Instruction selection.

pub mod intrinsics;
