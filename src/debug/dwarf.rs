//! Completes the DWARF entries with the places of code and variables, and has gimli encode them.

use gimli::constants::*;
use gimli::write::{Address, AttributeValue, Dwarf, Expression, LocationList, Sections, Unit};

use super::ranges::{Location, Placement, Stretch};
use super::sections::Section;
use crate::ir::{AddressClass, Role, SymbolId};
use crate::ptx::{Printer, Reg};

/// gimli recurses once for each level of the tree, and there are no more levels than entries.
const STACK_PER_ENTRY: usize = 1 << 10;

/// The names that addresses stand for: the module's symbols, and then our labels and frames.
struct Anchors(Vec<String>);

impl Anchors {
    fn add(&mut self, name: String) -> Address {
        self.0.push(name);
        Address::Symbol { symbol: self.0.len() - 1, addend: 0 }
    }
}

pub fn write(
    out: &mut String,
    mut units: Vec<Unit>,
    placements: Vec<(SymbolId, Placement)>,
    printer: Printer,
) -> gimli::write::Result<()> {
    let mut anchors = Anchors(printer.module.symbols.keys().map(|it| printer.names.of(it).to_owned()).collect());
    for (function, placement) in placements {
        place(&mut units[placement.unit], function, placement, printer, &mut anchors);
    }
    let stack = (1 << 20) + STACK_PER_ENTRY * units.iter().map(Unit::count).max().unwrap_or(0);
    let (mut dwarf, mut sections) = (Dwarf::new(), Sections::new(Section::default()));
    units.into_iter().for_each(|unit| _ = dwarf.units.add(unit));
    stacker::maybe_grow(stack, stack, || dwarf.write(&mut sections))?;
    let sections = [
        (".debug_abbrev", &*sections.debug_abbrev),
        (".debug_loc", &sections.debug_loc),
        (".debug_info", &sections.debug_info),
    ];
    sections.into_iter().for_each(|(name, section)| section.print(out, name, &anchors.0));
    Ok(())
}

fn place(unit: &mut Unit, function: SymbolId, placement: Placement, printer: Printer, anchors: &mut Anchors) {
    let frame = anchors.add(printer.names.frame_of(function).to_string());
    let mut label = |position| anchors.add(printer.names.mark(function, position).to_string());
    for (index, (entry, code)) in placement.scopes.into_iter().enumerate() {
        let entry = unit.get_mut(entry);
        entry.set(DW_AT_low_pc, AttributeValue::Address(label(code.start)));
        entry.set(DW_AT_high_pc, AttributeValue::Address(label(code.end)));
        if index == 0 {
            entry.set(DW_AT_frame_base, AttributeValue::Exprloc(Expression::raw(vec![DW_OP_call_frame_cfa.0])));
        }
    }
    for (entry, location) in placement.variables {
        let (class, location) = match location {
            Location::Frame(offset) => {
                // ptxas rewrites the frame's address as an offset from the frame base.
                let mut place = Expression::new();
                place.op_addr(frame);
                place.op_plus_uconst(offset.into());
                (Some(AddressClass::Local), AttributeValue::Exprloc(place))
            }
            Location::Registers { size, stretches } => {
                let list = stretches.iter().map(|stretch| gimli::write::Location::StartEnd {
                    begin: label(stretch.code.start),
                    end: label(stretch.code.end),
                    data: expression(stretch, size),
                });
                (class(&stretches), AttributeValue::LocationListRef(unit.locations.add(LocationList(list.collect()))))
            }
        };
        let entry = unit.get_mut(entry);
        class.into_iter().for_each(|class| entry.set(DW_AT_address_class, AttributeValue::Data1(class as u8)));
        entry.set(DW_AT_location, location);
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

fn expression(stretch: &Stretch, size: u64) -> Expression {
    let (mut place, mut end) = (Expression::new(), 0);
    for (piece, register) in &stretch.pieces {
        if piece.bytes.start > end {
            place.op_piece(piece.bytes.start - end);
        }
        end = piece.bytes.end;
        match &piece.role {
            Role::Value => op_register(&mut place, DW_OP_regx, *register),
            Role::Address(loads) => {
                op_register(&mut place, DW_OP_bregx, *register);
                place.op(DwOp(0));
                for &offset in loads {
                    place.op_deref();
                    place.op_plus_uconst(offset);
                }
            }
        }
        // Where the type states no size, a piece that starts the variable is taken for all of it.
        let is_whole = piece.bytes.start == 0 && (end == size || (size == u64::MAX && stretch.pieces.len() == 1));
        if !is_whole {
            place.op_piece(end - piece.bytes.start);
        }
    }
    place
}

/// A PTX register's number is its name, read as a big-endian integer. That is too wide for gimli's registers, so the
/// operand goes in a byte at a time, as LEB128.
fn op_register(place: &mut Expression, op: DwOp, register: Reg) {
    let name = format!("{}{}", register.class.prefix(), register.number);
    let mut rest = name.bytes().fold(0u128, |number, byte| number << 8 | u128::from(byte));
    place.op(op);
    while rest != 0 {
        place.op(DwOp(rest as u8 & 0x7f | u8::from(rest > 0x7f) << 7));
        rest >>= 7;
    }
}
