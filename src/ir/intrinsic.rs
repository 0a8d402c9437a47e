//! The declaration of an `llvm.nvvm.*` intrinsic, as plain data.

use smallvec::SmallVec;

use super::Format;
use crate::target::Space;

#[derive(Clone, Debug)]
pub struct IntrinsicDecl {
    /// The whole name, with `llvm.nvvm.` and any overload suffixes.
    pub name: String,
    pub params: Vec<Shape>,
    /// One for each field of a struct result.
    pub results: Vec<Shape>,
}

/// One parameter or result, and the registers that carry it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// What it is, or what its lanes are.
    pub kind: Kind,
    /// 1 for a scalar.
    pub lanes: u32,
    /// The width of each register: 1, 16, 32, 64 or 128. Two 16-bit or four 8-bit lanes share a 32-bit register.
    pub registers: SmallVec<[u16; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int(u16),
    Float(Format),
    Pointer(Space),
}
