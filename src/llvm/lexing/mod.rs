//! A short cut in front of LLVM's lexer, which `build.rs` has the parser call.
//!
//! LLVM compares each word with every keyword of its length, and reads each integer at arbitrary precision. We have it
//! lex the first token of each common form, and answer for the later ones ourselves. So we hold no list of keywords, and
//! whatever is rare or wrong still goes to LLVM. A build with assertions has it lex every token again, and compares.

mod forms;
mod state;
mod vocabulary;

use std::cell::RefCell;
use std::ffi::c_int;
use std::mem;

use self::forms::{Form, Value};
use self::state::{CppString, Kind, Lexer};
use self::vocabulary::{Meaning, Vocabulary};

thread_local! {
    static VOCABULARY: RefCell<Vocabulary> = const { RefCell::new(Vocabulary::EMPTY) };
}

/// Stands in for `llvm::LLLexer::LexToken`.
#[unsafe(no_mangle)]
extern "C" fn ll2ptx_lex_token(lexer: &mut Lexer) -> Kind {
    VOCABULARY.with_borrow_mut(|vocabulary| {
        if lexer.is_at_start() {
            vocabulary.start_text();
        }
        take_short_cut(lexer, vocabulary).unwrap_or_else(|| lexer.lex_with_llvm())
    })
}

#[inline]
fn take_short_cut(lexer: &mut Lexer, vocabulary: &mut Vocabulary) -> Option<Kind> {
    let rest = lexer.plain_rest()?;
    let start = forms::blank_length(rest)?;
    forms::with_first_token(
        &rest[start..],
        #[inline(always)]
        |length, form, value| {
            let Some(meaning) = vocabulary.get(form) else {
                return Some(learn(lexer, length, form, vocabulary));
            };
            let token = Token { start, length, value, meaning };
            if cfg!(debug_assertions) {
                check(lexer, token);
            }
            accept(lexer, token);
            Some(meaning.kind)
        },
    )
}

#[derive(Clone, Copy)]
struct Token<'a> {
    /// How far it is from the last one.
    start: usize,
    length: usize,
    value: Value<'a>,
    meaning: Meaning,
}

/// Leaves the lexer as LLVM would have.
#[inline(always)]
fn accept(lexer: &mut Lexer, Token { start, length, value, meaning }: Token) {
    lexer.advance(start, length);
    match value {
        Value::None => lexer.set_what_is_named(meaning.opcode, meaning.ty),
        Value::Number(number) => lexer.number = number,
        Value::Unsigned(integer) => lexer.set_unsigned(integer),
        Value::Negative(integer) => lexer.set_negative(integer),
        Value::Text(text) => lexer.set_text(text),
    }
}

/// Has LLVM lex the token.
#[cold]
fn learn(lexer: &mut Lexer, length: usize, form: Form, vocabulary: &mut Vocabulary) -> Kind {
    let meaning = match form {
        Form::Class(_) => Meaning::of(lexer.lex_with_llvm()),
        Form::Keyword(_) => lex_keyword(lexer),
    };
    // LLVM reads `cc10` as two tokens.
    if meaning.kind != Kind::ERROR && lexer.token_length() == length {
        vocabulary.insert(form, meaning);
    }
    meaning.kind
}

/// Clears the fields that a keyword may set, to see which it does.
fn lex_keyword(lexer: &mut Lexer) -> Meaning {
    let earlier_number = mem::take(&mut lexer.number);
    let earlier_type = mem::take(&mut lexer.ty);
    let kind = lexer.lex_with_llvm();
    let opcode = mem::replace(&mut lexer.number, earlier_number);
    let ty = mem::replace(&mut lexer.ty, earlier_type);
    lexer.set_what_is_named(opcode, ty);
    Meaning { kind, opcode, ty }
}

/// Lexes the token both ways, and then steps back.
fn check(lexer: &mut Lexer, token: Token) {
    let before = lexer.snapshot();
    let llvms = (lexer.lex_with_llvm(), lexer.snapshot());
    lexer.restore(&before);
    accept(lexer, token);
    assert_eq!((token.meaning.kind, lexer.snapshot()), llvms);
    lexer.restore(&before);
}

/// Stands in for `std::string::compare`, with which the parser tries each name of a field of metadata in turn. Nearly all
/// differ in the first byte, where the library has yet to measure the name.
///
/// # Safety
///
/// `name` must end in a NUL.
#[unsafe(no_mangle)]
unsafe extern "C" fn ll2ptx_compare(text: &CppString, name: *const u8) -> c_int {
    // SAFETY: no index is past the first NUL.
    let name_at = |index| unsafe { *name.add(index) };
    for (index, &byte) in text.bytes().iter().enumerate() {
        if name_at(index) == 0 || name_at(index) != byte {
            return if byte < name_at(index) { -1 } else { 1 };
        }
    }
    if name_at(text.bytes().len()) == 0 { 0 } else { -1 }
}

// rustc would export them from a shared library.
std::arch::global_asm!(".hidden ll2ptx_lex_token", ".hidden ll2ptx_compare");
