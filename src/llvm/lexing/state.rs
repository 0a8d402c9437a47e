//! The fields of `llvm::LLLexer`, as `llvm/AsmParser/LLLexer.h` of LLVM 22 lays them out.

use std::marker::PhantomData;
use std::slice;

use llvm_sys::prelude::LLVMTypeRef;

unsafe extern "C" {
    #[link_name = "_ZN4llvm7LLLexer8LexTokenEv"]
    fn lex_token(lexer: &mut Lexer) -> Kind;
    #[link_name = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6assignEPKcm"]
    fn assign(string: &mut CppString, bytes: *const u8, length: usize);
}

/// `llvm::lltok::Kind`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Kind(u32);

impl Kind {
    pub const ERROR: Self = Self(1);
}

/// Only LLVM makes one, over a text that outlives it.
#[repr(C)]
pub struct Lexer<'a> {
    next: *const u8,
    source: *const u8,
    source_length: usize,
    previous_end: *const u8,
    _errors_and_context: [usize; 4],
    token_start: *const u8,
    _kind: Kind,
    text: CppString,
    /// The 7 of `%7`, or an opcode.
    pub number: u32,
    pub ty: LLVMTypeRef,
    _float: [usize; 3],
    integer: Integer,
    ignores_colons: bool,
    _source: PhantomData<&'a [u8]>,
}

/// `llvm::APSInt`. Past 64 bits, `value` is a pointer that it owns.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Integer {
    value: u64,
    bits: u32,
    is_unsigned: bool,
}

/// libstdc++'s `std::string`.
#[repr(C)]
pub struct CppString {
    start: *const u8,
    length: usize,
    _room: [u8; 16],
}

impl CppString {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: a string always points at its bytes.
        unsafe { slice::from_raw_parts(self.start, self.length) }
    }
}

/// All that lexing a token of a common form may change.
#[derive(Debug, PartialEq)]
pub struct Snapshot {
    places: [*const u8; 3],
    text: Vec<u8>,
    number: u32,
    ty: LLVMTypeRef,
    integer: Integer,
}

impl<'a> Lexer<'a> {
    pub fn lex_with_llvm(&mut self) -> Kind {
        // SAFETY: this is the call that the parser meant to make.
        unsafe { lex_token(self) }
    }

    pub fn is_at_start(&self) -> bool {
        self.next == self.source
    }

    /// The text after the last token. `None` in the few attributes where `word:` is no label, and while a wide integer
    /// waits to be freed.
    pub fn plain_rest(&self) -> Option<&'a [u8]> {
        if self.ignores_colons || self.integer.bits > u64::BITS {
            return None;
        }
        let length = (self.source.addr() + self.source_length).checked_sub(self.next.addr())?;
        // SAFETY: `next` lies in the source.
        Some(unsafe { slice::from_raw_parts(self.next, length) })
    }

    pub fn token_length(&self) -> usize {
        self.next.addr() - self.token_start.addr()
    }

    /// Steps over `blanks` bytes, and then over a token.
    pub fn advance(&mut self, blanks: usize, length: usize) {
        self.previous_end = self.next;
        self.token_start = self.next.wrapping_add(blanks);
        self.next = self.token_start.wrapping_add(length);
    }

    /// A field that the token does not set keeps its value.
    pub fn set_what_is_named(&mut self, opcode: u32, ty: LLVMTypeRef) {
        self.number = if opcode == 0 { self.number } else { opcode };
        self.ty = if ty.is_null() { self.ty } else { ty };
    }

    pub fn set_text(&mut self, bytes: &[u8]) {
        // SAFETY: the string copies them.
        unsafe { assign(&mut self.text, bytes.as_ptr(), bytes.len()) };
    }

    /// A literal is as narrow as its value allows.
    pub fn set_unsigned(&mut self, value: u64) {
        let bits = (u64::BITS - value.leading_zeros()).max(1);
        self.integer = Integer { value, bits, is_unsigned: true };
    }

    pub fn set_negative(&mut self, value: i64) {
        let spare_bits = value.leading_ones() - 1;
        let value = value.cast_unsigned() & (u64::MAX >> spare_bits);
        self.integer = Integer { value, bits: u64::BITS - spare_bits, is_unsigned: false };
    }

    pub fn snapshot(&self) -> Snapshot {
        let places = [self.previous_end, self.token_start, self.next];
        Snapshot { places, text: self.text.bytes().to_vec(), number: self.number, ty: self.ty, integer: self.integer }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        [self.previous_end, self.token_start, self.next] = snapshot.places;
        self.set_text(&snapshot.text);
        self.number = snapshot.number;
        self.ty = snapshot.ty;
        self.integer = snapshot.integer;
    }
}
