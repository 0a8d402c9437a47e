//! The entries of types and their members.

use std::iter::successors;

use gimli::constants::*;
use llvm_sys::LLVMValueKind::{LLVMConstantFPValueKind, LLVMConstantIntValueKind};
use llvm_sys::debuginfo::*;
use llvm_sys::{LLVMTypeKind, LLVMTypeKind::*};

use super::entries::{Describer, ROOT, code, number};
use crate::ir::{Bytes, Datum, EntryId, sign_extend};
use crate::llvm::handles::nodes::{Node, NodeKind, each};

/// More typedefs and qualifiers in a row than this are taken for a cycle.
const LONGEST_CHAIN: usize = 1000;

/// A type, and those that it is made from.
fn chain(ty: Option<Node>) -> impl Iterator<Item = Node> {
    successors(ty, |ty| ty.ty()).take(LONGEST_CHAIN)
}

/// A type without the qualifiers that came after DWARF 2.
pub fn in_version_2(ty: Option<Node>) -> Option<Node> {
    chain(ty).find(|ty| ![DW_TAG_restrict_type, DW_TAG_atomic_type, DW_TAG_immutable_type].contains(&ty.tag()))
}

fn is_pointer(ty: Node) -> bool {
    [DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type, DW_TAG_ptr_to_member_type]
        .contains(&ty.tag())
}

/// The size of a type in bits, if it is stated.
pub fn size_of(ty: Option<Node>) -> Option<u64> {
    let sized = chain(ty).find(|&ty| ty.size() != 0 || is_pointer(ty) || ty.tag() == DW_TAG_array_type)?;
    Some(sized.size()).filter(|&size| size != 0)
}

/// Whether the constants of a type are signed. Those of an enumeration that names no type are.
pub fn is_signed(ty: Option<Node>) -> bool {
    chain(ty).find(|&ty| is_pointer(ty) || ty.ty().is_none()).is_some_and(|ty| match ty.kind() {
        NodeKind::BasicType => ty.fields().has("DW_ATE_signed"),
        _ => ty.tag() == DW_TAG_enumeration_type,
    })
}

fn float_bits(kind: LLVMTypeKind) -> Option<u32> {
    let widths = [(LLVMHalfTypeKind, 16), (LLVMBFloatTypeKind, 16), (LLVMFloatTypeKind, 32), (LLVMDoubleTypeKind, 64)];
    widths.into_iter().find_map(|(known, bits)| (known == kind).then_some(bits))
}

fn block(bytes: impl IntoIterator<Item = u8>) -> Datum {
    Datum::Block(Bytes { bytes: bytes.into_iter().collect(), ..Bytes::default() })
}

/// A number of the given type.
fn constant(node: Option<Node>, ty: Option<Node>) -> Option<Datum> {
    let value = node?.constant()?;
    let bits = match value.kind() {
        LLVMConstantIntValueKind if value.ty().is_int() => value.ty().int_bits(),
        LLVMConstantFPValueKind => float_bits(value.ty().kind())?,
        _ => return None,
    };
    Some(match value.as_int() {
        Some(int) if is_signed(ty) => Datum::Signed(sign_extend(int, bits as u16)),
        Some(int) => Datum::Unsigned(int),
        None => {
            let bytes = value.limbs(bits).into_iter().flat_map(u64::to_le_bytes);
            block(bytes.take(bits.div_ceil(8) as usize))
        }
    })
}

fn bound(node: Option<Node>) -> Option<i64> {
    let value = node?.constant()?;
    value.as_int().map(|int| sign_extend(int, value.ty().int_bits() as u16))
}

fn is_static(member: Node) -> bool {
    member.type_flags() & LLVMDIFlagStaticMember != 0
}

impl Describer<'_> {
    pub fn ty(&mut self, entry: EntryId, node: Node) {
        if node.kind() == NodeKind::FunctionType {
            return self.signature(entry, Some(node), true);
        }
        self.type_basics(entry, node);
        let is_declaration = node.type_flags() & LLVMDIFlagFwdDecl != 0 || is_static(node);
        self.set_flag(entry, DW_AT_declaration, is_declaration);
        let sized = [DW_TAG_base_type, DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type];
        if !is_declaration && (sized.contains(&node.tag()) || node.tag() == DW_TAG_enumeration_type) {
            self.set(entry, DW_AT_byte_size, number(node.size().div_ceil(8)));
        }
        match node.kind() {
            NodeKind::BasicType => {
                let encoding = node.fields().get("encoding").and_then(|it| code(it, |it| DwAte(it).static_string()));
                self.set_some(entry, DW_AT_encoding, encoding.map(number));
            }
            NodeKind::CompositeType => self.composite(entry, node),
            _ if node.tag() == DW_TAG_ptr_to_member_type => self.refer(entry, DW_AT_containing_type, node.extra()),
            _ if is_pointer(node) => {
                self.set_some(entry, DW_AT_address_class, node.fields().number("dwarfAddressSpace").map(number));
            }
            _ if is_static(node) => {
                self.set_flag(entry, DW_AT_external, true);
                self.set_some(entry, DW_AT_const_value, constant(node.extra(), node.ty()));
            }
            _ => {}
        }
    }

    fn type_basics(&mut self, entry: EntryId, node: Node) {
        self.name_and_line(entry, node);
        self.refer(entry, DW_AT_type, node.ty());
        let flags = node.type_flags();
        self.set_flag(entry, DW_AT_artificial, flags & LLVMDIFlagArtificial != 0);
        self.set_flag(entry, DW_AT_GNU_vector, flags & LLVMDIFlagVector != 0);
        self.set_flag(entry, DW_AT_enum_class, flags & LLVMDIFlagEnumClass != 0);
        let access = [None, Some(DW_ACCESS_private), Some(DW_ACCESS_protected), Some(DW_ACCESS_public)];
        self.set_some(entry, DW_AT_accessibility, access[(flags & LLVMDIFlagPublic) as usize].map(|it| number(it.0)));
        let conventions = [
            (LLVMDIFlagTypePassByValue, DW_CC_pass_by_value),
            (LLVMDIFlagTypePassByReference, DW_CC_pass_by_reference),
        ];
        let convention = conventions.into_iter().find(|(flag, _)| flags & flag != 0);
        self.set_some(entry, DW_AT_calling_convention, convention.map(|(_, it)| number(it.0)));
    }

    fn composite(&mut self, entry: EntryId, node: Node) {
        self.refer(entry, DW_AT_containing_type, node.containing_type());
        self.template_parameters(entry, node);
        for element in each(node.elements()) {
            match element.tag() {
                gimli::DW_TAG_enumerator => self.enumerator(entry, element),
                gimli::DW_TAG_subrange_type => self.subrange(entry, element),
                gimli::DW_TAG_variant_part => self.variants(entry, element),
                gimli::DW_TAG_member | gimli::DW_TAG_inheritance if !is_static(element) => {
                    _ = self.member(entry, element)
                }
                gimli::DW_TAG_friend => {}
                _ => _ = self.entry(element),
            }
        }
    }

    fn member(&mut self, parent: EntryId, node: Node) -> EntryId {
        let entry = self.add(parent, node.tag());
        self.type_basics(entry, node);
        let (mut place, flags) = (Bytes::default(), node.type_flags());
        if flags & LLVMDIFlagVirtual != 0 {
            // The offset of a virtual base is in the virtual table, this many bytes before its address point.
            place.op(DW_OP_dup).op(DW_OP_deref).op(DW_OP_constu).unsigned(node.offset());
            place.op(DW_OP_minus).op(DW_OP_deref).op(DW_OP_plus);
            self.set(entry, DW_AT_virtuality, number(DW_VIRTUALITY_virtual.0));
        } else if let Some(word) = size_of(node.ty()).filter(|_| flags & LLVMDIFlagBitField != 0) {
            // DWARF 2 counts from the top of an aligned word of the field's type. A packed field may reach past that.
            let within = node.offset() % word;
            let from_top = word.wrapping_sub(within).wrapping_sub(node.size()) as i64;
            self.set(entry, DW_AT_byte_size, number(word / 8));
            self.set(entry, DW_AT_bit_size, number(node.size()));
            self.set(entry, DW_AT_bit_offset, u64::try_from(from_top).map_or(Datum::Signed(from_top), number));
            place.op(DW_OP_plus_uconst).unsigned((node.offset() - within) / 8);
        } else {
            place.op(DW_OP_plus_uconst).unsigned(node.offset() / 8);
        }
        self.set(entry, DW_AT_data_member_location, Datum::Block(place));
        entry
    }

    /// The alternatives of a Rust enum.
    fn variants(&mut self, parent: EntryId, node: Node) {
        let part = self.add(parent, DW_TAG_variant_part);
        let tag = node.discriminator().map(|tag| self.member(part, tag));
        self.set_some(part, DW_AT_discr, tag.map(Datum::Entry));
        for member in each(node.elements()).filter(|member| member.tag() == DW_TAG_member) {
            let variant = self.add(part, DW_TAG_variant);
            let value = constant(member.extra(), node.discriminator());
            let value = if let Some(Datum::Unsigned(value)) = value { Some(number(value)) } else { value };
            self.set_some(variant, DW_AT_discr_value, value);
            self.member(variant, member);
        }
    }

    fn enumerator(&mut self, parent: EntryId, node: Node) {
        let (entry, fields) = (self.add(parent, DW_TAG_enumerator), node.fields());
        self.set_string(entry, DW_AT_name, node.name());
        let text = fields.get("value").unwrap_or_default();
        let wide = text.parse().or(text.parse().map(u128::cast_signed)).ok();
        let value = match (text.parse(), text.parse()) {
            (Ok(unsigned), _) if fields.has("isUnsigned: true") => Some(Datum::Unsigned(unsigned)),
            (_, Ok(signed)) => Some(Datum::Signed(signed)),
            _ => wide.map(|wide: i128| block(wide.to_le_bytes())),
        };
        self.set_some(entry, DW_AT_const_value, value);
    }

    fn subrange(&mut self, parent: EntryId, node: Node) {
        let index_type = self.entries.index_type.unwrap_or_else(|| {
            let entry = self.add(ROOT, DW_TAG_base_type);
            self.set(entry, DW_AT_name, Datum::String("__ARRAY_SIZE_TYPE__".into()));
            self.set(entry, DW_AT_byte_size, number(8u8));
            self.set(entry, DW_AT_encoding, number(DW_ATE_unsigned.0));
            entry
        });
        self.entries.index_type = Some(index_type);
        let entry = self.add(parent, DW_TAG_subrange_type);
        self.set(entry, DW_AT_type, Datum::Entry(index_type));
        // A count of -1 is an unknown one.
        self.set_some(entry, DW_AT_count, bound(node.count()).and_then(|count| u64::try_from(count).ok()).map(number));
        self.set_some(entry, DW_AT_lower_bound, bound(node.lower_bound()).map(Datum::Signed));
        self.set_some(entry, DW_AT_upper_bound, bound(node.upper_bound()).map(Datum::Signed));
    }

    /// The result of a function type and, if asked for, its parameters.
    pub fn signature(&mut self, entry: EntryId, ty: Option<Node>, with_parameters: bool) {
        let types = ty.and_then(Node::elements).map(Node::items).unwrap_or_default();
        self.refer(entry, DW_AT_type, types.first().copied().flatten());
        for &ty in types.iter().skip(1).filter(|_| with_parameters) {
            let parameter = self.add(entry, ty.map_or(DW_TAG_unspecified_parameters, |_| DW_TAG_formal_parameter));
            self.refer(parameter, DW_AT_type, ty);
            self.set_flag(
                parameter,
                DW_AT_artificial,
                ty.is_some_and(|ty| ty.type_flags() & LLVMDIFlagArtificial != 0),
            );
        }
    }

    pub fn template_parameters(&mut self, parent: EntryId, node: Node) {
        for parameter in each(node.template_parameters()) {
            let entry = self.template_parameter(parent, parameter);
            // A pack holds a list of further parameters.
            each(parameter.extra()).for_each(|packed| _ = entry.and_then(|it| self.template_parameter(it, packed)));
        }
    }

    fn template_parameter(&mut self, parent: EntryId, node: Node) -> Option<EntryId> {
        let entry = (node.kind() == NodeKind::TemplateParameter).then(|| self.add(parent, node.tag()))?;
        self.set_string(entry, DW_AT_name, node.name());
        self.refer(entry, DW_AT_type, node.ty());
        self.set_some(entry, DW_AT_const_value, constant(node.extra(), node.ty()));
        Some(entry)
    }
}
