//! DWARF's bytes as `.section` directives.

use std::fmt::Write;

use gimli::write::{EndianVec, RelocateWriter, Relocation, RelocationTarget};
use gimli::{LittleEndian, SectionId};

use crate::ptx::{Names, push_number};

const BYTES_PER_LINE: usize = 32;

/// Bytes, and the names that ptxas is to put over some of them.
#[derive(Clone)]
pub struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Default for Section {
    fn default() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

impl Section {
    /// `anchors` are the names of the symbols in its relocations, which are in order.
    pub fn print(&self, out: &mut String, name: &str, anchors: &[String]) {
        let (bytes, mut printed) = (self.bytes.slice(), 0);
        if bytes.is_empty() {
            return;
        }
        _ = writeln!(out, "\t.section\t{name}\n\t{{");
        for relocation in &self.relocations {
            print_bytes(out, &bytes[printed..relocation.offset]);
            printed = relocation.offset + usize::from(relocation.size);
            out.push_str(if relocation.size == 8 { ".b64 " } else { ".b32 " });
            match relocation.target {
                RelocationTarget::Symbol(symbol) => out.push_str(&anchors[symbol]),
                // All units share the line table that ptxas makes.
                RelocationTarget::Section(id) if id == SectionId::DebugLine || relocation.addend == 0 => {
                    out.push_str(id.name());
                }
                RelocationTarget::Section(id) => _ = write!(out, "{}+{}", id.name(), relocation.addend),
            }
            out.push('\n');
        }
        print_bytes(out, &bytes[printed..]);
        out.push_str("\t}\n");
    }
}

/// The strings that `function_name` refers to.
pub fn print_names(out: &mut String, functions: &[String], names: &Names) {
    out.push_str("\t.section\t.debug_str\n\t{\n");
    for (number, name) in (0..).zip(functions) {
        _ = writeln!(out, "{}:", names.function_name(number));
        print_bytes(out, &[name.as_bytes(), &[0]].concat());
    }
    out.push_str("\t}\n");
}

fn print_bytes(out: &mut String, bytes: &[u8]) {
    for line in bytes.chunks(BYTES_PER_LINE) {
        for (index, &byte) in line.iter().enumerate() {
            out.push_str(if index == 0 { ".b8 " } else { "," });
            push_number(out, byte.into());
        }
        out.push('\n');
    }
}
