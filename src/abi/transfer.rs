//! The accesses that move a value into or out of a parameter.

use smallvec::SmallVec;

use crate::ir::Kind;

/// A run of a value's bits that starts on a byte. A value's cells, in order, hold all of its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub offset: u64,
    pub bits: u16,
    /// Only cells of one kind share a vector access.
    pub kind: Kind,
}

/// One lane of one access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    /// How many of the value's bits it carries.
    pub bits: u16,
    pub bytes: u16,
    /// The width of its register.
    pub register: u16,
    /// The lanes of the access that it begins; 0 if it continues one.
    pub lanes: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Transfer {
    pub pieces: SmallVec<[Piece; 1]>,
}

/// How many of the first `cells` make one vector access of at most `widest` bytes, in an object aligned to `align`.
pub fn vector_lanes(cells: &[Cell], align: u64, widest: u64) -> usize {
    let first = cells[0];
    let bytes = u64::from(first.bits / 8);
    let fits = |&lanes: &usize| {
        let size = bytes * lanes as u64;
        let is_next = |(index, cell): (u64, &Cell)| *cell == Cell { offset: first.offset + index * bytes, ..first };
        size <= widest.min(align)
            && first.offset.is_multiple_of(size)
            && cells.get(..lanes).is_some_and(|run| (0..).zip(run).all(is_next))
    };
    if matches!(first.bits, 8 | 16 | 32 | 64) { [4, 2].into_iter().find(fits).unwrap_or(1) } else { 1 }
}

impl Transfer {
    pub(super) fn scalar(bits: u16, bytes: u64) -> Self {
        let bytes = bytes as u16;
        Self { pieces: SmallVec::from_buf([Piece { offset: 0, bits, bytes, register: 8 * bytes.max(2), lanes: 1 }]) }
    }

    /// Cuts cells that are too wide or misaligned, and merges equal neighbours. An odd width takes its padding along.
    pub(super) fn new(cells: &[Cell], align: u64, widest: u64) -> Self {
        let (mut cuts, mut pieces) = (Vec::new(), SmallVec::<[Piece; 1]>::new());
        for cell in cells {
            let own = cell.bits.div_ceil(8).next_power_of_two().min(8);
            let bytes = own.min(1 << (cell.offset | align).trailing_zeros().min(3));
            for start in (0..cell.bits).step_by(8 * usize::from(bytes)) {
                let (offset, bits) = (cell.offset + u64::from(start / 8), (cell.bits - start).min(8 * bytes));
                cuts.push(Cell { offset, bits, ..*cell });
                pieces.push(Piece { offset, bits, bytes, register: 8 * own.max(2), lanes: 0 });
            }
        }
        let mut index = 0;
        while index < pieces.len() {
            let is_full = pieces[index].bits == 8 * pieces[index].bytes;
            let lanes = if is_full { vector_lanes(&cuts[index..], align, widest) } else { 1 };
            pieces[index].lanes = lanes as u8;
            index += lanes;
        }
        Self { pieces }
    }

    /// Copies `size` bytes that are aligned to `align` at both ends, in the widest accesses that fit.
    pub fn of_bytes(size: u64, align: u64) -> Self {
        let (mut cells, mut offset) = (Vec::new(), 0);
        while offset < size {
            let bytes = 1 << (size - offset).min(align).min(4).ilog2();
            cells.push(Cell { offset, bits: 8 * bytes, kind: Kind::Int(8 * bytes) });
            offset += u64::from(bytes);
        }
        Self::new(&cells, align, 16)
    }

    /// Each access, as its lanes.
    pub fn accesses(&self) -> impl DoubleEndedIterator<Item = &[Piece]> {
        self.pieces.chunk_by(|_, next| next.lanes == 0)
    }

    pub(super) fn end(&self) -> u64 {
        self.pieces.last().map_or(0, |last| last.offset + u64::from(last.bytes))
    }

    pub(super) fn overlaps_itself(&self) -> bool {
        self.pieces.windows(2).any(|pair| pair[0].offset + u64::from(pair[0].bytes) > pair[1].offset)
    }
}
