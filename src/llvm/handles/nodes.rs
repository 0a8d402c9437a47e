//! Safe views of debug metadata and debug records.
//!
//! Strings and references are operands, at places that depend on the kind of node. Most numbers and flags have no
//! getter in the C API, and are read from the node's text, which takes about a microsecond.

use std::borrow::Cow;
use std::iter::successors;
use std::path::Path;

use llvm_sys::LLVMDbgRecordKind;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use smallvec::SmallVec;

use super::{Val, in_place, non_null, optional, text};
use crate::diagnostic::Position;

// What the C API lacks.
unsafe extern "C" {
    #[link_name = "_ZNK4llvm17DbgVariableRecord25getNumVariableLocationOpsEv"]
    fn record_value_count(record: LLVMDbgRecordRef) -> u32;
    #[link_name = "_ZNK4llvm17DbgVariableRecord10getAddressEv"]
    fn record_address(record: LLVMDbgRecordRef) -> LLVMValueRef;
}

/// Any metadata.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub(super) raw: LLVMMetadataRef,
    context: LLVMContextRef,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    /// A string or a value, which has no operands.
    Leaf,
    List,
    File,
    Unit,
    /// A namespace or a module.
    Namespace,
    Import,
    Subprogram,
    Block,
    /// A block that only changes the file.
    BlockInFile,
    Global,
    Local,
    BasicType,
    DerivedType,
    CompositeType,
    FunctionType,
    Enumerator,
    Subrange,
    TemplateParameter,
    Other,
}

use NodeKind::*;

impl NodeKind {
    pub fn is_type(self) -> bool {
        matches!(self, BasicType | DerivedType | CompositeType | FunctionType)
    }
}

/// Methods that give the operand with some meaning, from its place in each kind of node that has one.
macro_rules! operands {
    ($($(#[$doc:meta])* $name:ident { $($kinds:pat => $index:literal),* })*) => {
        impl Node {$(
            $(#[$doc])*
            pub fn $name(self) -> Option<Self> {
                match self.kind() {
                    $($kinds => self.operand($index),)*
                    _ => None,
                }
            }
        )*}
    };
}

operands! {
    scope {
        Import | Global | Local => 0,
        Namespace | Subprogram | Block | BlockInFile | DerivedType | CompositeType => 1
    }
    name {
        Enumerator | TemplateParameter => 0,
        Global | Local => 1,
        Namespace | Import | Subprogram | BasicType | DerivedType | CompositeType => 2
    }
    linkage_name { Subprogram => 3, Global => 5 }
    file {
        Unit | Subprogram | Block | BlockInFile | DerivedType | CompositeType => 0,
        Global | Local => 2,
        Import => 3
    }
    /// The type of a thing, or the one that a type is made from.
    ty { TemplateParameter => 1, Global | Local => 3, Subprogram => 4, DerivedType | CompositeType => 5 }
    /// Members, enumerators or subranges; or a function type's result and then its parameters.
    elements { FunctionType => 5, CompositeType => 6 }
    template_parameters { Global => 7, CompositeType => 8, Subprogram => 9 }
    /// The constant of a static member, a variant or a template parameter, or the class of a pointer to member.
    extra { TemplateParameter => 2, DerivedType => 6 }
    /// The class that holds the pointer to the virtual table.
    containing_type { CompositeType => 7, Subprogram => 8 }
    discriminator { CompositeType => 10 }
    declaration { Subprogram | Global => 6 }
    unit { Subprogram => 5 }
    retained { Unit => 5, Subprogram => 7 }
    producer { Unit => 1 }
    enumerations { Unit => 4 }
    /// Pairs of a variable and an expression.
    globals { Unit => 6 }
    imports { Unit => 7 }
    imported { Import => 1 }
    count { Subrange => 0 }
    lower_bound { Subrange => 1 }
    upper_bound { Subrange => 2 }
}

impl Node {
    pub(super) fn new(raw: LLVMMetadataRef, context: LLVMContextRef) -> Option<Self> {
        Some(Self { raw: non_null(raw)?, context })
    }

    /// The node that a value wraps.
    pub fn of(value: Val) -> Self {
        Self { raw: unsafe { LLVMValueAsMetadata(value.0) }, context: value.context() }
    }

    pub(super) fn wrapped(self) -> Val {
        Val(unsafe { LLVMMetadataAsValue(self.context, self.raw) })
    }

    pub fn kind(self) -> NodeKind {
        use LLVMMetadataKind::*;
        match unsafe { LLVMGetMetadataKind(self.raw) } {
            LLVMMDStringMetadataKind | LLVMConstantAsMetadataMetadataKind | LLVMLocalAsMetadataMetadataKind => Leaf,
            LLVMDIArgListMetadataKind | LLVMDistinctMDOperandPlaceholderMetadataKind => Leaf,
            LLVMMDTupleMetadataKind | LLVMDIGlobalVariableExpressionMetadataKind => List,
            LLVMDIFileMetadataKind => File,
            LLVMDICompileUnitMetadataKind => Unit,
            LLVMDINamespaceMetadataKind | LLVMDIModuleMetadataKind => Namespace,
            LLVMDIImportedEntityMetadataKind => Import,
            LLVMDISubprogramMetadataKind => Subprogram,
            LLVMDILexicalBlockMetadataKind => Block,
            LLVMDILexicalBlockFileMetadataKind => BlockInFile,
            LLVMDIGlobalVariableMetadataKind => Global,
            LLVMDILocalVariableMetadataKind => Local,
            LLVMDIBasicTypeMetadataKind => BasicType,
            LLVMDIDerivedTypeMetadataKind => DerivedType,
            LLVMDICompositeTypeMetadataKind => CompositeType,
            LLVMDISubroutineTypeMetadataKind => FunctionType,
            LLVMDIEnumeratorMetadataKind => Enumerator,
            LLVMDISubrangeMetadataKind => Subrange,
            LLVMDITemplateTypeParameterMetadataKind | LLVMDITemplateValueParameterMetadataKind => TemplateParameter,
            _ => Other,
        }
    }

    pub fn as_location(self) -> Option<Location> {
        match unsafe { LLVMGetMetadataKind(self.raw) } {
            LLVMMetadataKind::LLVMDILocationMetadataKind => Some(Location(self)),
            _ => None,
        }
    }

    fn operand(self, index: u32) -> Option<Self> {
        Self::new(*self.operands().get(index as usize)?, self.context)
    }

    /// Some may be null.
    pub(super) fn operands<'a>(self) -> &'a [LLVMMetadataRef] {
        if self.kind() == Leaf { &[] } else { unsafe { in_place::operands(self.raw) } }
    }

    /// Of a unit or a subprogram.
    pub fn set_retained(self, nodes: &[Self]) {
        self.set_list(if self.kind() == Unit { 5 } else { 7 }, nodes);
    }

    /// Of a unit.
    pub fn set_globals(self, nodes: &[Self]) {
        self.set_list(6, nodes);
    }

    fn set_list(self, index: u32, nodes: &[Self]) {
        let mut items: Vec<_> = nodes.iter().map(|node| node.raw).collect();
        unsafe {
            let list = LLVMMDNodeInContext2(self.context, items.as_mut_ptr(), items.len());
            LLVMReplaceMDNodeOperandWith(self.wrapped().0, index, list);
        }
    }

    /// This scope and those around it. The walk also ends in a cycle, some of which LLVM's verifier lets through.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        Outwards { next: Some(self), steps: 0, mark: self }
    }

    /// The operands of a list.
    pub fn items(self) -> Vec<Option<Self>> {
        if self.kind() != List {
            return Vec::new();
        }
        self.operands().iter().map(|&operand| Self::new(operand, self.context)).collect()
    }

    /// One operand of a list.
    pub fn item(self, index: u32) -> Option<Self> {
        if self.kind() == List { self.operand(index) } else { None }
    }

    /// The value of an integer constant of at most 64 bits, zero-extended.
    pub fn integer(self) -> Option<u64> {
        self.constant()?.as_int()
    }

    /// Empty unless it is a string.
    pub fn string<'a>(self) -> Cow<'a, str> {
        self.wrapped().metadata_string()
    }

    pub fn constant(self) -> Option<Val> {
        let kind = unsafe { LLVMGetMetadataKind(self.raw) };
        let is_constant = matches!(kind, LLVMMetadataKind::LLVMConstantAsMetadataMetadataKind);
        if is_constant { Some(self.wrapped().operand(0)) } else { None }
    }

    /// `DW_TAG_null` for a node that stands for no entry.
    pub fn tag(self) -> gimli::DwTag {
        if matches!(self.kind(), Leaf | List | Other) {
            return gimli::DW_TAG_null;
        }
        gimli::DwTag(unsafe { LLVMGetDINodeTag(self.raw) })
    }

    /// Both parts are empty unless it is a file.
    pub fn file_name<'a>(self) -> FileName<'a> {
        if self.kind() != File {
            return FileName::default();
        }
        let directory = text(|length| unsafe { LLVMDIFileGetDirectory(self.raw, length) });
        let name = text(|length| unsafe { LLVMDIFileGetFilename(self.raw, length) });
        FileName { directory, name }
    }

    /// 0 for a node that has none.
    pub fn line(self) -> u32 {
        match self.kind() {
            Subprogram => unsafe { LLVMDISubprogramGetLine(self.raw) },
            Global | Local => unsafe { LLVMDIVariableGetLine(self.raw) },
            kind if kind.is_type() => unsafe { LLVMDITypeGetLine(self.raw) },
            Import => unsafe { in_place::line_of_import(self.raw) },
            _ => 0,
        }
    }

    /// A type's size and a member's offset are in bits.
    pub fn size(self) -> u64 {
        if self.kind().is_type() { unsafe { LLVMDITypeGetSizeInBits(self.raw) } } else { 0 }
    }

    pub fn offset(self) -> u64 {
        if self.kind().is_type() { unsafe { LLVMDITypeGetOffsetInBits(self.raw) } } else { 0 }
    }

    pub fn type_flags(self) -> LLVMDIFlags {
        if self.kind().is_type() { unsafe { LLVMDITypeGetFlags(self.raw) } } else { 0 }
    }

    pub fn fields(self) -> Fields {
        let text = self.wrapped().to_text();
        let inside = text.split_once('(').map_or("", |(_, inside)| inside.trim_end_matches(')'));
        // A quote within a string is escaped, so every other stretch between quotes is outside of one.
        Fields(inside.split('"').step_by(2).collect())
    }
}

/// What a `DIFile` says.
#[derive(Default)]
pub struct FileName<'a> {
    pub directory: Cow<'a, str>,
    pub name: Cow<'a, str>,
}

/// A walk from a scope to those around it. It finds a cycle by Brent's method: a walk in one soon returns to where it
/// was when its number of steps was last a power of two.
struct Outwards {
    next: Option<Node>,
    steps: u32,
    mark: Node,
}

impl Iterator for Outwards {
    type Item = Node;

    fn next(&mut self) -> Option<Node> {
        let scope = self.next?;
        self.steps += 1;
        if self.steps.is_power_of_two() {
            self.mark = scope;
        }
        self.next = scope.scope().filter(|&outer| outer != self.mark);
        Some(scope)
    }
}

/// The text between a node's parentheses, without its strings.
pub struct Fields(String);

impl Fields {
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.split(',').map(str::trim_start).filter(|field| !field.is_empty())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all().find_map(|field| field.strip_prefix(key)?.strip_prefix(": "))
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.get(key)?.parse().ok()
    }

    /// Whether it has a flag such as `DIFlagArtificial`, or a field such as `isLocal: true`.
    pub fn has(&self, text: &str) -> bool {
        self.0.contains(text)
    }
}

/// A `DILocation`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location(Node);

impl Location {
    pub fn node(self) -> Node {
        self.0
    }

    pub fn line_and_column(self) -> (u32, u32) {
        unsafe { (LLVMDILocationGetLine(self.0.raw), LLVMDILocationGetColumn(self.0.raw)) }
    }

    pub fn scope(self) -> Node {
        Node { raw: unsafe { LLVMDILocationGetScope(self.0.raw) }, ..self.0 }
    }

    /// `None` for code that belongs to no line.
    pub fn position(self) -> Option<Position> {
        let (line, column) = self.line_and_column();
        if line == 0 { None } else { Some(Position { file: path(self.scope().file()), line, column }) }
    }

    pub fn inlined_at(self) -> Option<Self> {
        Node::new(unsafe { LLVMDILocationGetInlinedAt(self.0.raw) }, self.0.context).map(Self)
    }
}

/// A `#dbg_declare`, `#dbg_value` or `#dbg_assign`.
#[derive(Clone, Copy)]
pub struct Record {
    raw: LLVMDbgRecordRef,
    pub variable: Node,
    pub expression: Node,
    pub location: Location,
}

impl Record {
    /// `None` for a `#dbg_label`.
    fn new(raw: LLVMDbgRecordRef, context: LLVMContextRef) -> Option<Self> {
        if matches!(unsafe { LLVMDbgRecordGetKind(raw) }, LLVMDbgRecordKind::LLVMDbgRecordLabel) {
            return None;
        }
        let variable = Node::new(unsafe { LLVMDbgVariableRecordGetVariable(raw) }, context)?;
        let expression = Node::new(unsafe { LLVMDbgVariableRecordGetExpression(raw) }, context)?;
        let location = Node::new(unsafe { LLVMDbgRecordGetDebugLoc(raw) }, context)?;
        Some(Self { raw, variable, expression, location: Location(location) })
    }

    fn kind(self) -> LLVMDbgRecordKind {
        unsafe { LLVMDbgRecordGetKind(self.raw) }
    }

    pub fn is_declaration(self) -> bool {
        matches!(self.kind(), LLVMDbgRecordKind::LLVMDbgRecordDeclare)
    }

    pub fn value(self, index: u32) -> Option<Val> {
        if index >= unsafe { record_value_count(self.raw) } {
            return None;
        }
        optional(unsafe { LLVMDbgVariableRecordGetValue(self.raw, index) })
    }

    /// Where a `#dbg_assign` stores.
    pub fn destination(self) -> Option<Val> {
        if !matches!(self.kind(), LLVMDbgRecordKind::LLVMDbgRecordAssign) {
            return None;
        }
        optional(unsafe { record_address(self.raw) })
    }
}

impl Val {
    /// Of a function.
    pub fn subprogram(self) -> Option<Node> {
        Node::new(unsafe { LLVMGetSubprogram(self.0) }, self.context())
    }

    /// Of an instruction.
    pub fn location(self) -> Option<Location> {
        Node::new(unsafe { LLVMInstructionGetDebugLoc(self.0) }, self.context()).map(Location)
    }

    /// Where an instruction came from, for a message.
    pub fn position(self) -> Option<Position> {
        self.location()?.position()
    }

    /// The records about variables that come just before an instruction.
    pub fn records(self) -> impl Iterator<Item = Record> {
        let first = non_null(unsafe { LLVMGetFirstDbgRecord(self.0) });
        let all = successors(first, |&raw| non_null(unsafe { LLVMGetNextDbgRecord(raw) }));
        all.filter_map(move |raw| Record::new(raw, self.context()))
    }

    /// The nodes that are attached to a global under one kind.
    pub fn attachments(self, kind: u32) -> Vec<Node> {
        let attached = self.attached_to_global().into_iter();
        attached.filter(|&(its_kind, _)| its_kind == kind).map(|(_, node)| node).collect()
    }

    pub(super) fn attached_to_global(self) -> Attached {
        self.copy_attached(LLVMGlobalCopyAllMetadata)
    }

    /// Of an instruction: all but its location.
    pub fn attached(self) -> Attached {
        if unsafe { in_place::has_attachments(self.0) } {
            self.copy_attached(LLVMInstructionGetAllMetadataOtherThanDebugLoc)
        } else {
            Attached::new()
        }
    }

    fn copy_attached(
        self,
        copy: unsafe extern "C" fn(LLVMValueRef, *mut usize) -> *mut LLVMValueMetadataEntry,
    ) -> Attached {
        let mut attached = Attached::new();
        let mut count = 0;
        let context = self.context();
        unsafe {
            let entries = copy(self.0, &mut count);
            for index in 0..count as u32 {
                if let Some(node) = Node::new(LLVMValueMetadataEntriesGetMetadata(entries, index), context) {
                    attached.push((LLVMValueMetadataEntriesGetKind(entries, index), node));
                }
            }
            LLVMDisposeValueMetadataEntries(entries);
        }
        attached
    }
}

/// The nodes that are attached to a value, each after the number of its kind.
pub type Attached = SmallVec<[(u32, Node); 8]>;

/// The nodes of a list that may be absent.
pub fn each(list: Option<Node>) -> impl Iterator<Item = Node> {
    list.into_iter().flat_map(Node::items).flatten()
}

/// The name of a file, joined to its directory.
pub fn path(file: Option<Node>) -> String {
    let FileName { directory, name } = file.map(Node::file_name).unwrap_or_default();
    if name.is_empty() {
        return "<unknown>".into();
    }
    Path::new(&*directory).join(&*name).to_string_lossy().into()
}
