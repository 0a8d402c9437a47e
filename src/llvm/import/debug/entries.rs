//! Turns metadata nodes into DWARF entries, in version 2 as llc writes it for NVIDIA's tools.
//!
//! Nodes refer to each other in cycles and long chains. So asking for a node's entry only reserves it, and
//! [`Describer::catch_up`] later fills in all that were asked for.

use std::collections::VecDeque;
use std::iter::successors;

use gimli::constants::*;
use gimli::write::{AttributeValue, LineProgram, LineString, Unit, UnitEntryId};
use gimli::{Encoding, Format, LineEncoding};
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::Homes;
use super::lines::Sources;
use crate::llvm::handles::nodes::{Fields, Node, NodeKind, each};

pub type Entry = UnitEntryId;

/// The flags in a node's text, and the attribute that each becomes.
const FLAGS: [(&str, DwAt, AttributeValue); 11] = [
    ("DIFlagArtificial", DW_AT_artificial, AttributeValue::FlagPresent),
    ("DIFlagPrototyped", DW_AT_prototyped, AttributeValue::FlagPresent),
    ("DIFlagExplicit", DW_AT_explicit, AttributeValue::FlagPresent),
    ("DIFlagNoReturn", DW_AT_noreturn, AttributeValue::FlagPresent),
    ("DIFlagPublic", DW_AT_accessibility, AttributeValue::Data1(DW_ACCESS_public.0)),
    ("DIFlagProtected", DW_AT_accessibility, AttributeValue::Data1(DW_ACCESS_protected.0)),
    ("DIFlagPrivate", DW_AT_accessibility, AttributeValue::Data1(DW_ACCESS_private.0)),
    ("DISPFlagVirtual", DW_AT_virtuality, AttributeValue::Data1(DW_VIRTUALITY_virtual.0)),
    ("DISPFlagPureVirtual", DW_AT_virtuality, AttributeValue::Data1(DW_VIRTUALITY_pure_virtual.0)),
    ("exportSymbols: true", DW_AT_export_symbols, AttributeValue::FlagPresent),
    ("isDefinition: false", DW_AT_declaration, AttributeValue::FlagPresent),
];

/// A function that is both compiled and inlined has two entries: inlined calls refer to the one without code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    node: Node,
    has_code: bool,
}

/// One compile unit.
pub struct Entries {
    pub unit: Unit,
    /// The subprograms of the functions that are compiled.
    pub with_code: FxHashSet<Node>,
    /// The type of array indices, once there is an array.
    pub index_type: Option<Entry>,
    known: FxHashMap<Key, Entry>,
    pending: VecDeque<(Key, Entry)>,
}

pub struct Describer<'a> {
    pub entries: &'a mut Entries,
    pub sources: &'a mut Sources,
}

/// A number in the smallest form that holds it.
pub fn number(number: impl Into<u64>) -> AttributeValue {
    match number.into() {
        number @ ..0x100 => AttributeValue::Data1(number as u8),
        number @ ..0x1_0000 => AttributeValue::Data2(number as u16),
        number @ ..0x1_0000_0000 => AttributeValue::Data4(number as u32),
        number => AttributeValue::Data8(number),
    }
}

/// DWARF's strings end at a NUL.
pub fn string(text: &str) -> AttributeValue {
    AttributeValue::String(text.bytes().take_while(|&byte| byte != 0).collect())
}

/// The number behind a name such as `DW_ATE_float`. LLVM prints the number itself where it knows no name.
pub fn code<T: TryFrom<u16>>(text: &str, name_of: impl Fn(T) -> Option<&'static str>) -> Option<u16> {
    let is_named = |&code: &u16| T::try_from(code).ok().and_then(&name_of) == Some(text);
    text.parse().ok().or_else(|| (0..=u16::MAX).find(is_named))
}

impl Entries {
    pub fn new(address_size: u8) -> Self {
        let encoding = Encoding { format: Format::Dwarf32, version: 2, address_size };
        // ptxas makes the line table, but gimli only points a unit at one if it has rows to write itself.
        let name = || LineString::String(b"-".into());
        let mut lines = LineProgram::new(encoding, LineEncoding::default(), name(), None, name(), None);
        lines.begin_sequence(None);
        lines.end_sequence(0);
        Self {
            unit: Unit::new(encoding, lines),
            with_code: FxHashSet::default(),
            index_type: None,
            known: FxHashMap::default(),
            pending: VecDeque::new(),
        }
    }

    pub fn with<'a>(&'a mut self, sources: &'a mut Sources) -> Describer<'a> {
        Describer { entries: self, sources }
    }
}

impl Describer<'_> {
    /// Describes a compile unit and all that it lists.
    pub fn unit(&mut self, unit: Node, homes: &Homes) {
        let root = self.root();
        self.set_string(root, DW_AT_producer, unit.producer());
        let language = unit.fields().get("language").and_then(|name| code(name, |it| DwLang(it).static_string()));
        self.set_some(root, DW_AT_language, language.map(AttributeValue::Data2));
        if let Some([directory, name]) = unit.file().map(Node::directory_and_name) {
            self.set(root, DW_AT_name, string(&name));
            self.set_some(root, DW_AT_comp_dir, (!directory.is_empty()).then(|| string(&directory)));
        }
        // `.target debug` needs at least one `.file`.
        self.sources.file(unit.file());
        self.globals(unit, homes);
        for node in [unit.enumerations(), unit.retained(), unit.imports()].into_iter().flat_map(each) {
            self.entry(node);
        }
        self.catch_up();
    }

    pub fn root(&self) -> Entry {
        self.entries.unit.root()
    }

    /// `None` for a node of a kind that is not described.
    pub fn entry(&mut self, node: Node) -> Option<Entry> {
        use NodeKind::*;
        let kind = node.kind();
        let key = Key { node, has_code: kind == Subprogram && self.entries.with_code.contains(&node) };
        (kind.is_type() || matches!(kind, Namespace | Import | Subprogram | Global)).then(|| self.reserve(key))
    }

    /// The entry that all inlined copies of a subprogram, or of one of its blocks or variables, have in common.
    pub fn abstract_entry(&mut self, node: Node) -> Entry {
        self.reserve(Key { node, has_code: false })
    }

    fn reserve(&mut self, key: Key) -> Entry {
        let Entries { unit, known, pending, .. } = &mut *self.entries;
        *known.entry(key).or_insert_with(|| {
            let entry = unit.reserve();
            pending.push_back((key, entry));
            entry
        })
    }

    /// An entry takes no attributes until this has run.
    pub fn catch_up(&mut self) {
        while let Some((Key { node, has_code }, entry)) = self.entries.pending.pop_front() {
            let parent = self.parent(node).unwrap_or(self.root());
            let tag = match node.kind() {
                NodeKind::Local => variable_tag(node.fields().number("arg")),
                _ => node.tag(),
            };
            self.entries.unit.add_reserved(entry, parent, tag);
            match node.kind() {
                NodeKind::Subprogram => self.subprogram(entry, node, has_code),
                NodeKind::Global => self.global(entry, node),
                NodeKind::Local | NodeKind::Namespace => self.named(entry, node, &node.fields()),
                NodeKind::Import => {
                    self.name_and_line(entry, node);
                    self.refer(entry, DW_AT_import, node.imported());
                }
                NodeKind::Block => {}
                _ => self.ty(entry, node),
            }
        }
    }

    fn parent(&mut self, node: Node) -> Option<Entry> {
        use NodeKind::*;
        let mut scopes = successors(node.scope(), |scope| scope.scope()).filter(|scope| scope.kind() != BlockInFile);
        match node.kind() {
            Local | Block => scopes.next().map(|scope| self.abstract_entry(scope)),
            Subprogram if node.declaration().is_some() => None,
            _ => self.entry(scopes.find(|scope| scope.kind() != Block)?),
        }
    }

    fn subprogram(&mut self, entry: Entry, node: Node, has_code: bool) {
        let fields = node.fields();
        let is_definition = fields.has("DISPFlagDefinition");
        if is_definition && !has_code {
            self.set(entry, DW_AT_inline, number(DW_INL_inlined.0));
        }
        self.template_parameters(entry, node);
        if let Some(declaration) = node.declaration() {
            let own_name = node.linkage_name().filter(|&name| Some(name) != declaration.linkage_name());
            self.set_string(entry, DW_AT_MIPS_linkage_name, own_name);
            self.declared_at(entry, node);
            return self.refer(entry, DW_AT_specification, Some(declaration));
        }
        self.set_string(entry, DW_AT_MIPS_linkage_name, node.linkage_name());
        self.name_and_line(entry, node);
        self.flags(entry, &fields);
        self.set_flag(entry, DW_AT_declaration, !is_definition);
        self.set_flag(entry, DW_AT_external, !fields.has("DISPFlagLocalToUnit"));
        if let Some(index) = fields.number("virtualIndex").filter(|_| fields.has("Virtual")) {
            let mut slot = gimli::write::Expression::new();
            slot.op_constu(index);
            self.set(entry, DW_AT_vtable_elem_location, AttributeValue::Exprloc(slot));
        }
        self.refer(entry, DW_AT_containing_type, node.containing_type());
        // A definition's parameters are its variables.
        self.signature(entry, node.ty(), !is_definition);
    }

    /// The name, place, type and flags of a variable or a namespace.
    pub fn named(&mut self, entry: Entry, node: Node, fields: &Fields) {
        self.name_and_line(entry, node);
        self.refer(entry, DW_AT_type, node.ty());
        self.flags(entry, fields);
    }

    fn flags(&mut self, entry: Entry, fields: &Fields) {
        for (_, attribute, value) in FLAGS.iter().filter(|row| fields.has(row.0)) {
            self.set(entry, *attribute, value.clone());
        }
    }

    pub fn name_and_line(&mut self, entry: Entry, node: Node) {
        self.set_string(entry, DW_AT_name, node.name());
        self.declared_at(entry, node);
    }

    fn declared_at(&mut self, entry: Entry, node: Node) {
        if let line @ 1.. = node.line() {
            let file = self.sources.file(node.file());
            self.set(entry, DW_AT_decl_file, number(file));
            self.set(entry, DW_AT_decl_line, number(line));
        }
    }

    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        self.entries.unit.add(parent, tag)
    }

    pub fn set(&mut self, entry: Entry, attribute: DwAt, value: AttributeValue) {
        self.entries.unit.get_mut(entry).set(attribute, value);
    }

    pub fn set_some(&mut self, entry: Entry, attribute: DwAt, value: Option<AttributeValue>) {
        value.into_iter().for_each(|value| self.set(entry, attribute, value));
    }

    pub fn set_flag(&mut self, entry: Entry, attribute: DwAt, is_set: bool) {
        self.set_some(entry, attribute, is_set.then_some(AttributeValue::FlagPresent));
    }

    pub fn set_string(&mut self, entry: Entry, attribute: DwAt, text: Option<Node>) {
        self.set_some(entry, attribute, text.map(|text| string(&text.string())));
    }

    pub fn refer(&mut self, entry: Entry, attribute: DwAt, node: Option<Node>) {
        let target = super::types::in_version_2(node).and_then(|node| self.entry(node));
        self.set_some(entry, attribute, target.map(AttributeValue::UnitRef));
    }
}

/// `argument` counts parameters from 1.
pub fn variable_tag(argument: Option<u64>) -> DwTag {
    if argument.is_some() { DW_TAG_formal_parameter } else { DW_TAG_variable }
}
