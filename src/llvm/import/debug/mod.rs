//! Reads debug metadata: the source line of each instruction and, where a unit has full debug information, its DWARF
//! entries and the values of its variables.

mod bindings;
mod entries;
mod expression;
mod globals;
mod lines;
mod listing;
mod scopes;
mod types;

use std::iter::successors;

use rustc_hash::FxHashMap;

pub use self::bindings::drop_unavailable_operands;
use self::entries::Entries;
use self::expression::Expressions;
use self::lines::Sources;
use self::listing::Listing;
pub use self::scopes::Locals;
use super::Importer;
use crate::ir::{FunctionDebug, Module, ModuleDebug};
use crate::llvm::handles::Val;
use crate::llvm::handles::nodes::{Node, NodeKind};
use crate::options::DebugInfo;

#[derive(Default)]
pub struct DebugReader {
    /// The units that have debug information to keep, each with its number in `entries` if that is full.
    units: FxHashMap<Node, Option<usize>>,
    entries: Vec<Entries>,
    sources: Sources,
    expressions: Expressions,
    listing: Option<Listing>,
}

impl Importer<'_> {
    /// Reads what belongs to no function.
    pub(super) fn declare_debug_info(&mut self, module: &Module) {
        self.debug.listing = self.options.verbose_asm.then(|| Listing::new(self.unit));
        let mut full = Vec::new();
        for unit in self.unit.named_metadata(c"llvm.dbg.cu").into_iter().map(Node::of) {
            let level = match unit.fields().get("emissionKind") {
                Some("FullDebug") => DebugInfo::Full,
                Some("LineTablesOnly" | "DebugDirectivesOnly") => DebugInfo::Lines,
                _ => DebugInfo::None,
            };
            let level = level.min(self.options.debug_info);
            if level != DebugInfo::None && !self.debug.units.contains_key(&unit) {
                self.debug.units.insert(unit, (level == DebugInfo::Full).then_some(full.len()));
                full.extend((level == DebugInfo::Full).then_some(unit));
            }
        }
        if full.is_empty() {
            return;
        }
        self.debug.entries = full.iter().map(|_| Entries::new()).collect();
        for subprogram in self.bodies.iter().filter_map(|(_, function)| function.subprogram()) {
            if let Some(&Some(number)) = subprogram.unit().and_then(|unit| self.debug.units.get(&unit)) {
                self.debug.entries[number].with_code.insert(subprogram);
            }
        }
        let homes = self.homes_of_globals(module);
        for (entries, unit) in self.debug.entries.iter_mut().zip(full) {
            entries.with(&mut self.debug.sources).unit(unit, &homes);
        }
    }

    /// To be called once, after the last body.
    pub fn finish_debug_info(&mut self) -> ModuleDebug {
        let DebugReader { entries, sources, .. } = std::mem::take(&mut self.debug);
        let units = entries.into_iter().map(|entries| entries.tree).collect();
        ModuleDebug { files: sources.files.all, inlined_names: sources.names.all, units }
    }
}

impl DebugReader {
    /// Reads what a function says of its source. `origins` are the function and then its instructions.
    pub fn function(&mut self, origins: &[Val]) -> (Option<Box<FunctionDebug>>, Option<Locals>) {
        let unit = |subprogram: Node| Some((subprogram, *self.units.get(&subprogram.unit()?)?));
        // The device copy of a called kernel has no subprogram, but its instructions have the kernel's lines.
        let of_original = || {
            let location = origins[1..].iter().take_while(|_| !self.units.is_empty()).find_map(|it| it.location())?;
            let outermost = successors(Some(location), |location| location.inlined_at()).last()?;
            let subprogram = outermost.scope().outwards().find(|scope| scope.kind() == NodeKind::Subprogram)?;
            unit(subprogram).map(|_| (subprogram, None))
        };
        let described = origins[0].subprogram().map_or_else(of_original, unit);
        if described.is_none() && self.listing.is_none() {
            return (None, None);
        }
        let mut debug = Box::<FunctionDebug>::default();
        debug.listing = self.listing.as_ref().map(|listing| listing.of(origins)).unwrap_or_default();
        let Some((subprogram, unit)) = described else { return (Some(debug), None) };
        debug.unit = unit;
        let mut scopes = unit.map(|_| scopes::Scopes::new(subprogram));
        self.sources.read_lines(subprogram, origins, scopes.as_mut(), &mut debug);
        let locals = scopes.zip(unit).map(|(scopes, unit)| {
            scopes.describe(origins, &mut self.entries[unit].with(&mut self.sources), &mut debug)
        });
        (Some(debug), locals)
    }
}
