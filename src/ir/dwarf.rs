//! A tree of DWARF entries, before it is encoded.

use gimli::{DwAt, DwOp, DwTag};

use super::{EntryId, SymbolId, Table};

/// A compile unit. Its own entry is the first.
pub type Tree = Table<EntryId, Entry>;

pub struct Entry {
    pub tag: DwTag,
    pub attributes: Vec<(DwAt, Datum)>,
    pub children: Vec<EntryId>,
}

impl Entry {
    pub fn new(tag: DwTag) -> Self {
        Self { tag, attributes: Vec::new(), children: Vec::new() }
    }

    pub fn set(&mut self, attribute: DwAt, datum: Datum) {
        self.attributes.retain(|(other, _)| *other != attribute);
        self.attributes.push((attribute, datum));
    }
}

/// The value of an attribute.
#[derive(Clone)]
pub enum Datum {
    Flag,
    /// A size, a line or one of DWARF's codes.
    Number(u64),
    /// Constants of the source.
    Signed(i64),
    Unsigned(u64),
    String(String),
    Entry(EntryId),
    Block(Bytes),
    Anchor(Anchor),
}

/// An address or an offset that only ptxas knows.
#[derive(Clone, Copy)]
pub enum Anchor {
    Symbol(SymbolId),
    /// A function's frame.
    Frame(SymbolId),
    /// A position in a function's code.
    Code(SymbolId, u32),
    /// An offset in the section of this name.
    Section(&'static str, usize),
}

/// An expression or a section.
#[derive(Clone, Default)]
pub struct Bytes {
    pub bytes: Vec<u8>,
    /// In order.
    pub placeholders: Vec<Placeholder>,
}

/// Zeros that stand in for an anchor.
#[derive(Clone, Copy)]
pub struct Placeholder {
    pub offset: usize,
    pub size: usize,
    pub anchor: Anchor,
}

impl Bytes {
    /// Appends a little-endian number of `size` bytes.
    pub fn fixed(&mut self, number: u64, size: usize) -> &mut Self {
        self.bytes.extend(&number.to_le_bytes()[..size]);
        self
    }

    pub fn op(&mut self, op: DwOp) -> &mut Self {
        self.fixed(op.0.into(), 1)
    }

    /// Appends a number in LEB128: seven bits a byte, until the rest is all zeros.
    pub fn unsigned(&mut self, number: impl Into<u128>) -> &mut Self {
        let number = number.into();
        if number < 0x80 {
            return self.fixed(number as u64, 1);
        }
        let bits = u128::BITS - number.leading_zeros();
        self.groups(number, bits)
    }

    /// The same, until the rest is all copies of the sign.
    pub fn signed(&mut self, number: i64) -> &mut Self {
        let sign_copies = if number < 0 { number.leading_ones() } else { number.leading_zeros() };
        self.groups(i128::from(number) as u128, i64::BITS - sign_copies + 1)
    }

    /// Appends the low `bits` bits of a number, seven at a time. The top bit of a byte says that more follow.
    fn groups(&mut self, number: u128, bits: u32) -> &mut Self {
        for low in (0..bits).step_by(7) {
            let more = if low + 7 < bits { 0x80 } else { 0 };
            let group = (number >> low) as u8 & 0x7f;
            self.bytes.push(more | group);
        }
        self
    }

    pub fn anchor(&mut self, anchor: Anchor, size: usize) -> &mut Self {
        self.placeholders.push(Placeholder { offset: self.bytes.len(), size, anchor });
        self.fixed(0, size)
    }

    pub fn append(&mut self, other: &Self) {
        let start = self.bytes.len();
        for placeholder in &other.placeholders {
            self.placeholders.push(Placeholder { offset: start + placeholder.offset, ..*placeholder });
        }
        self.bytes.extend(&other.bytes);
    }

    /// Adds a constant to the address that an expression has computed.
    pub fn plus(&mut self, offset: u64) -> &mut Self {
        if offset == 0 { self } else { self.op(gimli::DW_OP_plus_uconst).unsigned(offset) }
    }

    /// Ends the location of so many bytes of a variable. If no location precedes it, those bytes have none.
    pub fn piece(&mut self, size: u64) -> &mut Self {
        if size == 0 { self } else { self.op(gimli::DW_OP_piece).unsigned(size) }
    }
}

#[cfg(test)]
mod tests {
    use super::Bytes;

    #[test]
    fn leb128_has_the_standards_examples() {
        for (number, bytes) in [(0u64, &[0][..]), (127, &[127]), (128, &[0x80, 1]), (12857, &[0xb9, 100])] {
            assert_eq!(Bytes::default().unsigned(number).bytes, bytes);
        }
        for (number, bytes) in [(0, &[0][..]), (-2, &[0x7e]), (127, &[0xff, 0]), (-128, &[0x80, 0x7f]), (-64, &[0x40])]
        {
            assert_eq!(Bytes::default().signed(number).bytes, bytes);
        }
    }
}
