//! Encodes trees of entries as DWARF 2.
//!
//! ptxas reads these sections itself, to keep the registers that they name and to rewrite addresses in the frame. It
//! stops at a second table of abbreviations and overlooks a `DW_FORM_block`, which rules out gimli's writer.

use gimli::constants::*;
use rustc_hash::FxHashMap;

use crate::ir::{Anchor, Bytes, Datum, Entry, EntryId, Tree};

const VERSION: u64 = 2;
/// The size of a length, and of an offset in a section.
const WORD: usize = 4;
/// Room for the bytes of nearly any abbreviation.
const USUAL_SHAPE: usize = 64;

#[derive(Default)]
pub struct Encoder {
    pub abbreviations: Bytes,
    pub info: Bytes,
    address_size: usize,
    /// The number of each abbreviation, by its bytes.
    codes: FxHashMap<Vec<u8>, u64>,
    /// Those of the present unit, which are filled in at its end.
    references: Vec<Reference>,
}

struct Reference {
    /// Where it is in `Encoder::info`.
    place: usize,
    target: EntryId,
}

/// What is still to be written of a tree.
enum Pending {
    Entry(EntryId),
    EndOfChildren,
}

/// `None` if an entry is in no tree, because the scopes around it form a cycle.
pub fn encode(units: &[Tree], address_size: usize) -> Option<Encoder> {
    let mut encoder = Encoder { address_size, ..Encoder::default() };
    for unit in units {
        encoder.unit(unit)?;
    }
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
        // The length, which is filled in last.
        self.info.fixed(0, WORD);
        self.info.fixed(VERSION, 2);
        self.info.anchor(Anchor::Section(".debug_abbrev", 0), WORD);
        self.info.fixed(self.address_size as u64, 1);

        let mut offsets = tree.with(None);
        let mut pending = vec![Pending::Entry(EntryId(0))];
        while let Some(next) = pending.pop() {
            let Pending::Entry(id) = next else {
                self.info.fixed(0, 1);
                continue;
            };
            offsets[id] = Some(self.info.bytes.len() - start);
            self.entry(&tree[id]);
            let children = &tree[id].children;
            if !children.is_empty() {
                pending.push(Pending::EndOfChildren);
                pending.extend(children.iter().rev().copied().map(Pending::Entry));
            }
        }
        if offsets.values().any(Option::is_none) {
            return None;
        }
        for Reference { place, target } in std::mem::take(&mut self.references) {
            self.patch(place, offsets[target]?);
        }
        self.patch(start, self.info.bytes.len() - start - WORD);
        Some(())
    }

    fn patch(&mut self, place: usize, number: usize) {
        self.info.bytes[place..place + WORD].copy_from_slice(&(number as u32).to_le_bytes());
    }

    fn entry(&mut self, entry: &Entry) {
        let code = self.abbreviation(entry);
        self.info.unsigned(code);
        for (_, datum) in &entry.attributes {
            self.datum(datum);
        }
    }

    /// The number that stands for an entry's tag, attributes and forms. A new one is added to the table.
    fn abbreviation(&mut self, entry: &Entry) -> u64 {
        let has_children = !entry.children.is_empty();
        let mut shape = Bytes::default();
        shape.bytes.reserve(USUAL_SHAPE);
        shape.unsigned(entry.tag.0).fixed(has_children.into(), 1);
        for (attribute, datum) in &entry.attributes {
            shape.unsigned(attribute.0).unsigned(form(datum).0);
        }
        // A null attribute of a null form ends the list.
        shape.fixed(0, 2);
        if let Some(&code) = self.codes.get(&shape.bytes) {
            return code;
        }
        let code = self.codes.len() as u64 + 1;
        self.abbreviations.unsigned(code).append(&shape);
        self.codes.insert(shape.bytes, code);
        code
    }

    fn datum(&mut self, datum: &Datum) {
        // Of the number, or of a block's length, where that is fixed.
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
            Datum::String(text) => {
                self.info.bytes.extend(text.bytes().take_while(|&byte| byte != 0));
                self.info.fixed(0, 1);
            }
            Datum::Entry(id) => {
                self.references.push(Reference { place: self.info.bytes.len(), target: *id });
                self.info.fixed(0, size);
            }
            Datum::Block(block) => self.info.fixed(block.bytes.len() as u64, size).append(block),
            Datum::Anchor(anchor) => _ = self.info.anchor(*anchor, size),
        }
    }
}
