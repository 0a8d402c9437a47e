//! Prints one function. This is the hot part of printing, so it avoids `write!` where it can.

use std::fmt::Write;

use super::declarations::{Printer, parameter, prototype};
use super::{Base, Body, Call, Guard, Label, Modifier, Opcode, Operand, ParamName, Reg, Statement, Template};
use crate::ir::{FrameSlot, SourceLine, SymbolId};

/// A guess at the length of a function's text, which saves growing it.
const BYTES_PER_HEAD: usize = 200;
const BYTES_PER_STATEMENT: usize = 32;

struct FunctionPrinter<'a> {
    printer: Printer<'a>,
    symbol: SymbolId,
    body: &'a Body,
    out: String,
}

/// Appends a number in decimal.
pub fn push_number(out: &mut String, number: u64) {
    // Digit by digit is quicker than a call of `memcpy`.
    for digit in itoa::Buffer::new().format(number).bytes() {
        out.push(char::from(digit & 0x7f));
    }
}

/// Appends bytes as numbers. Tables and debug information have so many that each is looked up, and copied without a branch.
pub fn push_bytes<const N: usize>(out: &mut String, bytes: &[u8], separator: &[u8; N]) {
    const CHUNK: usize = 32;
    /// The digits of each byte, and then their count.
    const DIGITS: [[u8; 4]; 256] = {
        let mut table = [[0; 4]; 256];
        let mut byte = 0;
        while byte < table.len() {
            let [hundreds, tens, ones] = [byte as u8 / 100 + b'0', byte as u8 / 10 % 10 + b'0', byte as u8 % 10 + b'0'];
            table[byte] = match byte {
                0..10 => [ones, 0, 0, 1],
                10..100 => [tens, ones, 0, 2],
                _ => [hundreds, tens, ones, 3],
            };
            byte += 1;
        }
        table
    };
    for chunk in bytes.chunks(CHUNK) {
        let mut text = [0; 8 * CHUNK];
        let mut end = 0;
        for &byte in chunk {
            let digits = DIGITS[usize::from(byte)];
            text[end..][..digits.len()].copy_from_slice(&digits);
            end += usize::from(digits[3]);
            text[end..][..N].copy_from_slice(separator);
            end += N;
        }
        out.push_str(str::from_utf8(&text[..end]).expect("digits are text"));
    }
    if !bytes.is_empty() {
        out.truncate(out.len() - N);
    }
}

/// Appends text for a comment or a string. ptxas takes nothing but printable ASCII, even there.
pub fn push_escaped(out: &mut String, text: &str, is_quoted: bool) {
    for byte in text.bytes() {
        match byte {
            b'\\' if is_quoted => out.push_str("\\\\"),
            b'"' if is_quoted => out.push_str("\\042"),
            ..b' ' | 0x7f.. => _ = write!(out, "\\{byte:03o}"),
            _ => out.push(byte.into()),
        }
    }
}

impl Printer<'_> {
    pub fn function(self, symbol: SymbolId, body: &Body) -> String {
        let out = String::with_capacity(BYTES_PER_HEAD + BYTES_PER_STATEMENT * body.statements.len());
        let mut printer = FunctionPrinter { printer: self, symbol, body, out };
        printer.prologue();
        for statement in &body.statements {
            printer.statement(statement);
        }
        printer.out + "}\n"
    }
}

impl FunctionPrinter<'_> {
    fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn number(&mut self, number: impl Into<u64>) {
        push_number(&mut self.out, number.into());
    }

    fn numbered(&mut self, stem: &str, number: u32) {
        self.push(stem);
        self.number(number);
    }

    fn signed(&mut self, number: i64) {
        self.push(itoa::Buffer::new().format(number));
    }

    fn prologue(&mut self) {
        if let Some(function) = self.printer.module.function(self.symbol) {
            _ = writeln!(self.out, "{}{{", self.printer.head(self.symbol, function, true));
        }
        if let Some(FrameSlot { size, align }) = self.body.frame {
            let name = self.printer.names.frame_of(self.symbol);
            _ = writeln!(self.out, "\t.local .align {align} .b8 \t{name}[{size}];");
        }
        for (class, highest) in self.body.register_counts() {
            if highest > 0 {
                let ty = Modifier::untyped(class.bits()).text();
                _ = writeln!(self.out, "\t.reg .{ty} \t{}<{}>;", class.prefix(), highest + 1);
            }
        }
        self.push("\n");
    }

    fn statement(&mut self, statement: &Statement) {
        let body = self.body;
        match statement {
            Statement::Instruction { guard, opcode, operands } => {
                self.instruction(*guard, *opcode, body.operands_in(operands));
            }
            Statement::Label(label) => {
                self.label(*label);
                self.push(":\n");
            }
            Statement::Text { template, operands, is_inline_asm } => {
                self.push(if *is_inline_asm { "\t// begin inline asm\n\t" } else { "\t" });
                self.template(&body.templates[*template as usize], body.operands_in(operands));
                self.push(if *is_inline_asm { "\n\t// end inline asm\n" } else { "\n" });
            }
            Statement::BranchTable { operands } => self.branch_table(operands.start, body.operands_in(operands)),
            Statement::BeginCall(index) => self.begin_call(*index, &body.calls[*index as usize]),
            Statement::Call(index) => self.call(*index, &body.calls[*index as usize]),
            Statement::EndCall(index) => _ = writeln!(self.out, "\t}} // callseq {index}"),
            Statement::NoUnroll => self.push("\t.pragma \"nounroll\";\n"),
            Statement::UsedBytes(count) => {
                _ = writeln!(self.out, "\t.pragma \"used_bytes_mask {:#x}\";", (1u64 << count) - 1);
            }
            Statement::Origin(_) | Statement::Bind(..) => {}
            Statement::Line(line) => {
                self.source_line("\t.loc\t", *line);
                self.push("\n");
            }
            Statement::InlinedLine { line, function, call } => {
                self.source_line("\t.loc\t", *line);
                _ = write!(self.out, ", function_name {}", self.printer.names.function_name(*function));
                self.source_line(", inlined_at ", *call);
                self.push("\n");
            }
            Statement::Mark(number) => _ = writeln!(self.out, "{}:", self.printer.names.mark(self.symbol, *number)),
            Statement::Comment(text) => {
                self.push("\t// ");
                push_escaped(&mut self.out, text, false);
                self.push("\n");
            }
        }
    }

    fn instruction(&mut self, guard: Option<Guard>, opcode: Opcode, operands: &[Operand]) {
        self.push("\t");
        if let Some(guard) = guard {
            self.push(if guard.is_negated { "@!" } else { "@" });
            self.register(guard.predicate);
            self.push(" ");
        }
        self.push(opcode.mnemonic.text());
        for modifier in opcode.modifiers() {
            self.out.push('.');
            self.push(modifier.text());
        }
        if !operands.is_empty() {
            self.push(" \t");
            self.operands(operands);
        }
        self.push(";\n");
    }

    fn template(&mut self, template: &Template, operands: &[Operand]) {
        let mut written = 0;
        for (&(position, _), &operand) in template.slots.iter().zip(operands) {
            self.push(&template.text[written..position as usize]);
            self.operand(operand);
            written = position as usize;
        }
        self.push(&template.text[written..]);
    }

    /// `number` sets this table's name apart from others in the function.
    fn branch_table(&mut self, number: u32, operands: &[Operand]) {
        let name = format!("{}brx_{}_{number}", self.printer.names.label, self.symbol.0);
        let (index, targets) = operands.split_at(1);
        _ = write!(self.out, "\t{name}: .branchtargets ");
        self.operands(targets);
        self.push(";\n\tbrx.idx \t");
        self.operands(index);
        _ = writeln!(self.out, ", {name};");
    }

    fn source_line(&mut self, before: &str, line: SourceLine) {
        self.push(before);
        self.number(line.file);
        self.push(" ");
        self.number(line.line);
        self.push(" ");
        self.number(line.column);
    }

    fn begin_call(&mut self, index: u32, call: &Call) {
        let names = self.printer.names;
        _ = writeln!(self.out, "\t{{ // callseq {index}");
        for (index, param) in call.signature.params.iter().enumerate() {
            _ = writeln!(self.out, "\t{};", parameter(param, format_args!("{}{index}", names.outgoing)));
        }
        if let Some(result) = &call.signature.result {
            _ = writeln!(self.out, "\t{};", parameter(result, format_args!("{}0", names.received)));
        }
    }

    fn call(&mut self, index: u32, call: &Call) {
        let names = self.printer.names;
        let is_indirect = matches!(call.callee, Base::Reg(_));
        if is_indirect {
            _ = writeln!(self.out, "\t{}{index} : .callprototype {};", names.prototype, prototype(&call.signature));
        }
        self.push(if is_indirect { "\tcall " } else { "\tcall.uni " });
        if call.signature.result.is_some() {
            _ = write!(self.out, "({}0), ", names.received);
        }
        self.address(call.callee, 0);
        self.push(", (");
        for index in 0..call.signature.params.len() as u32 {
            if index > 0 {
                self.push(", ");
            }
            self.param(ParamName::Outgoing(index));
        }
        self.push(")");
        if is_indirect {
            _ = write!(self.out, ", {}{index}", names.prototype);
        }
        self.push(";\n");
    }

    fn operands(&mut self, mut operands: &[Operand]) {
        while let Some((&first, rest)) = operands.split_first() {
            self.operand(first);
            operands = rest;
            if let Operand::Vector(count) = first {
                let (lanes, rest) = operands.split_at(count.into());
                self.operands(lanes);
                self.push("}");
                operands = rest;
            }
            if !operands.is_empty() {
                self.push(", ");
            }
        }
    }

    fn operand(&mut self, operand: Operand) {
        match operand {
            Operand::Reg(reg) => self.register(reg),
            Operand::Int(number) => self.signed(number),
            Operand::F32(bits) => _ = write!(self.out, "0f{bits:08X}"),
            Operand::F64(bits) => _ = write!(self.out, "0d{bits:016X}"),
            Operand::AddressOf(base, offset) => self.address(base, offset),
            Operand::Memory(base, offset) => {
                self.push("[");
                self.address(base, offset);
                self.push("]");
            }
            Operand::Vector(_) => self.push("{"),
            Operand::Label(label) => self.label(label),
        }
    }

    fn register(&mut self, reg: Reg) {
        self.numbered(reg.class.prefix(), reg.number);
    }

    fn address(&mut self, base: Base, offset: i32) {
        let names = self.printer.names;
        match base {
            Base::Reg(reg) => self.register(reg),
            Base::Symbol(symbol) => self.push(names.of(symbol)),
            Base::Frame => self.numbered(&names.frame, self.symbol.0),
            Base::Param(param) => self.param(param),
        }
        if offset != 0 {
            self.push("+");
            self.signed(offset.into());
        }
    }

    fn param(&mut self, param: ParamName) {
        let names = self.printer.names;
        match param {
            ParamName::Incoming(index) => {
                self.push(names.of(self.symbol));
                self.numbered(&names.incoming, index);
            }
            ParamName::Returned => self.numbered(&names.returned, 0),
            ParamName::Outgoing(index) => self.numbered(&names.outgoing, index),
            ParamName::Received => self.numbered(&names.received, 0),
        }
    }

    fn label(&mut self, label: Label) {
        self.push(&self.printer.names.label);
        self.numbered("BB", self.symbol.0);
        self.numbered("_", label.0);
    }
}
