//! Aggregates, and calls: direct, indirect, recursive and variadic.

use super::pointers::{Pointer, Space};
use super::values::{Value, splat};
use super::{Generator, join};

use crate::types::{Scalar, Type};

/// A type made of structs and arrays, or a single value.
#[derive(Clone)]
struct Shape {
    text: String,
    /// Each value in it, after its indices.
    leaves: Vec<(Vec<u32>, Type)>,
    /// At least the type's alignment, on the host too.
    align: u32,
    is_packed: bool,
}

#[derive(Clone)]
enum Parameter {
    /// With its attribute.
    Direct(Shape, &'static str),
    ByValue(Shape),
    /// A copy of the bytes behind a generic pointer, which the callee uses as any other memory.
    Copied(Pointer),
    /// Has the same name in the callee as in the caller.
    Pointer(Pointer),
}

struct Signature {
    result: Shape,
    result_attribute: &'static str,
    parameters: Vec<Parameter>,
    /// The types that follow the named parameters, if it is variadic.
    rest: Vec<Type>,
}

impl Shape {
    fn any(g: &mut Generator, depth: u32) -> Self {
        if depth == 0 || g.one_in(3) {
            let ty = g.passable_type();
            // llc writes two bytes for a field of 2 to 7 bits.
            let ty = if !g.recipe.beyond_llc && (2..8).contains(&ty.width()) { Type::int(8) } else { ty };
            let align = ty.bytes().next_power_of_two();
            return Self { text: ty.to_string(), leaves: vec![(Vec::new(), ty)], align, is_packed: false };
        }
        let (count, is_array, is_packed) = (g.random.usize(1..4), g.one_in(3), g.one_in(5));
        let first = Self::any(g, depth - 1);
        let fields: Vec<_> =
            (0..count).map(|_| if is_array { first.clone() } else { Self::any(g, depth - 1) }).collect();
        let list = join(fields.iter().map(|field| &field.text));
        let text = match (is_array, is_packed) {
            (true, _) => format!("[{count} x {}]", first.text),
            (false, true) => format!("<{{{list}}}>"),
            (false, false) => format!("{{{list}}}"),
        };
        let leaves = (0..).zip(&fields).flat_map(|(index, field)| {
            field.leaves.iter().map(move |(path, ty)| ([&[index], &path[..]].concat(), *ty))
        });
        let align = fields.iter().map(|field| field.align).filter(|_| is_array || !is_packed).max().unwrap_or(1);
        Self {
            text,
            leaves: leaves.collect(),
            align,
            is_packed: is_packed || fields.iter().any(|field| field.is_packed),
        }
    }

    fn extension(&self, g: &mut Generator) -> &'static str {
        match self.leaves[..] {
            [(ref path, ty)] if path.is_empty() && ty == Type::int(ty.width().min(31)) => {
                g.pick(&["", "signext", "zeroext"])
            }
            _ => "",
        }
    }

    /// Makes a value of this type, and returns its name.
    fn build(&self, g: &mut Generator) -> String {
        self.leaves.iter().fold("poison".to_owned(), |whole, (path, ty)| {
            let leaf = g.operand(*ty);
            if path.is_empty() {
                return leaf.name;
            }
            let name = g.name("%whole");
            g.line(format!("{name} = insertvalue {} {whole}, {leaf}, {}", self.text, join(path)));
            name
        })
    }

    fn unpack(&self, g: &mut Generator, whole: &str) {
        for (path, ty) in &self.leaves {
            let leaf = match path.is_empty() {
                true => Value { ty: *ty, name: whole.to_owned() },
                false => g.emit(*ty, format!("extractvalue {} {whole}, {}", self.text, join(path))),
            };
            g.keep(leaf);
        }
    }

    /// Reads each leaf in memory, and overwrites some.
    fn visit(&self, g: &mut Generator, base: &str) {
        let align = if self.is_packed { ", align 1" } else { "" };
        for (path, ty) in &self.leaves {
            let (address, indices) = (g.name("%p"), join([0].iter().chain(path).map(|index| format!("i32 {index}"))));
            g.line(format!("{address} = getelementptr inbounds {}, ptr {base}, {indices}", self.text));
            let leaf = g.load_from("load", *ty, &format!("ptr {address}{align}"));
            if g.one_in(5) {
                let other = g.constant(*ty);
                g.store_to("store", &other, &format!("ptr {address}{align}"));
            }
            g.keep(leaf);
        }
    }

    fn spill(&self, g: &mut Generator, whole: &str) -> String {
        let slot = g.alloca(&self.text, self.align);
        g.line(format!("store {} {whole}, ptr {slot}, align {}", self.text, self.align));
        slot
    }
}

impl Parameter {
    fn ty(&self) -> String {
        match self {
            Self::Direct(shape, _) => shape.text.clone(),
            Self::ByValue(_) | Self::Copied(_) => "ptr".to_owned(),
            Self::Pointer(pointer) => pointer.space.to_string(),
        }
    }

    fn with(&self, name: &str) -> String {
        match self {
            Self::Direct(shape, attribute) => format!("{} {attribute} {name}", shape.text),
            Self::ByValue(shape) => format!("ptr byval({}) align {} {name}", shape.text, shape.align),
            Self::Copied(Pointer { size, align, name, .. }) => format!("ptr byval([{size} x i8]) align {align} {name}"),
            Self::Pointer(pointer) => pointer.to_string(),
        }
    }
}

impl Signature {
    fn any(g: &mut Generator, most_parameters: u8) -> Self {
        let shape = |g: &mut Generator| {
            let depth = g.pick(&[0, 0, 0, 1, 1, 2]);
            Shape::any(g, depth)
        };
        let parameter = |g: &mut Generator| {
            let shape = shape(g);
            // llc loses one of two neighbouring `i1` fields when it copies a byval object.
            let is_copyable = g.recipe.beyond_llc || shape.leaves.iter().all(|(_, ty)| ty.width() > 1);
            if g.one_in(4) && is_copyable {
                Parameter::ByValue(shape)
            } else {
                Parameter::Direct(shape.clone(), shape.extension(g))
            }
        };
        let mut parameters: Vec<_> = (0..g.random.u8(..=most_parameters)).map(|_| parameter(g)).collect();
        let pointer = g.region(1, false).filter(|pointer| pointer.name.starts_with('%') && pointer.name != "%in");
        parameters.extend(pointer.map(|pointer| {
            match pointer.space == Space::Generic && pointer.size >= 8 && g.one_in(3) {
                true => Parameter::Copied(Pointer::root(
                    &pointer.name,
                    Space::Generic,
                    pointer.size.min(40) / 8 * 8,
                    pointer.align.min(8),
                    g.one_in(2),
                )),
                false => Parameter::Pointer(pointer),
            }
        }));
        let promoted = [Scalar::Int(32), Scalar::Int(64), Scalar::Double].map(|scalar| Type { scalar, lanes: None });
        let count = if g.recipe.fits_oldest_ptx { 0 } else { g.pick(&[0, 0, 0, 0, 1, 4]) };
        let rest = (0..count).map(|_| g.pick(&promoted)).collect();
        let result = shape(g);
        Self { result_attribute: result.extension(g), result, parameters, rest }
    }

    /// `%fuel` bounds recursion.
    fn header(&self, function: &str) -> String {
        let named = self.parameters.iter().enumerate().map(|(index, parameter)| parameter.with(&format!("%a{index}")));
        let list = self.list(["ptr %in", "ptr %out", "i32 %fuel"], named);
        format!("{} {} {function}({list})", self.result_attribute, self.result.text)
    }

    fn list(&self, first: [&str; 3], named: impl Iterator<Item = String>) -> String {
        join(first.map(String::from).into_iter().chain(named).chain((!self.rest.is_empty()).then(|| "...".to_owned())))
    }

    fn call(&self, g: &mut Generator, callee: &str, fuel: &Value) {
        let (mut arguments, mut copied) =
            (vec!["ptr %in".to_owned(), "ptr %out".to_owned(), fuel.to_string()], Vec::new());
        for parameter in &self.parameters {
            let name = match parameter {
                Parameter::Direct(shape, _) => shape.build(g),
                Parameter::ByValue(shape) => {
                    let whole = shape.build(g);
                    let slot = shape.spill(g, &whole);
                    copied.push((shape, slot.clone()));
                    slot
                }
                Parameter::Pointer(_) | Parameter::Copied(_) => String::new(),
            };
            arguments.push(parameter.with(&name));
        }
        arguments.extend(self.rest.iter().map(|&ty| g.operand(ty).to_string()));
        let (result, types) =
            (g.name("%result"), self.list(["ptr", "ptr", "i32"], self.parameters.iter().map(Parameter::ty)));
        g.line(format!(
            "{result} = call {} {} ({types}) {callee}({})",
            self.result_attribute,
            self.result.text,
            join(arguments)
        ));
        self.result.unpack(g, &result);
        // What the callee wrote to its copy must not show here.
        copied.into_iter().for_each(|(shape, slot)| shape.visit(g, &slot));
    }

    /// Writes a function of this signature, and returns its name.
    fn define(&self, g: &mut Generator, linkage: &str, write_body: impl FnOnce(&mut Generator, &str)) -> String {
        let name = g.name("@function").replace('.', "_");
        let text = g.function(&format!("{linkage} {}", self.header(&name)), |g| {
            for (index, parameter) in self.parameters.iter().enumerate() {
                match parameter {
                    Parameter::Direct(shape, _) => shape.unpack(g, &format!("%a{index}")),
                    Parameter::ByValue(shape) => shape.visit(g, &format!("%a{index}")),
                    Parameter::Pointer(pointer) | Parameter::Copied(pointer) => g.body.pointers.push(pointer.as_root()),
                }
            }
            if !self.rest.is_empty() {
                let list = g.alloca("[32 x i8]", 8);
                g.line(format!("call void @llvm.va_start(ptr {list})"));
                for &ty in &self.rest {
                    let value = next_argument(g, &list, ty);
                    g.keep(value);
                }
                g.line(format!("call void @llvm.va_end(ptr {list})"));
            }
            write_body(g, &name);
            format!("{} {}", self.result.text, self.result.build(g))
        });
        g.helpers += &text;
        name
    }

    fn recurse(&self, g: &mut Generator, function: &str) {
        let ([deeper, done], fuel) =
            (["%deeper", "%done"].map(|stem| g.name(stem)), Value { ty: Type::int(32), name: "%fuel".to_owned() });
        let has_fuel = g.compare("ne", &fuel, &splat(fuel.ty, 0));
        g.branch(&has_fuel, &deeper, &done);
        g.start(&deeper);
        let less = g.op("sub", &fuel, &splat(fuel.ty, 1));
        g.scope(|g| self.call(g, function, &less));
        g.continue_at(&done);
    }
}

/// `va_arg`, or what clang writes in its place. llc's own `va_arg` takes a generic address for a local one.
fn next_argument(g: &mut Generator, list: &str, ty: Type) -> Value {
    let va_arg = format!("va_arg ptr {list}, {ty}");
    if g.recipe.beyond_llc && g.one_in(2) {
        return g.emit(ty, va_arg);
    }
    let (name, size) = (g.name("%v"), ty.bytes());
    let steps = [
        format!("{name}.cursor = load ptr, ptr {list}"),
        format!("{name}.past = getelementptr i8, ptr {name}.cursor, i32 {}", size - 1),
        format!("{name}.at = call ptr @llvm.ptrmask(ptr {name}.past, i64 -{size})"),
        format!("{name}.next = getelementptr i8, ptr {name}.at, i32 {size}"),
        format!("store ptr {name}.next, ptr {list}"),
        format!("{name} = load {ty}, ptr {name}.at"),
    ];
    g.line(steps.join("  "));
    g.respell(|g| g.line(format!("{name} = {va_arg}")));
    Value { ty, name }
}

pub fn call(g: &mut Generator) {
    if g.depth > 2 {
        return;
    }
    let signature = Signature::any(g, 3);
    let define = |g: &mut Generator| {
        // llc reads past the end of an internal function's byval parameter.
        let has_copies =
            signature.parameters.iter().any(|it| matches!(it, Parameter::ByValue(_) | Parameter::Copied(_)));
        let linkage = if g.one_in(2) && (g.recipe.beyond_llc || !has_copies) { "internal" } else { "" };
        signature.define(g, linkage, |g, name| {
            if g.one_in(4) {
                g.statement(|g| signature.recurse(g, name));
            }
            let count = g.random.u32(..4);
            g.function_body(count);
        })
    };
    let mut callee = define(g);
    if g.one_in(4) {
        let (other, condition, chosen) = (define(g), g.condition(Type::int(1)), g.name("%callee"));
        g.line(format!("{chosen} = select {condition}, ptr {callee}, ptr {other}"));
        callee = chosen;
    }
    let fuel = splat(Type::int(32), g.random.u8(..3));
    signature.call(g, &callee, &fuel);
}

/// Calls a function that observes all its arguments, and declares it.
pub fn external_call(g: &mut Generator) {
    let signature = Signature::any(g, 6);
    let callee = signature.define(g, "", |g, _| {
        for (value, _) in std::mem::take(&mut g.body.values) {
            g.observe(&value);
        }
    });
    g.declarations += &format!("declare {}\n", signature.header(&callee));
    signature.call(g, &callee, &splat(Type::int(32), 0));
}

/// Builds an aggregate, and takes it apart after a select or a trip through memory.
pub fn aggregate(g: &mut Generator) {
    let shape = Shape::any(g, 2);
    let (whole, result, ty) = (shape.build(g), g.name("%whole"), &shape.text);
    if g.one_in(2) {
        let (condition, other) =
            (g.condition(Type::int(1)), if g.one_in(2) { shape.build(g) } else { "zeroinitializer".to_owned() });
        g.line(format!("{result} = select {condition}, {ty} {whole}, {ty} {other}"));
    } else {
        let slot = shape.spill(g, &whole);
        shape.visit(g, &slot);
        g.line(format!("{result} = load {ty}, ptr {slot}, align {}", shape.align));
    }
    shape.unpack(g, &result);
}
