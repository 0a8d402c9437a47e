//! Module-level variables and their initialisers.

use std::fmt::{Display, Write, from_fn};

use super::Modifier;
use super::declarations::{Printer, linkage_prefix, opaque_type};
use super::order::Declaration;
use super::print::{push_bytes, push_number};
use crate::diagnostic::Diagnostic;
use crate::ir::{Format, Initializer, Kind, Linkage, Opaque, Relocation, Variable};
use crate::target::{Needs, Space};

/// The numbers that a variable is declared to consist of.
#[derive(Clone, Copy)]
struct Elements {
    ty: Modifier,
    /// Of one, in bytes.
    size: u64,
    is_array: bool,
}

impl Elements {
    /// Of a variable that holds no address.
    fn of_numbers(variable: &Variable) -> Self {
        let Some(kind) = variable.scalar else { return Self { ty: Modifier::B8, size: 1, is_array: true } };
        let ty = match kind {
            Kind::Float(format @ (Format::F32 | Format::F64)) => Modifier::float(format),
            _ => integer_type(kind, variable.size),
        };
        Self { ty, size: variable.size, is_array: false }
    }

    /// Of a variable whose addresses each fill a word of this size.
    fn of_words(variable: &Variable, size: u64) -> Self {
        match variable.scalar {
            Some(kind) if size == variable.size => Self { ty: integer_type(kind, size), size, is_array: false },
            _ => Self { ty: Modifier::unsigned(8 * size as u16), size, is_array: true },
        }
    }
}

/// The type of a scalar whose value is written as an integer.
fn integer_type(kind: Kind, size: u64) -> Modifier {
    let bits = 8 * size as u16;
    match kind {
        Kind::Float(_) => Modifier::untyped(bits),
        Kind::Int(_) | Kind::Pointer(_) => Modifier::unsigned(bits),
    }
}

impl Printer<'_> {
    /// An external declaration has no value.
    pub(super) fn variable(self, out: &mut String, declaration: Declaration) -> Result<(), Diagnostic> {
        let Declaration { symbol, mut linkage } = declaration;
        let Some(variable) = self.module.variable(symbol) else { return Ok(()) };
        let name = self.names.of(symbol);
        let image = if linkage == Linkage::External { None } else { variable.initializer.as_ref() };

        let has_common = variable.space == Space::Global && self.target.has(Needs::COMMON_LINKAGE);
        if linkage == Linkage::Common && !has_common {
            linkage = Linkage::Weak;
        }
        out.push_str(linkage_prefix(linkage));
        if let Some(opaque) = variable.opaque {
            _ = write!(out, ".global {} {name}", opaque_type(opaque));
            if let (Opaque::Sampler, Some(image)) = (opaque, image) {
                sampler_modes(out, image);
            }
            out.push_str(";\n");
            return Ok(());
        }

        let elements = self.elements_of(variable, name)?;
        let managed = if variable.is_managed { " .attribute(.managed)" } else { "" };
        _ = write!(
            out,
            "{}{managed} .align {} .{} {name}",
            variable.space.suffix(),
            variable.align,
            elements.ty.text()
        );
        if variable.size == 0 && linkage == Linkage::External {
            out.push_str("[]");
        } else if elements.is_array {
            _ = write!(out, "[{}]", (variable.size / elements.size).max(1));
        }
        if let Some(image) = image {
            let (open, close) = if elements.is_array { (" = {", "}") } else { (" = ", "") };
            out.push_str(open);
            self.values(out, image, elements, variable.size);
            out.push_str(close);
        }
        out.push_str(";\n");
        Ok(())
    }

    /// An address fills a whole element if it can, and is otherwise written byte by byte.
    fn elements_of(self, variable: &Variable, name: &str) -> Result<Elements, Diagnostic> {
        let addresses = variable.initializer.as_ref().map_or(&[][..], |image| &image.relocations);
        let Some(first) = addresses.first() else { return Ok(Elements::of_numbers(variable)) };
        let word = first.size;
        let fills_word = |address: &Relocation| {
            address.size == word && address.offset.is_multiple_of(word) && self.whole_size(address) == word
        };
        if addresses.iter().all(fills_word) && variable.size.is_multiple_of(word) && variable.align >= word {
            return Ok(Elements::of_words(variable, word));
        }
        self.target.require(Needs::ADDRESS_BYTES, format_args!("the packed or partial address in `{name}`"))?;
        Ok(Elements { ty: Modifier::U8, size: 1, is_array: true })
    }

    /// The size that an address has before any truncation.
    fn whole_size(self, address: &Relocation) -> u64 {
        let space = match self.module.variable(address.symbol) {
            Some(variable) if !address.is_generic => variable.space,
            _ => Space::Generic,
        };
        u64::from(self.target.pointer_bits(space) / 8)
    }

    /// The value of each element of a variable of `size` bytes.
    fn values(self, out: &mut String, image: &Initializer, elements: Elements, size: u64) {
        if image.relocations.is_empty() && elements.size == 1 {
            return push_bytes(out, &image.bytes, b", ");
        }
        // ptxas fills up with zeros only after plain numbers.
        let end = if image.relocations.is_empty() { image.bytes.len() as u64 } else { size };
        let mut addresses = image.relocations.as_slice();
        for offset in (0..end).step_by(elements.size as usize) {
            if offset > 0 {
                out.push_str(", ");
            }
            if addresses.first().is_some_and(|address| address.offset + address.size <= offset) {
                addresses = &addresses[1..];
            }
            match addresses.first() {
                Some(address) if address.offset <= offset && elements.size == 1 => {
                    // A mask picks one byte of the address.
                    let mask = 0xffu64 << (8 * (offset - address.offset));
                    _ = write!(out, "0x{mask:X}({})", self.address(address));
                }
                Some(address) if address.offset <= offset => _ = write!(out, "{}", self.address(address)),
                _ => push_element(out, image, offset, elements),
            }
        }
    }

    fn address(self, address: &Relocation) -> impl Display {
        from_fn(move |f| {
            let name = self.names.of(address.symbol);
            if address.is_generic {
                write!(f, "generic({name})")?;
            } else {
                f.write_str(name)?;
            }
            if address.addend != 0 {
                write!(f, "+{}", address.addend)?;
            }
            Ok(())
        })
    }
}

/// Appends the number at `offset`.
fn push_element(out: &mut String, image: &Initializer, offset: u64, elements: Elements) {
    let bytes = image.bytes.iter().skip(offset as usize).take(elements.size as usize);
    let number = bytes.rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
    match elements.ty {
        Modifier::F32 => _ = write!(out, "0f{number:08X}"),
        Modifier::F64 => _ = write!(out, "0d{number:016X}"),
        _ => push_number(out, number),
    }
}

/// Appends the fields of a sampler, which its value holds in OpenCL's encoding.
fn sampler_modes(out: &mut String, image: &Initializer) {
    const ADDRESSING: u8 = 0b00_0111;
    const NORMALIZED: u8 = 0b00_1000;
    const FILTER: u8 = 0b11_0000;
    const LINEAR_FILTER: u8 = 0b01_0000;

    let bits = image.bytes.first().copied().unwrap_or(0);
    let addressing = match bits & ADDRESSING {
        1 => "clamp_to_border",
        2 => "clamp_to_edge",
        4 => "mirror",
        _ => "wrap",
    };
    out.push_str(" = { ");
    for axis in 0..3 {
        _ = write!(out, "addr_mode_{axis} = {addressing}, ");
    }
    let filter = if bits & FILTER == LINEAR_FILTER { "linear" } else { "nearest" };
    _ = write!(out, "filter_mode = {filter}");
    if bits & NORMALIZED == 0 {
        out.push_str(", force_unnormalized_coords = 1");
    }
    out.push_str(" }");
}
