//! Covers a run of bytes with aligned accesses.

use crate::ir::{Access, Region};

/// The most bytes that one access moves on every target.
pub const WIDEST: u64 = 16;

/// The fewest accesses like `model` that cover `size` bytes from its address on, each with its offset.
pub fn chunks(model: Access, size: u64) -> impl Iterator<Item = (u64, Access)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (offset, remaining) = (next, size - next);
        let region = model.region.at(offset);
        let size = widest(region).min(1 << remaining.checked_ilog2()?);
        next += size;
        Some((offset, Access { region, bytes: size.min(8) as u16, lanes: size.div_ceil(8) as u8, ..model }))
    })
}

/// The size of the widest access that the region's alignment allows.
pub fn widest(region: Region) -> u64 {
    WIDEST.min(region.align.into())
}
