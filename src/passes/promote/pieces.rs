//! Finds the slots that can be promoted, and where to cut them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Function, Inst, Op, SlotId, Table, Value};
use crate::target::Space;

/// A longer copy stays a loop, and its slot stays in memory.
pub const LONGEST_COPY: u64 = 1024;
/// The sizes, in bytes, of the registers that a copy or a fill is cut to fit.
const FINEST_GRAIN: u64 = 4;
const COARSEST_GRAIN: u64 = 8;

/// One piece of a slot, by the number of the cut where it begins.
pub type Variable = usize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    slot: SlotId,
    offset: u64,
}

/// The variables that an instruction reaches.
#[derive(Clone, Default)]
pub struct Touched {
    pub written: Option<Range<Variable>>,
    pub read: Option<Range<Variable>>,
}

pub struct Pieces {
    cuts: Vec<Place>,
    touched: FxHashMap<Value, Touched>,
}

/// Some bytes of a slot that an instruction reaches.
struct Reach {
    inst: Value,
    is_read: bool,
    start: Place,
    size: u64,
    /// A copy or a fill is also cut at each multiple of this, into pieces that fit a register.
    grain: Option<u64>,
}

impl Reach {
    /// `None` unless `inst` only accesses the slot through this operand, and stays inside it.
    fn new(func: &Function, inst: Value, index: usize, start: Place) -> Option<Self> {
        let length = || func.as_const(func.arg(inst, 2)).filter(|&length| length <= LONGEST_COPY);
        let reach = match (func.op(inst), index) {
            (Op::Load(access), 0) if access.is_plain() => {
                Self { inst, start, is_read: true, size: access.size(), grain: None }
            }
            (Op::Store(access), 0) if access.is_plain() => {
                Self { inst, start, is_read: false, size: access.size(), grain: None }
            }
            (Op::Fill(to), 0) if !to.volatile => {
                Self { inst, start, is_read: false, size: length()?, grain: Some(COARSEST_GRAIN) }
            }
            (Op::Copy { to, from, .. }, 0 | 1) if !to.volatile => {
                let grain = u64::from(to.align.min(from.align)).clamp(FINEST_GRAIN, COARSEST_GRAIN);
                Self { inst, start, is_read: index == 1, size: length()?, grain: Some(grain) }
            }
            _ => return None,
        };
        let end = start.offset.checked_add(reach.size)?;
        if end <= func.slots[start.slot].size { Some(reach) } else { None }
    }

    fn end(&self) -> Place {
        Place { offset: self.start.offset + self.size, ..self.start }
    }
}

impl Pieces {
    /// `None` if no slot can be promoted.
    pub fn find(func: &Function) -> Option<Self> {
        if func.slots.is_empty() {
            return None;
        }
        let reaches = reaches(func);
        if reaches.is_empty() {
            return None;
        }
        let mut cuts = FxHashSet::default();
        for reach in &reaches {
            cuts.extend([reach.start, reach.end()]);
            if let Some(grain) = reach.grain {
                let inside = (reach.start.offset.next_multiple_of(grain)..reach.end().offset).step_by(grain as usize);
                cuts.extend(inside.map(|offset| Place { offset, ..reach.start }));
            }
        }
        let mut cuts = Vec::from_iter(cuts);
        cuts.sort_unstable();
        let variable_at = |place| cuts.partition_point(|&cut| cut < place);
        let mut touched = FxHashMap::<Value, Touched>::default();
        for reach in reaches {
            let variables = Some(variable_at(reach.start)..variable_at(reach.end()));
            let touched = touched.entry(reach.inst).or_default();
            if reach.is_read {
                touched.read = variables;
            } else {
                touched.written = variables;
            }
        }
        Some(Self { cuts, touched })
    }

    pub fn len(&self) -> usize {
        self.cuts.len()
    }

    /// Where it begins in its slot.
    pub fn offset(&self, variable: Variable) -> u64 {
        self.cuts[variable].offset
    }

    pub fn bits(&self, variable: Variable) -> u16 {
        8 * (self.offset(variable + 1) - self.offset(variable)) as u16
    }

    pub fn touched_by(&self, inst: Value) -> Touched {
        self.touched.get(&inst).cloned().unwrap_or_default()
    }
}

/// Every access to the slots whose addresses go nowhere else.
fn reaches(func: &Function) -> Vec<Reach> {
    let start_of_slot = |inst: &Inst| if let Op::Slot(slot) = inst.op { Some(Place { slot, offset: 0 }) } else { None };
    let mut places: Table<Value, Option<Place>> = func.insts.values().map(start_of_slot).collect();
    let mut reaches = Vec::new();
    let mut escapes = func.slots.with(false);
    for inst in func.placed() {
        for (index, &arg) in func.args(inst).iter().enumerate() {
            let Some(place) = places[arg] else { continue };
            if let Some(bytes) = displacement(func, inst) {
                places[inst] = Some(Place { offset: place.offset.wrapping_add_signed(bytes), ..place });
            } else if let Some(reach) = Reach::new(func, inst, index, place) {
                reaches.push(reach);
            } else {
                escapes[place.slot] = true;
            }
        }
    }
    for place in func.all_passed().filter_map(|(_, arg)| places[arg]) {
        escapes[place.slot] = true;
    }
    reaches.retain(|reach| !escapes[reach.start.slot]);
    reaches
}

/// How far the result of `inst` is from the local address that it takes, if that is all that it computes.
fn displacement(func: &Function, inst: Value) -> Option<i64> {
    match func.op(inst) {
        Op::ToGeneric(Space::Local) | Op::FromGeneric(Space::Local) => Some(0),
        Op::Offset => func.as_signed(func.arg(inst, 1)),
        _ => None,
    }
}
