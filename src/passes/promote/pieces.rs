//! Finds the slots that can be promoted, and where to cut them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ir::{Function, Inst, Op, SlotId, Table, Value};
use crate::target::Space;

/// A longer copy stays a loop, and its slot stays in memory.
const LONGEST_COPY: u64 = 1024;

/// One piece of a slot, by the number of the cut where it begins.
pub type Variable = usize;

type Place = (SlotId, u64);

pub struct Pieces {
    cuts: Vec<Place>,
    touched: FxHashMap<Value, [Option<Range<Variable>>; 2]>,
}

/// Some bytes of a slot that an instruction reaches.
struct Reach {
    inst: Value,
    is_read: bool,
    start: Place,
    size: u64,
    /// It is to be cut at each multiple of this too.
    grain: u64,
}

impl Pieces {
    /// `None` if no slot can be promoted.
    pub fn find(func: &Function) -> Option<Self> {
        if func.slots.len() == 0 {
            return None;
        }
        let reaches = reaches(func);
        let mut cuts = Vec::new();
        for &Reach { start: (slot, start), size, grain, .. } in &reaches {
            let inner = ((start + 1).next_multiple_of(grain)..start + size).step_by(grain as usize);
            cuts.extend([start, start + size].into_iter().chain(inner).map(|offset| (slot, offset)));
        }
        cuts.sort_unstable();
        cuts.dedup();
        let mut touched = FxHashMap::<_, [_; 2]>::default();
        for Reach { inst, is_read, start: (slot, start), size, .. } in reaches {
            let [first, end] = [start, start + size].map(|offset| cuts.partition_point(|&cut| cut < (slot, offset)));
            touched.entry(inst).or_default()[usize::from(is_read)] = Some(first..end);
        }
        (!cuts.is_empty()).then_some(Self { cuts, touched })
    }

    pub fn len(&self) -> usize {
        self.cuts.len()
    }

    pub fn bits(&self, variable: Variable) -> u16 {
        8 * (self.cuts[variable + 1].1 - self.cuts[variable].1) as u16
    }

    /// The variables that an instruction writes, and those that it reads.
    pub fn touched_by(&self, inst: Value) -> [Option<Range<Variable>>; 2] {
        self.touched.get(&inst).cloned().unwrap_or_default()
    }
}

/// Every access to the slots whose addresses go nowhere else.
fn reaches(func: &Function) -> Vec<Reach> {
    let place_of = |inst: &Inst| if let Op::Slot(slot) = inst.op { Some((slot, 0)) } else { None };
    let mut places: Table<Value, Option<Place>> = func.insts.values().map(place_of).collect();
    let (mut reaches, mut escapes) = (Vec::new(), func.slots.with(false));
    for inst in func.placed() {
        let args = func.args(inst);
        for (index, &arg) in args.iter().enumerate() {
            let Some((slot, start)) = places[arg] else { continue };
            let length = || func.as_const(args[2]).filter(|&length| length <= LONGEST_COPY);
            let (is_read, size, grain) = match (func.op(inst), index) {
                (Op::ToGeneric(Space::Local) | Op::FromGeneric(Space::Local), _) => {
                    places[inst] = places[arg];
                    continue;
                }
                (Op::Offset, 0) if let Some(bytes) = func.as_signed(args[1]) => {
                    places[inst] = Some((slot, start.wrapping_add_signed(bytes)));
                    continue;
                }
                (Op::Load(access), 0) if access.is_plain() => (true, Some(access.size()), 1 << 40),
                (Op::Store(access), 0) if access.is_plain() => (false, Some(access.size()), 1 << 40),
                (Op::Fill(to), 0) if !to.volatile => (false, length(), 8),
                (Op::Copy { to, from, .. }, 0 | 1) if !to.volatile => {
                    (index == 1, length(), to.align.min(from.align).clamp(4, 8).into())
                }
                _ => (false, None, 0),
            };
            match size.filter(|&size| start.saturating_add(size) <= func.slots[slot].size.min(1 << 40)) {
                Some(size) => reaches.push(Reach { inst, is_read, start: (slot, start), size, grain }),
                None => escapes[slot] = true,
            }
        }
    }
    func.for_each_passed(|_, arg| places[arg].into_iter().for_each(|(slot, _)| escapes[slot] = true));
    reaches.retain(|reach| !escapes[reach.start.0]);
    reaches
}
