//! Where a function's scopes and variables are.
//!
//! A position in a function is the number of statements of code before it.
//!
//! ptxas keeps a variable's register alive by taking the end of each of its ranges for a use.

use std::collections::BTreeSet;
use std::ops::Range;

use super::lifetimes::lifetimes;
use crate::ir::{EntryId, FunctionDebug, Local, Piece, PieceId, ScopeId, Table};
use crate::ptx::{Body, Mnemonic, Place, Reg, Statement};

/// The most pieces that one location has. DWARF 2 gives its length 16 bits.
const MOST_PIECES: usize = 256;

pub struct Placement {
    pub unit: usize,
    /// The first is the function's.
    pub scopes: Vec<(EntryId, Range<u32>)>,
    pub variables: Vec<(EntryId, Location)>,
}

pub enum Location {
    /// At this offset in the frame, always.
    Frame(u32),
    /// For a variable of `size` bytes.
    Registers { size: u64, stretches: Vec<Stretch> },
}

/// Code in which the same pieces of a variable are valid. They are in order and do not overlap.
pub struct Stretch {
    pub code: Range<u32>,
    pub pieces: Vec<(Piece, Reg)>,
}

impl Placement {
    pub fn new(unit: usize, body: &Body, debug: &FunctionDebug) -> Self {
        let (extents, lifetimes) = (extents(body, debug), lifetimes(body, debug));
        let mut places = debug.pieces.with(Place::Unknown);
        for statement in &body.statements {
            if let Statement::Bind(piece, place @ (Place::Frame(_) | Place::Register(_))) = *statement {
                places[piece] = place;
            }
        }
        let code = body.statements.iter().filter(|statement| statement.is_code());
        let is_jump: Vec<bool> = code.map(is_jump).collect();
        let locate = |local: &Local| match places[*local.pieces.first()?] {
            Place::Frame(offset) => Some(Location::Frame(offset)),
            _ => {
                let stretches = stretches(local, &extents[local.scope], debug, &lifetimes, &places);
                let stretches: Vec<_> = stretches.into_iter().flat_map(|it| it.cut_before_jump(&is_jump)).collect();
                (!stretches.is_empty()).then_some(Location::Registers { size: local.size, stretches })
            }
        };
        let scopes = debug.scopes.iter().filter_map(|(id, scope)| Some((scope.entry?, extents[id].clone())));
        let variables = debug.locals.values().filter_map(|local| Some((local.entry, locate(local)?)));
        Self { unit, scopes: scopes.collect(), variables: variables.collect() }
    }

    /// The positions that need a label, in order.
    pub fn positions(&self) -> BTreeSet<u32> {
        let stretches = self.variables.iter().flat_map(|(_, location)| match location {
            Location::Frame(_) => &[][..],
            Location::Registers { stretches, .. } => stretches,
        });
        let ranges = self.scopes.iter().map(|(_, code)| code).chain(stretches.map(|stretch| &stretch.code));
        ranges.flat_map(|code| [code.start, code.end]).collect()
    }
}

fn is_jump(statement: &Statement) -> bool {
    match statement {
        Statement::Instruction { guard, opcode, .. } => guard.is_none() && opcode.mnemonic == Mnemonic::Bra,
        _ => matches!(statement, Statement::BranchTable { .. }),
    }
}

impl Stretch {
    /// An end that follows a jump is in another block, which the register's value may never reach.
    fn cut_before_jump(mut self, is_jump: &[bool]) -> impl Iterator<Item = Self> {
        let last = self.code.end - 1;
        let jump = (self.code.start < last && is_jump[last as usize]).then(|| {
            self.code.end = last;
            Self { code: last..last + 1, pieces: self.pieces.clone() }
        });
        [self].into_iter().chain(jump)
    }
}

/// Each scope from its first code to its last, since DWARF 2 gives it one range.
fn extents(body: &Body, debug: &FunctionDebug) -> Table<ScopeId, Range<u32>> {
    fn include(extent: &mut Option<Range<u32>>, code: Range<u32>) {
        *extent = Some(extent.take().map_or(code.clone(), |old| old.start.min(code.start)..old.end.max(code.end)));
    }
    let (mut own, mut of_binds) = (debug.scopes.with(None), debug.scopes.with(None));
    let (mut scope, mut position) = (ScopeId(0), 0);
    for statement in &body.statements {
        match *statement {
            Statement::Origin(origin) => scope = debug.site_of[origin].map_or(scope, |site| debug.sites[site].scope),
            Statement::Label(_) => scope = ScopeId(0),
            Statement::Bind(piece, _) => {
                of_binds[debug.locals[debug.pieces[piece].local].scope].get_or_insert(position..position + 1);
            }
            _ if statement.is_code() => {
                include(&mut own[scope], position..position + 1);
                position += 1;
            }
            _ => {}
        }
    }
    // A scope whose code is all gone still shows its variables, where the first is bound.
    for id in debug.scopes.keys().rev() {
        own[id] = own[id].take().or(of_binds[id].take());
        own[id].clone().into_iter().for_each(|code| include(&mut own[debug.scopes[id].parent], code));
    }
    let mut extents: Table<ScopeId, Range<u32>> = Table::from_iter([0..position; 1]);
    for (id, scope) in debug.scopes.iter().skip(1) {
        let start = extents[scope.parent].start;
        extents.push(own[id].take().unwrap_or(start..start));
    }
    extents
}

fn stretches(
    local: &Local,
    extent: &Range<u32>,
    debug: &FunctionDebug,
    lifetimes: &Table<PieceId, Vec<Range<u32>>>,
    places: &Table<PieceId, Place>,
) -> Vec<Stretch> {
    let mut changes = Vec::new();
    for &piece in &local.pieces {
        for code in lifetimes[piece].iter().filter(|code| !code.is_empty()) {
            changes.extend([(code.start, piece), (code.end, piece)]);
        }
    }
    changes.sort_unstable();
    // Ranges cost registers, so they end with the scope. A variable that is only set outside of it keeps one statement.
    let overlaps = |code: &Range<u32>| code.start.max(extent.start) < code.end.min(extent.end);
    let is_in_scope = local.pieces.iter().flat_map(|&piece| &lifetimes[piece]).any(overlaps);
    let bounds = if is_in_scope { extent.clone() } else { changes.first().map_or(0..0, |first| first.0..first.0 + 1) };

    let (mut valid, mut stretches) = (BTreeSet::new(), Vec::new());
    for (&(start, piece), &(end, _)) in changes.iter().zip(changes.iter().skip(1)) {
        let key = (debug.pieces[piece].bytes.start, piece);
        if !valid.remove(&key) {
            valid.insert(key);
        }
        let code = start.max(bounds.start)..end.min(bounds.end);
        if !code.is_empty() && !valid.is_empty() {
            let held = |&(_, piece): &(u64, PieceId)| match places[piece] {
                Place::Register(register) => Some((debug.pieces[piece].clone(), register)),
                _ => None,
            };
            stretches.push(Stretch { code, pieces: valid.iter().filter_map(held).take(MOST_PIECES).collect() });
        }
    }
    stretches
}
