//! Every float operation and conversion in every format, against `rustc_apfloat`.

use std::cmp::Ordering;

use anyhow::Result;
use fastrand::Rng;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{Case, load_operands, run};
use crate::tools::seeds;
use crate::types::Scalar;

const ROWS: usize = 400;
const INTEGER_WIDTHS: [u32; 9] = [1, 8, 16, 24, 32, 47, 64, 100, 128];

/// Each rounding, with its names as an intrinsic and in `llvm.fptrunc.round`.
const ROUNDINGS: [(Round, &str, &str); 5] = [
    (Round::NearestTiesToEven, "roundeven", "tonearest"),
    (Round::NearestTiesToAway, "round", "tonearestaway"),
    (Round::TowardZero, "trunc", "towardzero"),
    (Round::TowardNegative, "floor", "downward"),
    (Round::TowardPositive, "ceil", "upward"),
];

pub fn sweep(float: Scalar) -> Result<()> {
    for seed in seeds(0..1) {
        let mut sweep = Sweep { float, random: Rng::with_seed(seed), cases: Vec::new() };
        match float {
            Scalar::Half => sweep.fill::<Half>(),
            Scalar::BFloat => sweep.fill::<BFloat>(),
            Scalar::Float => sweep.fill::<Single>(),
            Scalar::Double => sweep.fill::<Double>(),
            _ => sweep.fill::<Quad>(),
        }
        // A function that flushes `float` subnormals still keeps those of the 16-bit formats.
        let flush = if float.bits() == 16 { "-denormal-fp-math-f32=preserve-sign" } else { "" };
        run(&sweep.cases, &[(52, 0, ""), (61, 3, ""), (80, 3, ""), (90, 3, "")])?;
        sweep.cases.retain(|case| !case.instructions.contains(" float"));
        if !flush.is_empty() {
            run(&sweep.cases, &[(52, 3, flush), (80, 3, &format!("{flush} -nvptx-no-f16-math"))])?;
        }
    }
    Ok(())
}

/// Random bits whose tail is often cut off and then moved by one, as at a tie and on either side of it.
fn near_tie(random: &mut Rng, bits: u32) -> u128 {
    let cut = random.u32(..=bits);
    let head = [random.u128(..), random.u128(..), u128::MAX][random.usize(..3)].unbounded_shl(cut);
    head.wrapping_add_signed(random.choice([-1, 0, 0, 1]).unwrap_or(0)) & u128::MAX >> (128 - bits)
}

/// A number near 1, among the integers, or at either end of some format's range.
fn operand<F: Float>(random: &mut Rng) -> F {
    let bias = F::MAX_EXP;
    let centres = [0, 0, 0, 8, 16, 24, 32, 53, 64, 112, 128, -14, -24, -126, -133, -149, -1022, -1074, 1024];
    let exponent = match random.u8(..10) {
        0 => return random.choice([F::ZERO, -F::ZERO, F::INFINITY, -F::INFINITY, F::NAN]).unwrap_or(F::NAN),
        1 => -bias,
        2 => random.choice([-bias, -bias / 2, bias / 2, bias]).unwrap_or(0) + random.i32(-3..=3),
        _ => centres[random.usize(..centres.len())] + random.i32(-3..=3),
    };
    let field = if exponent.abs() > bias { random.i32(..=2 * bias).rem_euclid(2 * bias + 1) } else { exponent + bias };
    let fraction_bits = F::PRECISION as u32 - 1;
    let magnitude = F::from_bits((field as u128) << fraction_bits | near_tie(random, fraction_bits));
    if random.bool() { -magnitude } else { magnitude }
}

/// Three operands. The second is often close to the first, and the third to minus their product.
fn operands<F: Float>(random: &mut Rng) -> [F; 3] {
    let [a, b, c] = [(); 3].map(|()| operand::<F>(random));
    let mut near = |other: F, unrelated: F| match random.u8(..6) {
        0 => other,
        1 => other.next_up().value,
        2 | 3 if other.is_finite_non_zero() && unrelated.is_finite_non_zero() => {
            unrelated.scalbn(other.ilogb() - unrelated.ilogb() - random.i32(-2..2 * F::PRECISION as i32 + 4))
        }
        _ => unrelated,
    };
    let b = near(-a, b);
    [a, b, near(-(a * b).value, c)]
}

/// `minimum` or `maximum`, by the order of the one that wins.
fn extreme<F: Float>(a: F, b: F, winner: Ordering) -> F {
    match a.partial_cmp(&b) {
        Some(order) if order.then(b.is_negative().cmp(&a.is_negative())) == winner => a,
        Some(_) => b,
        None => F::NAN,
    }
}

/// The nearest integer of `bits` toward zero, and whether that needed no saturation.
fn truncate<F: Float>(a: F, is_signed: bool, bits: u32) -> (u128, bool) {
    let (unused, whole) = (128 - bits, if is_signed { a.to_i128(128).map(|n| n as u128) } else { a.to_u128(128) });
    let clamped = match is_signed {
        true => (whole.value as i128).clamp(i128::MIN >> unused, i128::MAX >> unused) as u128,
        false => whole.value.min(u128::MAX >> unused),
    };
    (clamped << unused >> unused, clamped == whole.value && !whole.status.contains(Status::INVALID_OP))
}

fn widen<F: FloatConvert<Quad>>(x: F) -> Quad {
    x.convert(&mut false).value
}

struct Sweep {
    float: Scalar,
    random: Rng,
    cases: Vec<Case>,
}

impl Sweep {
    /// Adds a case that computes `%r`. `sample` gives the bits of one row's operands, and of the right result.
    fn add(
        &mut self,
        types: &[Scalar],
        result: Scalar,
        text: &str,
        mut sample: impl FnMut(&mut Rng) -> (Vec<u128>, u128),
    ) {
        let loads = load_operands(&types.iter().map(Scalar::to_string).collect::<Vec<_>>(), 16);
        let instructions = format!("{loads}{}\nstore {result} %r, ptr %to", text.replace('T', &self.float.to_string()));
        let (rows, results): (Vec<_>, Vec<_>) = (0..ROWS).map(|_| sample(&mut self.random)).unzip();
        let bytes = |values: Vec<u128>| values.into_iter().flat_map(u128::to_le_bytes).collect::<Vec<_>>();
        let (rows, expected) = (rows.into_iter().map(bytes).collect(), Some(bytes(results)));
        let element = if result.is_float() { result } else { Scalar::Int(128) };
        self.cases.push(Case { instructions, rows, result: (element, 16), expected });
    }

    /// The same, from three floats.
    fn of_floats<F: Float>(&mut self, result: Scalar, text: &str, right: impl Fn([F; 3]) -> u128) {
        self.add(&[self.float; 3], result, text, |random| {
            let operands = operands::<F>(random);
            (operands.map(F::to_bits).to_vec(), right(operands))
        });
    }

    fn fill<F: FloatConvert<Quad>>(&mut self) {
        self.arithmetic::<F>();
        self.comparisons::<F>();
        self.exponents::<F>();
        INTEGER_WIDTHS.into_iter().for_each(|bits| self.integers::<F>(bits));
        self.conversions::<F, Half>(Scalar::Half);
        self.conversions::<F, BFloat>(Scalar::BFloat);
        self.conversions::<F, Single>(Scalar::Float);
        self.conversions::<F, Double>(Scalar::Double);
        self.conversions::<F, Quad>(Scalar::Fp128);
    }

    fn arithmetic<F: Float>(&mut self) {
        type Right<F> = fn([F; 3]) -> F;
        let atomic = "store T %a, ptr %to\natomicrmw fsub ptr %to, T %b monotonic\n%r = load T, ptr %to";
        let table: [(&str, Right<F>); 13] = [
            ("%r = fadd T %a, %b", |[a, b, _]| (a + b).value),
            ("%r = fsub T %a, %b", |[a, b, _]| (a - b).value),
            ("%r = fmul T %a, %b", |[a, b, _]| (a * b).value),
            ("%r = fdiv T %a, %b", |[a, b, _]| (a / b).value),
            ("%r = frem T %a, %b", |[a, b, _]| a.c_fmod(b).value),
            ("%r = fneg T %a", |[a, ..]| -a),
            ("%r = call T @llvm.fma(T %a, T %b, T %c)", |[a, b, c]| a.mul_add(b, c).value),
            ("%r = call T @llvm.copysign(T %a, T %b)", |[a, b, _]| a.copy_sign(b)),
            ("%r = call T @llvm.minimum(T %a, T %b)", |[a, b, _]| extreme(a, b, Ordering::Less)),
            ("%r = call T @llvm.maximum(T %a, T %b)", |[a, b, _]| extreme(a, b, Ordering::Greater)),
            ("%r = call T @llvm.minimumnum(T %a, T %b)", |[a, b, _]| {
                extreme(if a.is_nan() { b } else { a }, if b.is_nan() { a } else { b }, Ordering::Less)
            }),
            ("%r = call T @llvm.powi(T %a, i32 2)", |[a, ..]| (a * a).value),
            (if F::BITS < 128 { atomic } else { "%r = fsub T %a, %b" }, |[a, b, _]| (a - b).value),
        ];
        for (text, right) in table {
            self.of_floats(self.float, text, |operands| right(operands).to_bits());
        }
        for (rounding, name, _) in ROUNDINGS {
            let text = format!("%r = call T @llvm.{name}(T %a)");
            self.of_floats(self.float, &text, |[a, ..]: [F; 3]| a.round_to_integral(rounding).value.to_bits());
        }
    }

    fn comparisons<F: Float>(&mut self) {
        for (outcomes, name) in (1..).zip("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split(' ')) {
            self.of_floats(Scalar::Int(1), &format!("%r = fcmp {name} T %a, %b"), |[a, b, _]: [F; 3]| {
                let outcome = a.partial_cmp(&b).map_or(3, |order| (order as i8).rem_euclid(3));
                outcomes >> outcome & 1
            });
        }
    }

    fn exponents<F: Float>(&mut self) {
        self.add(&[self.float, Scalar::Int(32)], self.float, "%r = call T @llvm.ldexp(T %a, i32 %b)", |random| {
            let a = operand::<F>(random);
            let to_subnormals = F::MIN_EXP - if a.is_finite_non_zero() { a.ilogb() } else { 0 };
            let far = 3 * F::MAX_EXP;
            let powers =
                [random.i32(..), random.i32(-far..far), to_subnormals - random.i32(0..F::PRECISION as i32 + 2)];
            let power = powers[random.usize(..3)];
            (vec![a.to_bits(), (power as u32).into()], a.scalbn(power).to_bits())
        });
        let split = "%both = call {T, i32} @llvm.frexp(T %a)\n%part = extractvalue {T, i32} %both,";
        let fraction = format!("{split} 0\n%r = freeze T %part");
        self.of_floats(self.float, &fraction, |[a, ..]: [F; 3]| a.frexp(&mut 0).to_bits());
        let exponent = format!(
            "{split} 1\n%finite = call i1 @llvm.is.fpclass(T %a, i32 504)\n%r = select i1 %finite, i32 %part, i32 0"
        );
        self.of_floats(Scalar::Int(32), &exponent, |[a, ..]: [F; 3]| {
            if a.is_finite_non_zero() { ((a.ilogb() + 1) as u32).into() } else { 0 }
        });
    }

    fn integers<F: Float>(&mut self, bits: u32) {
        let (int, unused) = (Scalar::Int(bits), 128 - bits);
        for (sign, is_signed) in [('s', true), ('u', false)] {
            self.add(&[int], self.float, &format!("%r = {sign}itofp {int} %a to T"), |random| {
                let length = if random.bool() { bits } else { random.u32(1..=bits) };
                let a = near_tie(random, length);
                let right = if is_signed { F::from_i128((a << unused) as i128 >> unused) } else { F::from_u128(a) };
                (vec![a], right.value.to_bits())
            });
            let saturating = format!("%r = call {int} @llvm.fpto{sign}i.sat(T %a)");
            self.of_floats(int, &saturating, |[a, ..]: [F; 3]| truncate(a, is_signed, bits).0);
            self.add(&[self.float], int, &format!("%r = fpto{sign}i T %a to {int}"), |random| {
                let mut samples = std::iter::repeat_with(|| operand::<F>(random));
                let a = samples.find(|&a| truncate(a, is_signed, bits).1).unwrap_or(F::ZERO);
                (vec![a.to_bits()], truncate(a, is_signed, bits).0)
            });
        }
    }

    fn conversions<F: FloatConvert<Quad>, G: Float>(&mut self, to: Scalar)
    where
        Quad: FloatConvert<G>,
    {
        let right = |a: F, rounding| FloatConvert::<G>::convert_r(widen(a), rounding, &mut false).value.to_bits();
        if F::BITS != G::BITS {
            let text = format!("%r = {} T %a to {to}", if F::BITS < G::BITS { "fpext" } else { "fptrunc" });
            self.of_floats(to, &text, |[a, ..]| right(a, Round::NearestTiesToEven));
        }
        for (rounding, _, name) in ROUNDINGS.into_iter().filter(|_| F::BITS > G::BITS) {
            let text = format!("%r = call {to} @llvm.fptrunc.round(T %a, metadata !\"round.{name}\")");
            self.of_floats(to, &text, |[a, ..]| right(a, rounding));
        }
    }
}
