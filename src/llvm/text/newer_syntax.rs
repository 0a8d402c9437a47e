//! Respells what LLVM 23 and 24 print and LLVM 22 cannot parse: float literals and `denormal_fpenv`.
//!
//! This runs only after a parse has failed, so other input pays nothing for it.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, Round, Status};

use super::{Edits, Kind, Lexer};

/// Adds an edit for each newer spelling in `text`, and returns whether there was any.
pub fn respell(text: &[u8], edits: &mut Edits) -> bool {
    let mut is_newer = false;
    // A literal's type is the last float type before it, as in `fadd float %x, 0.1` and `phi half [+inf, %a]`.
    let mut format = None;
    let mut tokens = Lexer::new(text);
    while let Some(token) = tokens.next() {
        let is_label = text.get(token.end()) == Some(&b':');
        let Some(word) = str::from_utf8(token.text).ok().filter(|_| token.kind == Kind::Word && !is_label) else {
            continue;
        };
        format = Format::named(word).or(format);
        let takes_argument = matches!(word, "+nan" | "-nan" | "+snan" | "-snan" | "denormal_fpenv");
        let close = takes_argument.then(|| tokens.find(|token| token.is(")"))).flatten();
        let range = token.start..close.unwrap_or(token).end();
        let whole = str::from_utf8(&text[range.clone()]).unwrap_or(word);
        if let Some(older) = denormal_attributes(whole).or_else(|| format?.literal(whole)) {
            edits.replace(range, older);
            is_newer = true;
        }
    }
    is_newer
}

#[derive(Clone, Copy)]
enum Format {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
    /// `x86_fp80` and `ppc_fp128`, which no GPU has.
    Foreign,
}

impl Format {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "half" => Self::Half,
            "bfloat" => Self::BFloat,
            "float" => Self::Single,
            "double" => Self::Double,
            "fp128" => Self::Quad,
            "x86_fp80" | "ppc_fp128" => Self::Foreign,
            _ => return None,
        })
    }

    /// LLVM 22's hexadecimal spelling of a literal that it cannot read.
    fn literal(self, text: &str) -> Option<String> {
        match self {
            Self::Half => bits::<Half>(text).map(|bits| format!("0xH{bits:04X}")),
            Self::BFloat => bits::<BFloat>(text).map(|bits| format!("0xR{bits:04X}")),
            Self::Single => bits::<Single>(text).map(|bits| format!("0x{:016X}", widen(bits as u32))),
            Self::Double => bits::<Double>(text).map(|bits| format!("0x{bits:016X}")),
            Self::Quad => bits::<Quad>(text).map(|bits| format!("0xL{:032X}", bits.rotate_left(64))),
            Self::Foreign => None,
        }
    }
}

/// The bits of a literal in a newer form; `None` for one that LLVM 22 reads, and for anything else.
fn bits<F: Float>(text: &str) -> Option<u128> {
    let hexadecimal = |digits: &str| u128::from_str_radix(digits, 16).ok();
    if let Some(digits) = text.strip_prefix("f0x") {
        return hexadecimal(digits).filter(|_| digits.len() * 4 == F::BITS);
    }
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    if magnitude.starts_with(|first: char| first.is_ascii_digit()) {
        let value = F::from_str_r(text, Round::NearestTiesToEven).ok().filter(|_| text.contains('.'))?;
        // LLVM 22 reads a decimal as a double, and takes it for a narrower type only if it is exact there.
        let is_old = !text.contains('x') && (F::BITS == 64 || F::BITS < 64 && value.status == Status::OK);
        return (!is_old && value.value.is_finite()).then(|| value.value.to_bits());
    }
    let sign = u128::from(text.starts_with('-')) << (F::BITS - 1);
    let quiet = 1 << (F::PRECISION - 2);
    let payload =
        |form| hexadecimal(magnitude.strip_prefix(form)?.strip_suffix(')')?).filter(|&payload| payload < quiet);
    let significand = match magnitude {
        _ if magnitude == text => return None,
        "inf" => 0,
        "qnan" => quiet,
        _ => payload("nan(0x").map(|payload| quiet | payload).or(payload("snan(0x").filter(|&payload| payload != 0))?,
    };
    Some(sign | F::INFINITY.to_bits() | significand)
}

/// The double that LLVM 22 writes for a float. A conversion would make a signalling NaN quiet.
fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        nan if nan.is_nan() => u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29,
        number => f64::from(number).to_bits(),
    }
}

/// `denormal_fpenv(ieee, float: preservesign|ieee)` as the two quoted attributes that it replaced.
fn denormal_attributes(text: &str) -> Option<String> {
    let attribute = |modes: &str| {
        let (suffix, modes) = modes.split_once("float:").map_or(("", modes), |(_, modes)| ("-f32", modes));
        let modes = modes.trim().replace("preservesign", "preserve-sign").replace("positivezero", "positive-zero");
        let (results, operands) = modes.split_once('|').unwrap_or((&modes, &modes));
        format!("\"denormal-fp-math{suffix}\"=\"{results},{operands}\"")
    };
    let arguments = text.strip_prefix("denormal_fpenv(")?.strip_suffix(')')?;
    Some(arguments.split(',').map(attribute).collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn respelled(text: &str) -> String {
        let mut edits = Edits::default();
        respell(text.as_bytes(), &mut edits);
        String::from_utf8(edits.apply(text.as_bytes())).unwrap()
    }

    #[test]
    fn literals_keep_their_exact_value() {
        for (newer, older) in [
            ("float f0x3FB8AA3B", "float 0x3FF7154760000000"),
            ("float %x, 1.000000e-07", "float %x, 0x3E7AD7F2A0000000"),
            ("float 1.401300e-45", "float 0x36A0000000000000"),
            // Just above a tie between floats, which a double in between would round down to.
            ("float 1.00000005960464477539062500000001", "float 0x3FF0000020000000"),
            ("float -0x1.8p+1", "float 0xC008000000000000"),
            ("float +snan(0x1)", "float 0x7FF0000020000000"),
            ("double -nan(0xAE98)", "double 0xFFF800000000AE98"),
            ("<half -inf, half 0.1>", "<half 0xHFC00, half 0xH2E66>"),
            ("bfloat +qnan", "bfloat 0xR7FC0"),
            ("fp128 1.5", "fp128 0xL00000000000000003FFF800000000000"),
            ("denormal_fpenv(float: preservesign)", r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#),
        ] {
            assert_eq!(respelled(newer), older);
        }
    }

    #[test]
    fn all_else_is_left_alone() {
        let text = "float 1.5, \"+inf\" %f0x00000000 @+inf f0x00000000: inf f0x12 1.0e99 7 0x7FF0 ; +inf\ndouble 0.1";
        assert_eq!(respelled(text), text);
    }
}
