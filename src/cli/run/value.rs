//! Kernel arguments as the command line spells them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::cli::files;
use crate::sim::{Argument, Field, Format, Rounding};

const MAX_BUFFER_BYTES: usize = 1 << 30;

#[derive(Clone, Copy)]
enum Kind {
    Signed,
    Unsigned,
    Float(Format),
}

#[derive(Clone, Copy)]
pub struct Element {
    name: &'static str,
    bytes: usize,
    kind: Kind,
}

const ELEMENTS: [(&str, usize, Kind); 14] = [
    ("i8", 1, Kind::Signed),
    ("i16", 2, Kind::Signed),
    ("i32", 4, Kind::Signed),
    ("i64", 8, Kind::Signed),
    ("i128", 16, Kind::Signed),
    ("u8", 1, Kind::Unsigned),
    ("u16", 2, Kind::Unsigned),
    ("u32", 4, Kind::Unsigned),
    ("u64", 8, Kind::Unsigned),
    ("u128", 16, Kind::Unsigned),
    ("f16", 2, Kind::Float(Format::F16)),
    ("bf16", 2, Kind::Float(Format::BF16)),
    ("f32", 4, Kind::Float(Format::F32)),
    ("f64", 8, Kind::Float(Format::F64)),
];

#[derive(Clone)]
pub enum Value {
    Bytes(Vec<u8>),
    /// `size` bytes that repeat `pattern`.
    Buffer {
        element: Element,
        pattern: Vec<u8>,
        size: usize,
    },
    File(PathBuf),
    Struct(Vec<Field>),
}

/// Splits `key=rest`, where the rest may be any path.
pub fn split_assignment(text: &OsStr) -> Option<(&str, &OsStr)> {
    let (key, rest) = text.as_bytes().split_at(text.as_bytes().iter().position(|&byte| byte == b'=')?);
    Some((str::from_utf8(key).ok()?, OsStr::from_bytes(&rest[1..])))
}

impl Element {
    fn named(name: &str) -> Result<Self> {
        let element = ELEMENTS.iter().find(|row| row.0 == name).map(|&(name, bytes, kind)| Self { name, bytes, kind });
        element.with_context(|| format!("`{name}` is not one of the types {}", ELEMENTS.map(|row| row.0).join(", ")))
    }

    /// How many of a `u128`'s bits this type leaves unused.
    fn spare_bits(self) -> usize {
        128 - 8 * self.bytes
    }

    fn encode(self, text: &str) -> Result<Vec<u8>> {
        let (text, spare) = (text.trim(), self.spare_bits());
        let fits = |value: &u128| value << spare >> spare == *value;
        let bits = match (text.strip_prefix("0x"), self.kind) {
            (Some(digits), _) => u128::from_str_radix(digits, 16).ok().filter(fits),
            (_, Kind::Signed) if text.starts_with('-') => {
                text.parse::<i128>().ok().filter(|&x| x << spare >> spare == x).map(i128::cast_unsigned)
            }
            // As in LLVM, `i8` takes 255 as well as -1.
            (_, Kind::Signed | Kind::Unsigned) => text.parse().ok().filter(fits),
            (_, Kind::Float(Format::F32)) => text.parse::<f32>().ok().map(|x| x.to_bits().into()),
            (_, Kind::Float(Format::F64)) => text.parse::<f64>().ok().map(|x| x.to_bits().into()),
            (_, Kind::Float(format)) => text.parse().ok().map(|x| format.encode(x, Rounding::NearestEven).into()),
        };
        let bits = bits.with_context(|| format!("`{text}` is not a value of the type {}", self.name))?;
        Ok(bits.to_le_bytes()[..self.bytes].into())
    }

    fn show(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        match self.kind {
            Kind::Unsigned => bits.to_string(),
            Kind::Signed => (bits.cast_signed() << self.spare_bits() >> self.spare_bits()).to_string(),
            Kind::Float(Format::F64) => format!("{:?}", f64::from_bits(bits as u64)),
            Kind::Float(format) => format!("{:?}", format.value(bits as u64) as f32),
        }
    }
}

fn field(text: &str) -> Result<Field> {
    match text.trim().split_once(':').with_context(|| format!("expected TYPE:VALUE, found `{text}`"))? {
        ("ptr", index) => index.parse().ok().map(Field::AddressOf).context("`ptr:` takes the number of an argument"),
        (name, value) => Element::named(name)?.encode(value).map(Field::Bytes),
    }
}

fn hexadecimal(digits: &str) -> Option<Vec<u8>> {
    let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
    digits.as_bytes().chunks(2).map(|pair| Some((digit(pair.first())? << 4 | digit(pair.get(1))?) as u8)).collect()
}

fn buffer(element: Element, length: &str, values: Option<&str>) -> Result<Value> {
    let values = values.filter(|values| !values.is_empty()).into_iter().flat_map(|values| values.split(','));
    let pattern = values.map(|text| element.encode(text)).collect::<Result<Vec<_>>>()?.concat();
    let size = match length {
        "" => pattern.len(),
        _ => length
            .parse::<usize>()
            .ok()
            .with_context(|| format!("`{length}` is not a length"))?
            .saturating_mul(element.bytes),
    };
    ensure!(size <= MAX_BUFFER_BYTES, "a buffer is limited to 1 GiB");
    ensure!(pattern.len() <= size, "the values do not fit a length of {length}");
    Ok(Value::Buffer { element, pattern, size })
}

impl Value {
    pub fn parse(word: OsString) -> Result<Self> {
        if let Some(("file", path)) = split_assignment(&word) {
            return Ok(Self::File(path.into()));
        }
        let word = word.to_string_lossy();
        let (head, text) = word.split_once('=').map_or((&*word, None), |(head, text)| (head, Some(text)));
        match (head, head.strip_suffix(']').and_then(|head| head.split_once('[')), text) {
            (_, Some((name, length)), _) => buffer(Element::named(name)?, length, text),
            ("bytes", _, Some(digits)) => {
                hexadecimal(digits).map(Self::Bytes).context("expected pairs of hexadecimal digits")
            }
            ("struct", _, Some(fields)) => fields.split(',').map(field).collect::<Result<_>>().map(Self::Struct),
            (name, _, Some(text)) => Element::named(name)?.encode(text).map(Self::Bytes),
            _ => bail!("expected a form such as i32=5, f32[]=1,2,3, f32[1024] or file=PATH"),
        }
    }

    pub fn load(&self) -> Result<Argument> {
        Ok(match self {
            Self::Bytes(bytes) => Argument::Bytes(bytes.clone()),
            Self::Buffer { pattern, size, .. } if pattern.is_empty() => Argument::Buffer(vec![0; *size]),
            Self::Buffer { pattern, size, .. } => {
                Argument::Buffer(pattern.iter().copied().cycle().take(*size).collect())
            }
            Self::Struct(fields) => Argument::Struct(fields.clone()),
            Self::File(path) => Argument::Buffer(files::read(path)?),
        })
    }

    /// A typed buffer with the contents `bytes`, in a form that can be passed again.
    pub fn show(&self, bytes: &[u8]) -> Option<String> {
        let Self::Buffer { element, .. } = self else { return None };
        let mut text = format!("{}[{}]=", element.name, bytes.len() / element.bytes);
        for (index, value) in bytes.chunks(element.bytes).enumerate() {
            text.extend([if index == 0 { "" } else { "," }, &element.show(value)]);
        }
        Some(text)
    }
}
