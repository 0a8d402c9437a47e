//! Carries `!nvvm.annotations` from a module to `annotations`, and the upgrade back.

use std::ffi::CStr;

use inkwell::module::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use super::handles::{Contents, KERNEL_CONVENTION, Metadata, Place, Value};
use crate::annotations::{self, Entry, Function, GRID_CONSTANT, LIMIT_ATTRIBUTES, Operand, Plan, Properties, Subject};
use crate::diagnostic::Diagnostic;
use crate::source::Source;

const ANNOTATIONS: &CStr = c"nvvm.annotations";

/// The entries of a module as they were, and what was made of them.
#[derive(Default)]
pub struct Upgraded {
    pub entries: Vec<Entry>,
    pub plan: Plan,
}

impl Session {
    /// Replaces the module's legacy annotations with their modern forms, or reports every bad one.
    pub fn upgrade_annotations(&self, module: &Module, source: &Source) -> Result<Upgraded, Vec<Diagnostic>> {
        let contents = Contents::of(module);
        let nodes = contents.named_metadata(ANNOTATIONS);
        if nodes.is_empty() {
            return Ok(Upgraded::default());
        }
        let operands: Vec<_> = nodes.iter().map(|node| node.as_node().unwrap_or_default()).collect();
        let (globals, entries) = self.read_entries(&operands);
        let subjects: Vec<_> = globals.iter().map(|&global| subject(global)).collect();

        let (plan, diagnostics) = annotations::plan(&subjects, &entries);
        let mut reported = FxHashSet::default();
        let distinct = diagnostics.into_iter().filter(|diagnostic| reported.insert(diagnostic.to_string()));
        let diagnostics: Vec<_> = distinct.map(|diagnostic| source.blame(diagnostic)).collect();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(diagnostics);
        }
        diagnostics.into_iter().for_each(|warning| self.warn(warning));

        globals.iter().zip(&plan.additions).for_each(|(&function, additions)| add(function, additions));
        let mut seen = FxHashSet::default();
        let remains = (0..nodes.len()).filter(|&entry| seen.insert(nodes[entry]) && !plan.kept_pairs[entry].is_empty());
        contents.replace_named_metadata(
            ANNOTATIONS,
            remains.map(|entry| with_pairs(&operands[entry], &plan.kept_pairs[entry])),
        );
        Ok(Upgraded { entries, plan })
    }

    /// The globals that the nodes describe, and the nodes as entries that index them.
    fn read_entries(&self, nodes: &[Vec<Metadata>]) -> (Vec<Value>, Vec<Entry>) {
        let mut globals = Vec::new();
        let mut indices = FxHashMap::default();
        let read = |node: &Vec<Metadata>| match node.first().and_then(|first| first.as_constant()) {
            Some(global) if global.is_global() => {
                let subject = *indices.entry(global).or_insert_with(|| {
                    globals.push(global);
                    globals.len() - 1
                });
                Entry { subject: Some(subject), operands: node[1..].iter().map(|&item| operand(item, true)).collect() }
            }
            Some(cast) if cast.operands().iter().any(|operand| operand.is_global()) => {
                let warning = Diagnostic::warning("ignoring annotations on an expression").excerpt(cast.to_string());
                self.warn(warning.remedy("name the function or variable itself"));
                Entry::default()
            }
            // What is left of an entry whose global was deleted.
            _ => Entry::default(),
        };
        let entries = nodes.iter().map(read).collect();
        (globals, entries)
    }
}

/// Only the outermost node is opened: nodes may form cycles.
fn operand(metadata: Metadata, is_outermost: bool) -> Operand {
    if let Some(constant) = metadata.as_constant() {
        let other = || {
            Operand::Other(if constant.is_global() {
                format!("`@{}`", constant.name())
            } else {
                format!("`{constant}`")
            })
        };
        constant.as_integer().map_or_else(other, |(unsigned, signed)| Operand::Integer { unsigned, signed })
    } else if let Some(text) = metadata.as_string() {
        Operand::String(text)
    } else if let Some(items) = metadata.as_node() {
        Operand::Node(items.into_iter().filter(|_| is_outermost).map(|item| operand(item, false)).collect())
    } else {
        Operand::Other("null".into())
    }
}

fn subject(global: Value) -> Subject {
    let function = global.is_function().then(|| {
        let parameter_count = global.parameters().len() as u32;
        let limit = |key| Some((key, global.string_attribute(Place::FUNCTION, key)?));
        let alignment = |position| Some((position, global.attribute(Place(position), "alignstack")?));
        let is_grid_constant = |&position: &u32| global.string_attribute(Place(position), GRID_CONSTANT).is_some();
        let properties = Properties {
            is_kernel: global.is_kernel(),
            limits: LIMIT_ATTRIBUTES.into_iter().filter_map(limit).collect(),
            alignments: (0..=parameter_count).filter_map(alignment).collect(),
            grid_constants: (1..=parameter_count).filter(is_grid_constant).collect(),
        };
        Function { parameter_count, properties }
    });
    Subject { name: global.name().into_owned(), function }
}

fn add(function: Value, additions: &Properties) {
    if additions.is_kernel {
        function.set_convention(KERNEL_CONVENTION);
    }
    for (key, value) in &additions.limits {
        function.set_string_attribute(Place::FUNCTION, key, value);
    }
    for (&position, &alignment) in &additions.alignments {
        function.set_attribute(Place(position), "alignstack", alignment);
    }
    for &position in &additions.grid_constants {
        function.set_string_attribute(Place(position), GRID_CONSTANT, "");
    }
}

/// The operands of an entry that has only the given pairs.
fn with_pairs(operands: &[Metadata], pairs: &[usize]) -> Vec<Metadata> {
    let pairs = pairs.iter().flat_map(|pair| [operands[1 + 2 * pair], operands[2 + 2 * pair]]);
    [operands[0]].into_iter().chain(pairs).collect()
}
