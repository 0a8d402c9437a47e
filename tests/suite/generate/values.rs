//! Where operands come from and where results go, and the statements that take any type.

use std::fmt;

use super::choices::NARROW_FLOATS;
use super::{BIT, Generator, Kept, floats, join, reference};
use crate::types::{Scalar, Type};

/// `%in` holds integers, then a section for each float type, then room for the longest vector to run over.
const INTEGER_BYTES: u32 = 256;
const FLOAT_BYTES: u32 = 128;
const SPARE_BYTES: u32 = 384;
/// The most alignment that an access to `%in` or `%out` claims.
const MOST_ALIGN: u32 = 32;

/// An operand. It displays as `i32 %v`, and under `{:#}` as `%v`.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub name: String,
}

impl Value {
    pub fn new(ty: Type, name: impl Into<String>) -> Self {
        Self { ty, name: name.into() }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { f.write_str(&self.name) } else { write!(f, "{} {}", self.ty, self.name) }
    }
}

/// A constant with `lane` in every lane.
pub fn splat(ty: Type, lane: impl fmt::Display) -> Value {
    match ty.lanes {
        Some(_) => Value::new(ty, format!("splat ({} {lane})", ty.scalar)),
        None => Value::new(ty, lane.to_string()),
    }
}

/// The last operand of `abs`, `ctlz` and `cttz`, which makes them defined everywhere.
pub fn never_poison() -> Value {
    splat(BIT, false)
}

/// The integer with bits `from..to` set.
pub fn ones(ty: Type, from: u32, to: u32) -> Value {
    let mut digits = vec![0; ty.width().div_ceil(4) as usize];
    for bit in from..to {
        digits[bit as usize / 4] |= 1 << (bit % 4);
    }
    let hex: String = digits.iter().rev().map(|digit| format!("{digit:X}")).collect();
    splat(ty, format!("u0x{hex}"))
}

/// The least signed integer, which is also the sign of a float.
pub fn sign_bit(ty: Type) -> Value {
    ones(ty, ty.width() - 1, ty.width())
}

impl Generator {
    pub fn emit(&mut self, ty: Type, instruction: String) -> Value {
        let value = Value::new(ty, self.name("%v"));
        self.line(format!("{value:#} = {instruction}"));
        value
    }

    /// Defines `to` as `from`.
    pub fn copy(&mut self, from: &Value, to: &Value) {
        self.line(format!("{to:#} = bitcast {from} to {}", to.ty));
    }

    pub fn op(&mut self, opcode: &str, a: &Value, b: &Value) -> Value {
        let result = self.emit(a.ty, format!("{opcode} {a}, {b:#}"));
        // The host divides a vector of one odd lane with whatever bits lie above it.
        let divides = ["udiv", "urem", "sdiv", "srem"].iter().any(|name| opcode.starts_with(name));
        if divides && a.ty.lanes == Some(1) {
            self.on_the_host(&result, &[a, b], |g, lanes| {
                g.op(opcode.trim_end_matches(" exact"), &lanes[0], &lanes[1])
            });
        } else if opcode == "sdiv exact" && a.ty.width() > 128 {
            // Its back end aborts on this, if the divisor is a power of two.
            self.whole_on_the_host(&result, |g| g.op("sdiv", a, b));
        }
        result
    }

    pub fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        let opcode = if a.ty.is_float() { "fcmp" } else { "icmp" };
        self.emit(a.ty.of_int(1), format!("{opcode} {predicate} {a}, {b:#}"))
    }

    pub fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        self.emit(a.ty, format!("select {condition}, {a}, {b}"))
    }

    pub fn cast(&mut self, opcode: &str, value: &Value, to: Type) -> Value {
        self.emit(to, format!("{opcode} {value} to {to}"))
    }

    pub fn intrinsic(&mut self, name: &str, ty: Type, operands: &[&Value]) -> Value {
        self.emit(ty, format!("call {ty} @llvm.{name}({})", join(operands)))
    }

    /// Truncates an integer, or extends it with `extension`.
    pub fn resize(&mut self, extension: &str, value: &Value, width: u32) -> Value {
        if width == value.ty.width() {
            return value.clone();
        }
        let opcode = if width < value.ty.width() { "trunc" } else { extension };
        self.cast(opcode, value, value.ty.of_int(width))
    }

    /// A float's bits, or an integer itself.
    pub fn bits_of(&mut self, value: &Value) -> Value {
        if value.ty.is_float() { self.cast("bitcast", value, value.ty.of_int(value.ty.width())) } else { value.clone() }
    }

    /// A copy of a value that has been through volatile memory, so that the compiler knows nothing about it.
    pub fn out_of_sight(&mut self, value: &Value) -> Value {
        let ty = self.storable(value.ty);
        let slot = self.natural_alloca(ty);
        let widened = self.resize("zext", value, ty.width());
        self.store_to("store volatile", &widened, &format!("ptr {slot}"));
        let copy = self.load_from("load volatile", ty, &format!("ptr {slot}"));
        self.resize("zext", &copy, value.ty.width())
    }

    /// The same for a function's address, which makes calls of it indirect.
    pub fn function_out_of_sight(&mut self, function: &str) -> String {
        let slot = self.alloca("ptr", 8);
        let callee = self.name("%callee");
        self.line(format!("store volatile ptr {function}, ptr {slot}"));
        self.line(format!("{callee} = load volatile ptr, ptr {slot}"));
        callee
    }

    /// Offers a value to later statements.
    pub fn keep(&mut self, value: Value) {
        let is_constant = !value.name.starts_with('%');
        let is_known = self.body.values.iter().any(|kept| kept.value.name == value.name);
        if !is_constant && !is_known {
            self.body.values.push(Kept { value, is_used: false });
        }
    }

    pub fn keep_all(&mut self, values: &[Value]) {
        for value in values {
            self.keep(value.clone());
        }
    }

    /// A value that an earlier statement kept, more likely a recent one.
    fn kept(&mut self, is_wanted: impl Fn(Type) -> bool) -> Option<Value> {
        let values = &self.body.values;
        let fitting: Vec<_> = (0..values.len()).filter(|&index| is_wanted(values[index].value.ty)).collect();
        let index = self.pick_recent(&fitting)?;
        // Now and then it is still observed, so that it has several uses.
        let is_enough = self.random.u8(..3) != 0;
        let kept = &mut self.body.values[index];
        kept.is_used |= is_enough;
        Some(kept.value.clone())
    }

    /// Any value of a type, constants included.
    pub fn operand(&mut self, ty: Type) -> Value {
        if self.one_in(4) { self.constant(ty) } else { self.variable(ty) }
    }

    /// A value that is not known until the program runs.
    pub fn variable(&mut self, ty: Type) -> Value {
        let kept = match self.random.u8(..8) {
            0 => None,
            1 => self.kept(|other| other.lanes == ty.lanes).map(|other| self.convert(&other, ty)),
            _ => self.kept(|other| other == ty),
        };
        kept.unwrap_or_else(|| self.input(ty))
    }

    /// A run-time integer under `limit`.
    pub fn below(&mut self, ty: Type, limit: u32) -> Value {
        let value = self.variable(ty);
        let is_always_below = ty.width() < u32::BITS && limit >= 1 << ty.width();
        if is_always_below {
            value
        } else if limit.is_power_of_two() {
            self.op("and", &value, &splat(ty, limit - 1))
        } else {
            self.op("urem", &value, &splat(ty, limit))
        }
    }

    pub fn scalar_condition(&mut self) -> Value {
        self.condition(BIT)
    }

    /// A comparison with one result for each of `ty`'s lanes.
    pub fn condition(&mut self, ty: Type) -> Value {
        if self.one_in(5) {
            return self.variable(ty.of_int(1));
        }
        let ty = ty.of(self.any_type().scalar);
        let a = self.variable(ty);
        let b = self.operand(ty);
        let predicate = if ty.is_float() {
            self.word("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true false")
        } else {
            self.word("eq ne ugt uge ult ule sgt sge slt sle")
        };
        self.compare(predicate, &a, &b)
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        if ty.lanes.is_some() && self.one_in(2) {
            let lanes: Vec<_> = (0..ty.count()).map(|_| self.constant(ty.element())).collect();
            return Value::new(ty, format!("<{}>", join(lanes)));
        }
        if ty.is_float() {
            return floats::constant(ty, floats::interesting_bits(&mut self.random, ty.scalar));
        }
        let width = ty.width();
        let bit = self.random.u32(..ty.width());
        match self.random.u8(..8) {
            0 => ones(ty, bit, bit + 1),
            1 => ones(ty, 0, bit + 1),
            2 => ones(ty, self.pick(&[bit, width - 1]), width),
            // Signed numbers of the full width, of fewer bits, and near zero.
            3 => splat(ty, self.random.i128(..) >> 128u32.saturating_sub(width)),
            4 => splat(ty, self.random.i128(..) >> 127u32.saturating_sub(bit)),
            _ => splat(ty, i128::from(self.random.i8(-3..=12)) % (1 << width.min(8))),
        }
    }

    /// A value read from `%in`.
    pub fn input(&mut self, ty: Type) -> Value {
        let stored = self.storable(ty);
        let align = stored.natural_align().min(MOST_ALIGN);
        let offset = match Scalar::FLOATS.iter().position(|&float| float == ty.scalar) {
            Some(section) => INTEGER_BYTES + section as u32 * FLOAT_BYTES + self.random.u32(..FLOAT_BYTES),
            None => self.random.u32(..INTEGER_BYTES),
        };
        let address = self.name("%p");
        self.line(format!("{address} = getelementptr inbounds i8, ptr %in, i64 {}", offset / align * align));
        let value = self.load_from("load", stored, &format!("ptr {address}, align {align}"));
        self.resize("zext", &value, ty.width())
    }

    pub fn input_bytes(&mut self) -> Vec<u8> {
        let mut bytes = self.integer_bytes(INTEGER_BYTES);
        for float in Scalar::FLOATS {
            for _ in 0..FLOAT_BYTES * 8 / float.bits() {
                let bits = floats::interesting_bits(&mut self.random, float);
                bytes.extend(&bits.to_le_bytes()[..float.bits() as usize / 8]);
            }
        }
        bytes.extend(self.integer_bytes(SPARE_BYTES));
        bytes
    }

    /// Bytes that make small, extreme and arbitrary integers at every width.
    pub fn integer_bytes(&mut self, count: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        while bytes.len() < count as usize {
            // Up to 16 bytes, at an offset that is aligned for them.
            let log_size = self.random.usize(..5).min(bytes.len().trailing_zeros() as usize);
            let size = 1 << log_size;
            let sign = 1i128 << (size * 8 - 1);
            let value = match self.random.u8(..6) {
                0 => self.random.i128(-2..10),
                1 => self.pick(&[sign, !sign, -1, 0]),
                2 => self.random.i128(..) >> (128 - size * 4),
                _ => self.random.i128(..),
            };
            bytes.extend(&value.to_le_bytes()[..size]);
        }
        bytes.truncate(count as usize);
        bytes
    }

    /// Stores a value in a place of its own in `%out`.
    pub fn observe(&mut self, value: &Value) {
        let extension = self.word("zext sext");
        let width = self.storable(value.ty).width();
        let widened = self.resize(extension, value, width);
        // The host repeats the lower lanes of a vector of bits that it has spilled.
        if value.ty.is_bit_packed() && value.ty.width() == 1 && width > 1 {
            self.on_the_host(&widened, &[value], |g, lane| g.resize(extension, &lane[0], width));
        }
        let value = self.with_defined_bits(&widened);
        let align = value.ty.natural_align().min(MOST_ALIGN);
        let address = self.reserve_output(value.ty.bytes(), align);
        self.store_to("store", &value, &format!("ptr {address}, align {align}"));
    }

    pub fn reserve_output(&mut self, bytes: u32, align: u32) -> String {
        let address = self.name("%p");
        let offset = self.out_bytes.next_multiple_of(align);
        self.out_bytes = offset + bytes;
        self.line(format!("{address} = getelementptr inbounds i8, ptr %out, i64 {offset}"));
        address
    }

    /// Any conversion to `to`, which has as many lanes.
    pub fn convert(&mut self, value: &Value, to: Type) -> Value {
        if value.ty.is_float() || to.is_float() {
            return floats::convert(self, value, to);
        }
        let extension = self.word("zext sext");
        self.resize(extension, value, to.width())
    }
}

pub fn select(g: &mut Generator) {
    let ty = g.any_type();
    let shape = g.pick(&[ty, ty, ty.element()]);
    let condition = g.condition(shape);
    let a = g.variable(ty);
    let b = g.operand(ty);
    let mut result = g.select(&condition, &a, &b);
    if g.one_in(6) {
        result = g.emit(ty, format!("freeze {result}"));
    }
    g.keep(condition);
    g.keep(result);
}

pub fn cast(g: &mut Generator) {
    let ty = g.any_type();
    let mut value = g.operand(ty);
    for _ in 0..g.random.u8(1..3) {
        let is_float = g.one_in(3);
        let scalar = if g.one_in(2) { g.any_scalar(is_float) } else { g.any_type().scalar };
        value = g.convert(&value, ty.of(scalar));
    }
    g.keep(value);
}

pub fn bitcast(g: &mut Generator) {
    let ty = g.passable_type();
    let value = g.operand(ty);
    let value = g.with_defined_bits(&value);
    let types = bitcast_types(g, ty);
    let to = g.pick(&types);
    let result = g.cast("bitcast", &value, to);
    if ty.is_bit_packed() || to.is_bit_packed() {
        g.whole_on_the_host(&result, |g| reference::bitcast(g, &value, to));
    }
    g.keep(result);
}

/// Types with as many bits as `ty`, the likelier ones twice.
fn bitcast_types(g: &Generator, ty: Type) -> Vec<Type> {
    let integers = [1, 2, 4, 8, 8, 16, 32, 64, ty.bits()].map(Scalar::Int);
    let floats: &[Scalar] = if g.recipe.beyond_llc { &Scalar::FLOATS } else { &NARROW_FLOATS };
    let mut types = Vec::new();
    for &scalar in integers.iter().chain(floats) {
        let width = scalar.bits();
        let count = ty.bits() / width;
        if count * width != ty.bits() || width > 256 || count > 16 {
            continue;
        }
        let to = Type { scalar, lanes: if count > 1 { Some(count) } else { None } };
        // LLVM folds a constant wrongly if neither width of lane divides the other.
        let lanes_nest = width.is_multiple_of(ty.width()) || ty.width().is_multiple_of(width);
        if lanes_nest && g.is_passable(to) {
            types.push(to);
        }
    }
    types.push(ty);
    types
}

pub fn observe_one(g: &mut Generator) {
    if let Some(value) = g.kept(|_| true) {
        g.observe(&value);
    }
}
