//! Reads a verified LLVM module into our IR.
//!
//! Aggregates and vectors come apart into their parts, addresses into arithmetic, phis into block parameters, and
//! arguments into the accesses that `abi` describes. Switches, saturating arithmetic and masked accesses stay whole,
//! for `legalize` to lower.
//!
//! [`Importer::declare`] reads what functions share; [`Importer::function`] then reads one body at a time, in any
//! order, so that others can compile meanwhile.

mod addresses;
mod arithmetic;
mod asm;
mod atomic_accesses;
mod block_addresses;
mod body;
mod builtins;
mod calls;
mod constants;
mod control;
mod debug;
mod elementwise;
mod hints;
mod initializer;
mod inline;
mod launch_bounds;
mod marks;
mod memory;
mod nvvm;
mod parameters;
mod rows;
mod signatures;
mod stack;
mod switch;
mod symbols;
mod types;
mod variables;
mod variadic;
mod vectors;
mod wording;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::block_addresses::BlockNumbers;
use self::body::Imported;
use self::builtins::Builtin;
use self::debug::DebugReader;
use self::hints::Hints;
use self::inline::Plan;
use self::signatures::Signatures;
use self::types::Types;
use crate::diagnostic::Diagnostic;
use crate::ir::{Fault, Function, Module, Origin, Scope, SymbolId};
use crate::llvm::handles::{Unit, Val};
use crate::llvm::{self, atomics};
use crate::options::Options;
use crate::target::Target;

/// Why something cannot be imported. It holds `None` if the cause is an error that has already been reported.
struct Refusal(Option<Box<Diagnostic>>);

type Outcome<T = ()> = Result<T, Refusal>;

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Some(Box::new(diagnostic)))
    }
}

fn refuse<T>(message: impl Into<String>, remedy: impl Into<String>) -> Outcome<T> {
    Err(Diagnostic::error(message).remedy(remedy).into())
}

pub struct Importer<'m> {
    unit: Unit<'m>,
    pub target: Target,
    options: &'m Options,
    types: Types<'m>,
    signatures: Signatures<'m>,
    symbols: FxHashMap<Val, SymbolId>,
    nvvm: FxHashMap<Val, nvvm::Callee>,
    builtins: FxHashMap<Val, Builtin>,
    asms: FxHashMap<Val, asm::Traits>,
    /// Each function with a body, in the module's order.
    bodies: Vec<(SymbolId, Val)>,
    /// For each body that has been read, what is behind each `Origin`: the function, its instructions, and then those of each
    /// inlined call.
    origins: FxHashMap<usize, Vec<Val>>,
    block_numbers: BlockNumbers,
    plan: Plan,
    /// How many calls have been inlined.
    instance_count: u32,
    /// The number of the body that is being read.
    body: usize,
    /// For each body, its first `atomicrmw` or `cmpxchg` that costs a fence across the system.
    fenced_updates: BTreeMap<usize, Val>,
    debug: DebugReader,
    hints: Hints,
    kinds: Kinds,
}

/// The names in `syncscope("...")`.
const SYNC_SCOPES: [(&str, Scope); 5] = [
    ("singlethread", Scope::Thread),
    ("block", Scope::Block),
    ("cluster", Scope::Cluster),
    ("device", Scope::Device),
    ("", Scope::System),
];

/// The numbers that this module's context gives to names.
struct Kinds {
    invariant_load: u32,
    call_align: u32,
    scopes: [(u32, Scope); SYNC_SCOPES.len()],
}

impl Kinds {
    fn of(unit: Unit) -> Self {
        Self {
            invariant_load: unit.metadata_kind("invariant.load"),
            call_align: unit.metadata_kind("callalign"),
            scopes: SYNC_SCOPES.map(|(name, scope)| (unit.sync_scope(name), scope)),
        }
    }
}

impl<'m> Importer<'m> {
    pub fn new(module: &'m llvm::Module, target: Target, options: &'m Options) -> Self {
        let unit = Unit::new(module);
        Self {
            unit,
            target,
            options,
            types: Types::new(unit, target.triple, false),
            signatures: Signatures::new(unit, target.triple, options.bool_vector_abi),
            symbols: FxHashMap::default(),
            nvvm: FxHashMap::default(),
            builtins: FxHashMap::default(),
            asms: FxHashMap::default(),
            bodies: Vec::new(),
            origins: FxHashMap::default(),
            block_numbers: BlockNumbers::default(),
            plan: Plan::default(),
            instance_count: 0,
            body: 0,
            fenced_updates: BTreeMap::new(),
            debug: DebugReader::default(),
            hints: Hints::new(unit),
            kinds: Kinds::of(unit),
        }
    }

    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// The number of instructions in each body, if there are several to compare.
    pub fn body_sizes(&self) -> Vec<usize> {
        let size = |function: Val| if self.bodies.len() > 1 { function.instructions().count() } else { 0 };
        self.bodies.iter().map(|&(_, function)| size(function)).collect()
    }

    /// Reads one body. There is no function if any of it, or a global that it names, is refused.
    pub fn function(&mut self, module: &Module, body: usize) -> (Option<Function>, Vec<Fault>) {
        self.body = body;
        let (symbol, source) = self.bodies[body];
        let mut func = Function::new(symbol);
        let Imported { origins, faults, is_whole } = body::import(self, module, source, &mut func);
        self.origins.insert(body, origins);
        let func = if is_whole { Some(func) } else { None };
        (func, faults)
    }

    /// Takes note of an `atomicrmw` or `cmpxchg`, for [`Importer::atomics_warning`].
    fn note_atomic_update(&mut self, update: Val) {
        if atomics::is_fenced(update) {
            self.fenced_updates.entry(self.body).or_insert(update);
        }
    }

    /// The one warning, if any is due, about the atomics of the bodies that have been read.
    pub fn atomics_warning(&self) -> Option<Diagnostic> {
        atomics::fence_warning(self.unit, *self.fenced_updates.values().next()?)
    }

    /// The function or instruction behind an origin. `body` counts the bodies in the module's order.
    pub fn culprit(&self, body: usize, origin: Origin) -> Val {
        self.origins[&body][origin.0 as usize]
    }

    /// Places a diagnostic in `user`, if that is a function, and at an instruction there that names the global `name`.
    pub fn blame_use(&self, name: &str, user: &str, diagnostic: Diagnostic) -> Diagnostic {
        let Some(function) = self.unit.function(user) else { return diagnostic };
        let users = self.unit.function(name).or(self.unit.variable(name)).into_iter().flat_map(Val::users);
        match users.filter(|inst| !inst.is_constant() && inst.function() == function).last() {
            Some(oldest) => oldest.blame(diagnostic),
            None => diagnostic.in_function(user),
        }
    }

    /// Adds its function, instruction and source line to a fault.
    pub fn explain(&self, body: usize, fault: Fault) -> Diagnostic {
        let culprit = self.culprit(body, fault.origin);
        if culprit.is_function() {
            return fault.diagnostic.in_function(culprit.name());
        }
        culprit.blame(fault.diagnostic)
    }
}
