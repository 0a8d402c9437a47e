//! How a signature travels through `.param` space: one description, read by callee, caller and prototype.
//!
//! Sizes and alignments are llc's, so that host code and other modules cannot tell the two compilers apart.

mod transfer;

pub use transfer::{Cell, Piece, Transfer, vector_lanes};

use crate::ir::{Format, Kind};

/// ptxas refuses a device function's parameter that is aligned more than this.
const MAX_ALIGN: u64 = 128;

#[derive(Debug, Default)]
pub struct Signature {
    pub is_kernel: bool,
    /// A variadic function has one more: the address of its other arguments.
    pub params: Vec<Param>,
    pub result: Option<Param>,
}

/// One `.param` variable.
#[derive(Debug)]
pub struct Param {
    pub form: Form,
    /// In bytes; never 0, which PTX cannot declare.
    pub size: u64,
    pub align: u64,
    /// How it is written: by the caller if it is an argument, by the callee if it is the result.
    pub stores: Transfer,
    pub loads: Transfer,
    pub aliasing: Aliasing,
}

/// How a parameter is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `.b32` or `.b64`; in a kernel, its own type.
    Scalar {
        kind: Kind,
        pointee_align: u64,
    },
    /// An array of bytes that holds a value.
    Bytes,
    /// An array of bytes that holds the object behind a `byval` pointer.
    ByValue {
        is_grid_constant: bool,
        object_align: u64,
    },
    Opaque(Opaque),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    Texture,
    Surface,
    Sampler,
}

/// What else may reach the memory behind a pointer parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aliasing {
    #[default]
    Anything,
    /// `noalias`.
    Exclusive,
    /// `noalias` and `readonly`: nothing writes it.
    Unchanging,
}

/// What the ABI reads of a type.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    /// `None` for a vector or an aggregate.
    pub scalar: Option<Kind>,
    pub size: u64,
    pub align: u64,
    pub cells: &'a [Cell],
    /// Its lanes, if it is a vector of 16-bit lanes.
    pub short_lanes: Option<u32>,
}

/// What the ABI reads of a parameter's place and attributes.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub in_kernel: bool,
    pub is_result: bool,
    /// Every caller is in this module, so the parameter may be aligned for vector accesses.
    pub is_private: bool,
    /// The size of a generic pointer, in which llc also returns a short one.
    pub pointer_bytes: u64,
    /// `align`.
    pub align: Option<u64>,
    /// `alignstack`, or a call's `!callalign`.
    pub stack_align: Option<u64>,
}

impl Position {
    fn preferred_align(self, natural: u64) -> u64 {
        natural.max(if self.is_private { 16 } else { 1 }).max(self.align.unwrap_or(1))
    }
}

impl Param {
    pub fn of_value(ty: Type, position: Position) -> Self {
        match (ty.scalar, ty.cells) {
            (Some(kind), &[cell]) if cell.bits <= 64 && !matches!(kind, Kind::Float(Format::F16 | Format::BF16)) => {
                Self::scalar(kind, cell, position)
            }
            _ => Self::bytes(ty, position),
        }
    }

    /// A device function's narrow integers travel as 32 bits, of which the callee reads only its own.
    fn scalar(kind: Kind, cell: Cell, position: Position) -> Self {
        let own = u64::from(cell.bits).div_ceil(8).next_power_of_two();
        let size = match kind {
            _ if position.in_kernel => own,
            Kind::Pointer(_) if position.is_result => position.pointer_bytes,
            _ => own.max(4),
        };
        Self {
            form: Form::Scalar { kind, pointee_align: position.align.unwrap_or(1).min(1 << 31) },
            size,
            align: size,
            stores: Transfer::scalar(cell.bits, size),
            loads: Transfer::scalar(cell.bits, if position.is_result { size } else { own }),
            aliasing: Aliasing::Anything,
        }
    }

    fn bytes(ty: Type, position: Position) -> Self {
        let align = position.stack_align.unwrap_or(position.preferred_align(ty.align)).min(MAX_ALIGN);
        // llc sees the lanes of an odd vector one by one, and moves at most four at once.
        let widest = if ty.short_lanes.is_some_and(|lanes| lanes % 2 == 1) { 8 } else { 16 };
        let loads = Transfer::new(ty.cells, align, widest);
        let stores = match ty.short_lanes {
            Some(3) if position.is_result => {
                Transfer::new(&[0, 2, 4].map(|offset| Cell { offset, bits: 16, ..ty.cells[0] }), align, widest)
            }
            _ => loads.clone(),
        };
        Self { form: Form::Bytes, size: ty.size.max(1), align, stores, loads, aliasing: Aliasing::Anything }
    }

    /// A `byval` parameter. The callee reads it through its address, so only the caller has a transfer.
    pub fn of_object(size: u64, natural_align: u64, is_grid_constant: bool, position: Position) -> Self {
        let align = position.stack_align.unwrap_or(position.preferred_align(natural_align));
        let align = if position.in_kernel { align } else { align.min(MAX_ALIGN) };
        Self {
            form: Form::ByValue { is_grid_constant, object_align: position.align.unwrap_or(natural_align) },
            size: size.max(1),
            align,
            stores: Transfer::default(),
            loads: Transfer::default(),
            aliasing: Aliasing::Anything,
        }
    }
}

impl Signature {
    /// Whether an access to some parameter would land in the next one, as llc's `<N x i1>` accesses can.
    pub fn has_overrun(&self) -> bool {
        let (mut end, mut reach) = (0u64, 0);
        let mut overruns = |param: &Param| {
            let start = end.next_multiple_of(param.align);
            let is_reached = reach > start;
            (end, reach) = (start + param.size, start + param.loads.end());
            is_reached || param.loads.overlaps_itself()
        };
        self.params.iter().any(&mut overruns) || self.result.iter().any(|result| result.loads.overlaps_itself())
    }
}
