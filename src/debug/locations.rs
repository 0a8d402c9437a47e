//! Completes a function's entries with the places of its code and variables.

use gimli::constants::*;

use super::ranges::{Location, Placement, Stretch};
use crate::ir::{AddressClass, Anchor, Bytes, Datum, Role, SymbolId, Tree};
use crate::ptx::Reg;

pub const SECTION: &str = ".debug_loc";

/// The location lists of all functions.
pub struct Locations {
    pub lists: Bytes,
    pub address_size: usize,
}

impl Locations {
    pub fn place(&mut self, tree: &mut Tree, function: SymbolId, placement: Placement) {
        let mut frame_base = Some(Bytes { bytes: vec![DW_OP_call_frame_cfa.0], ..Bytes::default() });
        for (entry, code) in placement.scopes {
            tree[entry].set(DW_AT_low_pc, Datum::Anchor(Anchor::Code(function, code.start)));
            tree[entry].set(DW_AT_high_pc, Datum::Anchor(Anchor::Code(function, code.end)));
            frame_base.take().into_iter().for_each(|base| tree[entry].set(DW_AT_frame_base, Datum::Block(base)));
        }
        for (entry, location) in placement.variables {
            let (class, location) = match location {
                Location::Frame(offset) => {
                    // ptxas rewrites the frame's address as an offset from the frame base.
                    let mut place = Bytes::default();
                    place.op(DW_OP_addr).anchor(Anchor::Frame(function), self.address_size).plus(offset.into());
                    (Some(AddressClass::Local), Datum::Block(place))
                }
                Location::Registers { size, stretches } => (class(&stretches), self.list(function, size, &stretches)),
            };
            class.into_iter().for_each(|class| tree[entry].set(DW_AT_address_class, Datum::Number(class as u64)));
            tree[entry].set(DW_AT_location, location);
        }
    }

    fn list(&mut self, function: SymbolId, size: u64, stretches: &[Stretch]) -> Datum {
        let start = Anchor::Section(SECTION, self.lists.bytes.len());
        for stretch in stretches {
            for position in [stretch.code.start, stretch.code.end] {
                self.lists.anchor(Anchor::Code(function, position), self.address_size);
            }
            let place = expression(stretch, size);
            self.lists.fixed(place.bytes.len() as u64, 2).append(&place);
        }
        self.lists.fixed(0, self.address_size).fixed(0, self.address_size);
        Datum::Anchor(start)
    }
}

/// A variable that is in registers at some times and in memory at others has no class.
fn class(stretches: &[Stretch]) -> Option<AddressClass> {
    let mut classes = stretches.iter().flat_map(|stretch| &stretch.pieces).map(|(piece, _)| match piece.role {
        Role::Value => AddressClass::Register,
        Role::Address(_) => AddressClass::Generic,
    });
    classes.next().filter(|&first| classes.all(|class| class == first))
}

fn expression(stretch: &Stretch, size: u64) -> Bytes {
    let (mut place, mut end) = (Bytes::default(), 0);
    for (piece, register) in &stretch.pieces {
        place.piece(piece.bytes.start - end);
        end = piece.bytes.end;
        match &piece.role {
            Role::Value => _ = place.op(DW_OP_regx).unsigned(number(*register)),
            Role::Address(loads) => {
                place.op(DW_OP_bregx).unsigned(number(*register)).signed(0);
                loads.iter().for_each(|&offset| _ = place.op(DW_OP_deref).plus(offset));
            }
        }
        // Where the type states no size, a piece that starts the variable is taken for all of it.
        let is_whole = piece.bytes.start == 0 && (end == size || (size == u64::MAX && stretch.pieces.len() == 1));
        place.piece(if is_whole { 0 } else { end - piece.bytes.start });
    }
    place
}

/// A PTX register's number in DWARF is its name, read as a big-endian integer.
fn number(register: Reg) -> u128 {
    format!("{}{}", register.class.prefix(), register.number).bytes().fold(0, |high, byte| high << 8 | u128::from(byte))
}
