//! Encodes trees of entries as DWARF 2.
//!
//! ptxas reads these sections itself, to keep the registers that they name and to rewrite addresses in the frame. It
//! stops at a second table of abbreviations and overlooks a `DW_FORM_block`, which rules out gimli's writer.

use gimli::constants::*;
use rustc_hash::FxHashMap;

use crate::ir::{Anchor, Bytes, Datum, Entry, EntryId, Table, Tree};

const VERSION: u64 = 2;
/// The size of a length, and of an offset in a section.
const WORD: usize = 4;

#[derive(Default)]
pub struct Encoder {
    pub abbreviations: Bytes,
    pub info: Bytes,
    address_size: usize,
    /// The number of each abbreviation, by its bytes.
    codes: FxHashMap<Vec<u8>, u64>,
    /// Where in `info` each reference to an entry of the present unit goes.
    references: Vec<(usize, EntryId)>,
}

/// `None` if an entry is in no tree, because the scopes around it form a cycle.
pub fn encode(units: &[Tree], address_size: usize) -> Option<Encoder> {
    let mut encoder = Encoder { address_size, ..Encoder::default() };
    units.iter().try_for_each(|unit| encoder.unit(unit))?;
    encoder.abbreviations.fixed(0, 1);
    Some(encoder)
}

fn form(datum: &Datum) -> DwForm {
    match datum {
        Datum::Flag => DW_FORM_flag,
        Datum::Number(..0x100) => DW_FORM_data1,
        Datum::Number(..0x1_0000) => DW_FORM_data2,
        Datum::Number(..0x1_0000_0000) | Datum::Anchor(Anchor::Section(..)) => DW_FORM_data4,
        Datum::Number(_) => DW_FORM_data8,
        Datum::Signed(_) => DW_FORM_sdata,
        Datum::Unsigned(_) => DW_FORM_udata,
        Datum::String(_) => DW_FORM_string,
        Datum::Entry(_) => DW_FORM_ref4,
        Datum::Block(block) if block.bytes.len() < 0x100 => DW_FORM_block1,
        Datum::Block(_) => DW_FORM_block4,
        Datum::Anchor(_) => DW_FORM_addr,
    }
}

impl Encoder {
    fn unit(&mut self, tree: &Tree) -> Option<()> {
        let start = self.info.bytes.len();
        self.info.fixed(0, WORD).fixed(VERSION, 2).anchor(Anchor::Section(".debug_abbrev", 0), WORD);
        self.info.fixed(self.address_size as u64, 1);
        // `None` ends a list of children.
        let (mut pending, mut offsets) = (vec![Some(EntryId(0))], tree.with(None));
        while let Some(next) = pending.pop() {
            let Some(id) = next else {
                self.info.fixed(0, 1);
                continue;
            };
            offsets[id] = Some(self.info.bytes.len() - start);
            self.entry(&tree[id]);
            pending.extend((!tree[id].children.is_empty()).then_some(None));
            pending.extend(tree[id].children.iter().rev().copied().map(Some));
        }
        let offsets: Table<EntryId, usize> = offsets.values().copied().collect::<Option<_>>()?;
        for (place, id) in std::mem::take(&mut self.references) {
            self.patch(place, offsets[id]);
        }
        self.patch(start, self.info.bytes.len() - start - WORD);
        Some(())
    }

    fn patch(&mut self, place: usize, number: usize) {
        self.info.bytes[place..place + WORD].copy_from_slice(&(number as u32).to_le_bytes());
    }

    fn entry(&mut self, entry: &Entry) {
        let mut shape = Bytes::default();
        shape.unsigned(entry.tag.0).fixed(u64::from(!entry.children.is_empty()), 1);
        entry.attributes.iter().for_each(|(attribute, datum)| _ = shape.unsigned(attribute.0).unsigned(form(datum).0));
        let next = self.codes.len() as u64 + 1;
        let code = *self.codes.entry(shape.bytes).or_insert_with_key(|shape| {
            self.abbreviations.unsigned(next).bytes.extend(shape.iter().chain(&[0, 0]));
            next
        });
        self.info.unsigned(code);
        entry.attributes.iter().for_each(|(_, datum)| self.datum(datum));
    }

    fn datum(&mut self, datum: &Datum) {
        let size = match form(datum) {
            gimli::DW_FORM_data1 | gimli::DW_FORM_block1 => 1,
            gimli::DW_FORM_data2 => 2,
            gimli::DW_FORM_data8 => 8,
            gimli::DW_FORM_addr => self.address_size,
            _ => WORD,
        };
        match datum {
            Datum::Flag => _ = self.info.fixed(1, 1),
            Datum::Number(number) => _ = self.info.fixed(*number, size),
            Datum::Signed(number) => _ = self.info.signed(*number),
            Datum::Unsigned(number) => _ = self.info.unsigned(*number),
            Datum::String(text) => self.info.bytes.extend(text.bytes().take_while(|&byte| byte != 0).chain([0])),
            Datum::Entry(id) => {
                self.references.push((self.info.bytes.len(), *id));
                self.info.fixed(0, size);
            }
            Datum::Block(block) => self.info.fixed(block.bytes.len() as u64, size).append(block),
            Datum::Anchor(anchor) => _ = self.info.anchor(*anchor, size),
        }
    }
}
