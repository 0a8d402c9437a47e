//! The common forms of token.

use memchr::memchr2;

/// The tokens that LLVM gives one kind.
#[derive(Clone, Copy)]
pub enum Form {
    /// By the mark that its tokens are or start with, or else by a byte that is no mark.
    Class(u8),
    /// One keyword, with zeros after it.
    Keyword(u128),
}

const INTEGER: Form = Form::Class(b'0');
const LABEL: Form = Form::Class(b':');

/// The starts of the most common constants in debug information, which LLVM hands the parser as text.
const CONSTANTS: [(&[u8], Form); 3] =
    [(b"DW_TAG_", Form::Class(b'T')), (b"DIFlag", Form::Class(b'F')), (b"DISPFlag", Form::Class(b'S'))];

/// `%7`, `@7` or `#7`, or the `!` of `!7`, which is a token by itself.
fn numbered(mark: u8) -> Form {
    Form::Class(mark | 0x80)
}

/// What sets a token apart from the others of its form.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    None,
    Number(u32),
    Unsigned(u64),
    Negative(i64),
    Text(&'a [u8]),
}

/// The length of the spaces and comments that `text` starts with. `None` if nothing else follows.
#[inline]
pub fn blank_length(text: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        match text.get(length)? {
            b' ' | b'\t' | b'\n' | b'\r' => length += 1,
            b';' => length += memchr2(b'\n', b'\r', &text[length..])?,
            _ => return Some(length),
        }
    }
}

/// Hands `token` the length, form and value of the token that `text` starts with, if that has a common form and the text
/// goes on after it. A callback, unlike a result, can be specialised for each form.
#[inline(always)]
pub fn with_first_token<T>(text: &[u8], token: impl FnOnce(usize, Form, Value) -> Option<T>) -> Option<T> {
    let [first, second, ..] = *text else { return None };
    match (first, second) {
        (b',' | b'=' | b'(' | b')' | b'{' | b'}' | b'[' | b']' | b'<' | b'>' | b'*' | b'|', _) => {
            token(1, Form::Class(first), Value::None)
        }
        (b'!', b'0'..=b'9' | b'{' | b'"') => token(1, numbered(first), Value::None),
        (b'%' | b'@' | b'#', b'0'..=b'9') => {
            let (digits, number) = decimal(&text[1..])?;
            token(1 + digits, numbered(first), Value::Number(number.try_into().ok()?))
        }
        (b'%' | b'@', b'"') => {
            let name = string(&text[2..])?;
            if name.contains(&0) { None } else { token(name.len() + 3, Form::Class(first), Value::Text(name)) }
        }
        (b'%' | b'@' | b'!', _) => {
            let name = name(&text[1..])?;
            token(1 + name.len(), Form::Class(first), Value::Text(name))
        }
        (b'"', _) => {
            let string = string(&text[1..])?;
            token(string.len() + 2, Form::Class(first), Value::Text(string))
        }
        (b'0'..=b'9', _) => {
            let (digits, number) = decimal(text)?;
            token(digits, INTEGER, Value::Unsigned(number))
        }
        (b'-', b'1'..=b'9') => {
            let (digits, number) = decimal(&text[1..])?;
            token(1 + digits, INTEGER, Value::Negative(-number.cast_signed()))
        }
        (b'a'..=b'z', _) if let Some((length, word)) = keyword(text) => token(length, Form::Keyword(word), Value::None),
        (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => {
            let word = name(text)?;
            if text[word.len()] == b':' {
                return token(word.len() + 1, LABEL, Value::Text(word));
            }
            let (_, form) = CONSTANTS.into_iter().find(|(start, _)| word.starts_with(start))?;
            let is_whole = word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if is_whole { token(word.len(), form, Value::Text(word)) } else { None }
        }
        _ => None,
    }
}

/// The length and the bytes of a short word of small letters and digits. Other words may carry a value, as `dbg_value` does
/// its text.
#[inline(always)]
fn keyword(text: &[u8]) -> Option<(usize, u128)> {
    /// Times a byte, it has that byte in each place.
    const EACH: u128 = u128::MAX / 0xff;
    const TOP_BITS: u128 = 0x80 * EACH;
    let chunk = text.first_chunk()?;
    let bytes = u128::from_le_bytes(*chunk);
    // All 16 are tested at once: a byte below 128 reaches its top bit in the sum only if it is at least `least`.
    let at_least = |least: u8| (bytes & !TOP_BITS) + u128::from(0x80 - least) * EACH;
    let within = |first: u8, last: u8| at_least(first) & !at_least(last + 1) & !bytes;
    let outside = !(within(b'a', b'z') | within(b'0', b'9')) & TOP_BITS;
    let length = outside.trailing_zeros() as usize / 8;

    let next = *chunk.get(length)?;
    let is_integer = chunk[1..3] == *b"0x";
    if next == b':' || is_in_names(next) || is_integer {
        return None;
    }
    Some((length, bytes & ((1 << (8 * length)) - 1)))
}

fn is_in_names(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The name that `text` starts with, unless it has an escape.
#[inline]
fn name(text: &[u8]) -> Option<&[u8]> {
    let length = text.iter().position(|&byte| !is_in_names(byte))?;
    if length == 0 || text[length] == b'\\' { None } else { Some(&text[..length]) }
}

/// What precedes the closing quote, unless it has an escape or is a label.
fn string(text: &[u8]) -> Option<&[u8]> {
    let (contents, after) = text.split_at(memchr2(b'"', b'\\', text)?);
    match after {
        [b'"', next, ..] if *next != b':' => Some(contents),
        _ => None,
    }
}

/// How many digits `text` starts with, and their value, unless they only begin a float or a label.
#[inline(always)]
fn decimal(text: &[u8]) -> Option<(usize, u64)> {
    /// Any number of this many digits fits in an `i64`.
    const MOST_DIGITS: usize = 18;
    let mut number = 0;
    for (digits, &byte) in text.iter().take(MOST_DIGITS + 1).enumerate() {
        if !byte.is_ascii_digit() {
            return if byte == b':' || is_in_names(byte) { None } else { Some((digits, number)) };
        }
        number = number * 10 + u64::from(byte - b'0');
    }
    None
}
