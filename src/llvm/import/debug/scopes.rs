//! The tree of one function's blocks and inlined calls, and the variables in each.

use gimli::constants::*;
use rustc_hash::FxHashMap;

use super::entries::{Describer, ROOT, number, variable_tag};
use super::types::size_of;
use crate::ir::{Datum, EntryId, FunctionDebug, Local, LocalId, Piece, PieceId, ScopeId, SourceScope, Table, Value};
use crate::llvm::handles::Val;
use crate::llvm::handles::nodes::{Location, Node, NodeKind, each};

/// A scope or a variable in one copy of its function: that inlined at some call, or the function's own.
type Instance = (Node, Option<Location>);

pub struct Scopes {
    ids: FxHashMap<Instance, ScopeId>,
    /// Each with its parent.
    all: Table<ScopeId, (Instance, ScopeId)>,
}

/// What is known of a function's variables while its body is read.
#[derive(Default)]
pub struct Locals {
    pub(super) ids: FxHashMap<Instance, LocalId>,
    pub(super) pieces: FxHashMap<Piece, PieceId>,
    /// The first operand that each was bound to.
    pub(super) first_operands: FxHashMap<LocalId, Option<Value>>,
}

impl Scopes {
    pub fn new(subprogram: Node) -> Self {
        Self { ids: FxHashMap::default(), all: Table::from_iter([((subprogram, None), ScopeId(0))]) }
    }

    pub fn id(&mut self, scope: Node, call: Option<Location>) -> ScopeId {
        let (mut new, mut next) = (Vec::new(), (scope, call));
        let mut id = loop {
            let parent = match (self.ids.get(&next), next.0.kind(), next.1) {
                (Some(&id), ..) => break id,
                (_, NodeKind::Block | NodeKind::BlockInFile, call) => next.0.scope().map(|scope| (scope, call)),
                (_, NodeKind::Subprogram, Some(call)) => Some((call.scope(), call.inlined_at())),
                _ => None,
            };
            let Some(parent) = parent else { break ScopeId(0) };
            // A cycle of scopes ends where it began.
            self.ids.insert(next, ScopeId(0));
            new.push(std::mem::replace(&mut next, parent));
        };
        for instance in new.into_iter().rev() {
            if instance.0.kind() != NodeKind::BlockInFile {
                id = self.all.push((instance, id));
            }
            self.ids.insert(instance, id);
        }
        id
    }

    /// Gives the function, its scopes and its variables their entries.
    pub fn describe(mut self, origins: &[Val], describer: &mut Describer, debug: &mut FunctionDebug) -> Locals {
        let variables = self.variables(origins, describer);
        let mut variables = variables.into_iter().peekable();
        let (mut locals, mut homes) = (Locals::default(), Table::<ScopeId, EntryId>::default());
        for (scope, &((node, call), parent)) in self.all.iter() {
            let has_variables = variables.peek().is_some_and(|next| next.0 == scope);
            let entry = match homes.get(parent) {
                None => describer.entry(node),
                Some(&home) if node.kind() == NodeKind::Subprogram => call.map(|it| describer.call(home, node, it)),
                Some(&home) => has_variables.then(|| describer.copy(home, DW_TAG_lexical_block, (node, call))),
            };
            let home = entry.or(homes.get(parent).copied()).unwrap_or(ROOT);
            homes.push(home);
            debug.scopes.push(SourceScope { parent, entry });
            while let Some((_, argument, instance)) = variables.next_if(|next| next.0 == scope) {
                let entry = describer.variable(home, argument, instance);
                let size = size_of(instance.0.ty()).map_or(u64::MAX, |bits| bits.div_ceil(8));
                let local = Local { scope, entry, size, pieces: Vec::new(), is_fixed: false };
                locals.ids.insert(instance, debug.locals.push(local));
            }
        }
        describer.catch_up();
        locals
    }

    /// Each variable with its scope and its number as a parameter, in the order of their entries.
    fn variables(&mut self, origins: &[Val], describer: &mut Describer) -> Vec<(ScopeId, Option<u64>, Instance)> {
        let records = origins[1..].iter().flat_map(|inst| inst.records());
        let recorded: Vec<Instance> = records.map(|it| (it.variable, it.location.inlined_at())).collect();
        recorded.iter().for_each(|&(variable, call)| _ = variable.scope().map(|scope| self.id(scope, call)));

        // A subprogram also lists the variables that have been optimised away, and what else is local to it.
        let mut retained = Vec::new();
        for &((scope, call), _) in self.all.values() {
            for node in each(scope.retained()) {
                if node.kind() == NodeKind::Local { retained.push((node, call)) } else { _ = describer.entry(node) }
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let distinct = retained.into_iter().chain(recorded).filter(|&instance| seen.insert(instance));
        let mut variables: Vec<_> = distinct
            .filter_map(|(node, call)| Some((self.id(node.scope()?, call), node.fields().number("arg"), (node, call))))
            .collect();
        variables.sort_by_key(|&(scope, argument, _)| (scope, argument.unwrap_or(u64::MAX)));
        variables
    }
}

impl Describer<'_> {
    /// An entry that, in an inlined call, refers to what all calls have in common.
    fn copy(&mut self, parent: EntryId, tag: DwTag, (node, call): Instance) -> EntryId {
        let (entry, original) = (self.add(parent, tag), call.map(|_| self.abstract_entry(node)));
        self.set_some(entry, DW_AT_abstract_origin, original.map(Datum::Entry));
        entry
    }

    fn call(&mut self, parent: EntryId, callee: Node, call: Location) -> EntryId {
        let (entry, at) = (self.copy(parent, DW_TAG_inlined_subroutine, (callee, Some(call))), self.sources.line(call));
        for (attribute, value) in
            [(DW_AT_call_file, at.file), (DW_AT_call_line, at.line), (DW_AT_call_column, at.column)]
        {
            self.set(entry, attribute, number(value));
        }
        entry
    }

    fn variable(&mut self, parent: EntryId, argument: Option<u64>, (node, call): Instance) -> EntryId {
        let entry = self.copy(parent, variable_tag(argument), (node, call));
        if call.is_none() {
            let fields = node.fields();
            self.named(entry, node, &fields);
            let is_this = fields.has("DIFlagObjectPointer");
            self.set_some(parent, DW_AT_object_pointer, is_this.then_some(Datum::Entry(entry)));
        }
        entry
    }
}
