//! Finds where each piece of a variable is valid: at the code that every path reaches with it bound.
//!
//! A piece has a register of its own, so all paths agree on where it is, and nothing else overwrites it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ir::{FunctionDebug, PieceId, Table};
use crate::ptx::{Body, Label, Mnemonic, Operand, Place, Statement};

/// The most bits to keep for all runs together. Past this, no piece is followed out of its run.
const MOST_STATE_BITS: usize = 1 << 31;

/// Statements that control only enters at the start and only leaves at the end.
#[derive(Default)]
struct Run {
    start: u32,
    /// Each with its position, and whether it gives the piece a place.
    binds: Vec<(u32, PieceId, bool)>,
    targets: Vec<Label>,
    is_dead_end: bool,
}

/// One bit for each piece.
type Set = Vec<u64>;

/// For each piece, the ranges of positions in order.
pub fn lifetimes(body: &Body, debug: &FunctionDebug) -> Table<PieceId, Vec<Range<u32>>> {
    let (runs, labels, end) = runs(body);
    let empty: Set = vec![0; debug.pieces.len().div_ceil(64)];
    let mut on_entry = vec![None; runs.len()];
    if runs.len() * debug.pieces.len() <= MOST_STATE_BITS {
        on_entry[0] = Some(empty.clone());
        while propagate(&runs, &labels, debug, &mut on_entry) {}
    }

    let mut ranges: Table<_, Vec<Range<u32>>> = debug.pieces.with(Vec::new());
    let mut toggle = |piece: PieceId, position: u32| match ranges[piece].last_mut() {
        Some(open) if open.end == end + 1 => open.end = position,
        Some(closed) if closed.end == position => closed.end = end + 1,
        _ => ranges[piece].push(position..end + 1),
    };
    let mut valid = empty.clone();
    let entries = runs.iter().zip(&on_entry).map(|(run, set)| (run.start, set.as_ref(), run.binds.as_slice()));
    for (start, set, binds) in entries.chain([(end, None, [].as_slice())]) {
        for ((base, old), &new) in (0..).step_by(64).zip(&mut valid).zip(set.unwrap_or(&empty)) {
            while *old != new {
                let bit = (*old ^ new).trailing_zeros();
                *old ^= 1 << bit;
                toggle(PieceId(base + bit), start);
            }
        }
        for &(position, piece, has_place) in binds {
            bind(&mut valid, piece, has_place, debug, |changed| toggle(changed, position));
        }
    }
    ranges
}

/// Also gives the run that each label starts, and the position of the end.
fn runs(body: &Body) -> (Vec<Run>, FxHashMap<Label, usize>, u32) {
    let (mut runs, mut run, mut labels, mut position) = (Vec::new(), Run::default(), FxHashMap::default(), 0);
    for statement in &body.statements {
        position += u32::from(statement.is_code());
        let (operands, is_dead_end) = match statement {
            Statement::Bind(piece, place) => {
                run.binds.push((position, *piece, matches!(place, Place::Register(_))));
                continue;
            }
            Statement::Label(label) => {
                labels.insert(*label, runs.len() + 1);
                (0..0, false)
            }
            Statement::Instruction { guard, opcode, operands }
                if matches!(opcode.mnemonic, Mnemonic::Bra | Mnemonic::Ret | Mnemonic::Exit) =>
            {
                (operands.clone(), guard.is_none())
            }
            Statement::BranchTable { operands } => (operands.clone(), true),
            _ => continue,
        };
        let label = |index| if let Operand::Label(label) = body.operands[index as usize] { Some(label) } else { None };
        runs.push(Run { targets: operands.filter_map(label).collect(), is_dead_end, ..run });
        run = Run { start: position, ..Run::default() };
    }
    runs.push(Run { is_dead_end: true, ..run });
    (runs, labels, position)
}

/// One sweep over the runs. It says whether another is needed, because it has changed one that it had passed.
fn propagate(runs: &[Run], labels: &FxHashMap<Label, usize>, debug: &FunctionDebug, sets: &mut [Option<Set>]) -> bool {
    let mut is_stale = false;
    for (index, run) in runs.iter().enumerate() {
        let Some(mut valid) = sets[index].clone() else { continue };
        run.binds.iter().for_each(|&(_, piece, has_place)| bind(&mut valid, piece, has_place, debug, drop));
        for next in run.targets.iter().map(|label| labels[label]).chain((!run.is_dead_end).then_some(index + 1)) {
            let common = match &sets[next] {
                Some(known) => Some(known.iter().zip(&valid).map(|(a, b)| a & b).collect()),
                None => Some(valid.clone()),
            };
            is_stale |= next <= index && common != sets[next];
            sets[next] = common;
        }
    }
    is_stale
}

/// Binding a piece ends every other that overlaps it.
fn bind(valid: &mut Set, piece: PieceId, has_place: bool, debug: &FunctionDebug, mut on_change: impl FnMut(PieceId)) {
    let bound = &debug.pieces[piece];
    for &other in &debug.locals[bound.local].pieces {
        let (bytes, word, bit) = (&debug.pieces[other].bytes, &mut valid[other.0 as usize / 64], 1 << (other.0 % 64));
        let overlaps = bytes.start < bound.bytes.end && bound.bytes.start < bytes.end;
        if overlaps && (*word & bit != 0) != (other == piece && has_place) {
            *word ^= bit;
            on_change(other);
        }
    }
}
