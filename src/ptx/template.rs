//! PTX text with slots for operands: what inline assembly and intrinsics become.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template {
    /// The text without its slots. It carries its own semicolons.
    pub text: String,
    /// Each slot, with the byte offset in `text` where it goes, in order.
    pub slots: Vec<(u32, Slot)>,
}

/// Results and arguments are counted by register, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Result(u32),
    Argument(u32, Style),
}

/// How an argument may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A register; a constant is moved into one.
    Register,
    /// A register, or a constant as a signed decimal number.
    Integer,
    /// A register, or a 32-bit or 64-bit constant as `0f...` or `0d...`.
    Float,
    /// A number, or a symbol with an offset.
    Constant,
    /// `[base+offset]`, brackets included.
    Address,
    /// A register, or the name of the texture, surface, sampler or other symbol that the argument is.
    Handle,
}

impl Template {
    pub fn push_slot(&mut self, slot: Slot) {
        self.slots.push((self.text.len() as u32, slot));
    }
}

impl fmt::Write for Template {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        Ok(())
    }
}
