//! DWARF's bytes as `.section` directives.

use std::fmt::Write;

use crate::ir::{Anchor, Bytes, Placeholder};
use crate::ptx::{Names, push_bytes};

const BYTES_PER_LINE: usize = 32;

pub fn print(out: &mut String, name: &str, section: &Bytes, names: &Names) {
    let bytes = &section.bytes;
    if bytes.is_empty() {
        return;
    }
    _ = writeln!(out, "\t.section\t{name}\n\t{{");
    let mut printed = 0;
    for &Placeholder { offset, size, anchor } in &section.placeholders {
        print_bytes(out, &bytes[printed..offset]);
        printed = offset + size;
        out.push_str(if size == 8 { ".b64 " } else { ".b32 " });
        _ = match anchor {
            Anchor::Symbol(symbol) => writeln!(out, "{}", names.of(symbol)),
            Anchor::Frame(function) => writeln!(out, "{}", names.frame_of(function)),
            Anchor::Code(function, position) => writeln!(out, "{}", names.mark(function, position)),
            Anchor::Section(section, 0) => writeln!(out, "{section}"),
            Anchor::Section(section, offset) => writeln!(out, "{section}+{offset}"),
        };
    }
    print_bytes(out, &bytes[printed..]);
    out.push_str("\t}\n");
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
        out.push_str(".b8 ");
        push_bytes(out, line, b",");
        out.push('\n');
    }
}
