//! Writes random programs that have one defined result: no undefined behaviour, no poison, no choice left to the target.
//!
//! A program is a kernel of three buffers and a struct: `%in` is only read, `%mem` is read and written, and `%out`
//! receives every value that nothing else used. Each draws a few types and kinds of statement, so that values meet.
//! Leaving a statement out changes no random choice after it, which is what makes shrinking work.

mod calls;
mod control;
mod floats;
mod integers;
mod memory;
mod pointers;
mod reference;
mod values;
mod vectors;

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use self::pointers::{Pointer, Space};
use self::values::Value;
use crate::launch::{Argument, Launch, Passing};
use crate::types::{Scalar, Type};

const MEMORY_BYTES: u32 = 128;
const COPIED_BYTES: u32 = 48;
const LAUNCHES: usize = 2;

type Statement = fn(&mut Generator);

/// Every kind of statement, with its weight.
const STATEMENTS: &[(Statement, usize)] = &[
    (integers::arithmetic, 4),
    (integers::without_wrapping, 2),
    (integers::shift, 2),
    (integers::divide, 2),
    (integers::intrinsic, 3),
    (integers::idiom, 4),
    (values::select, 2),
    (values::cast, 4),
    (values::bitcast, 1),
    (floats::arithmetic, 3),
    (floats::intrinsic, 3),
    (floats::relaxed, 1),
    (vectors::lane, 2),
    (vectors::shuffle, 2),
    (vectors::reduce, 1),
    (vectors::masked, 1),
    (pointers::derive, 3),
    (pointers::merge, 1),
    (pointers::compare, 1),
    (pointers::far_and_back, 2),
    (pointers::lifetimes, 2),
    (memory::neighbours, 4),
    (memory::round_trip, 1),
    (memory::variable, 2),
    (memory::block, 1),
    (memory::atomic, 1),
    (memory::initialiser, 1),
    (control::branch, 2),
    (control::switch, 1),
    (control::counted_loop, 2),
    (control::array_loop, 1),
    (control::irreducible_loop, 1),
    (control::tangle, 2),
    (control::unused_poison, 1),
    (calls::call, 1),
    (calls::aggregate, 1),
    (values::observe_one, 1),
];

/// All that decides a program's text.
#[derive(Clone, Default)]
pub struct Recipe {
    pub seed: u64,
    /// Also use what llc cannot compile, or gets wrong.
    pub beyond_llc: bool,
    /// Do without variadic calls and dynamic allocas, which a target's first PTX version may lack.
    pub fits_oldest_ptx: bool,
    /// The numbers of the statements to leave out.
    pub removed: BTreeSet<u32>,
}

pub struct Program {
    /// Variables and device functions.
    pub helpers: String,
    /// The declarations that `kernel` needs if it is compiled without the helpers.
    pub declarations: String,
    pub kernel: String,
    pub launches: Vec<Launch>,
    pub statements: u32,
}

impl Recipe {
    pub fn program(&self) -> Program {
        Generator::new(self.clone()).kernel(|g| {
            pointers::module_regions(g);
            let count = g.random.u32(4..20);
            g.function_body(count);
        })
    }

    /// A kernel that only calls one external function of a random signature.
    pub fn external_call(&self) -> Program {
        Generator::new(self.clone()).kernel(calls::external_call)
    }
}

impl Program {
    pub fn text(&self) -> String {
        format!("{}{}", self.helpers, self.kernel)
    }
}

/// The function being written.
#[derive(Default)]
struct Body {
    allocas: String,
    text: String,
    /// The label of the current block.
    block: String,
    /// What later statements may use, and whether one has.
    values: Vec<(Value, bool)>,
    pointers: Vec<Pointer>,
    /// Allocas that are only loaded and stored whole.
    variables: Vec<(String, Type)>,
}

struct Generator {
    recipe: Recipe,
    random: Rng,
    types: Vec<Type>,
    kinds: Vec<Statement>,
    statements: u32,
    /// How many statements enclose the current one.
    depth: u32,
    names: u32,
    out_bytes: u32,
    helpers: String,
    declarations: String,
    body: Body,
}

impl Generator {
    fn new(recipe: Recipe) -> Self {
        let mut random = Rng::with_seed(recipe.seed);
        let mut kinds = vec![values::cast as Statement];
        let share = random.u8(2..8);
        kinds.extend(
            STATEMENTS.iter().filter(|_| random.u8(..8) < share).flat_map(|&(kind, weight)| vec![kind; weight]),
        );
        let (helpers, declarations, body) = Default::default();
        let types = Vec::new();
        let mut g = Self {
            recipe,
            random,
            types,
            kinds,
            statements: 0,
            depth: 0,
            names: 0,
            out_bytes: 0,
            helpers,
            declarations,
            body,
        };
        for is_float in [false, true, false, g.one_in(3)] {
            let scalar = g.any_scalar(is_float);
            let lanes = g.one_in(3).then(|| g.any_lanes(scalar));
            g.types.push(Type { scalar, lanes });
        }
        g
    }

    fn kernel(mut self, write_body: impl FnOnce(&mut Self)) -> Program {
        let name = format!("kernel{}", self.recipe.seed);
        let (input, memory) = (self.pick(&["", "noalias readonly"]), self.pick(&["", "noalias"]));
        let header = format!(
            "ptx_kernel void @{name}(ptr {input} %in, ptr {memory} %mem, ptr %out, ptr byval([{COPIED_BYTES} x i8]) align 16 %copy)"
        );
        let kernel = self.function(&header, |g| {
            g.body.pointers.push(Pointer::root("%in", Space::Global, MEMORY_BYTES, 64, false));
            g.body.pointers.push(Pointer::root("%mem", Space::Global, MEMORY_BYTES, 64, true));
            if g.one_in(3) {
                let is_written = g.one_in(2);
                g.body.pointers.push(Pointer::root("%copy", Space::Generic, COPIED_BYTES, 16, is_written));
            }
            write_body(g);
            "void".to_owned()
        });
        let launches = (0..LAUNCHES).map(|_| {
            let buffers = [
                self.input_bytes(),
                self.integer_bytes(MEMORY_BYTES),
                vec![0; (self.out_bytes as usize + 1).next_multiple_of(4)],
            ];
            let copied = Argument { passing: Passing::ByValue, ..Argument::buffer(self.integer_bytes(COPIED_BYTES)) };
            let arguments = buffers.map(Argument::buffer).into_iter().chain([copied]).collect();
            Launch { shape: ll2ptx::sim::Launch::new(&name), arguments }
        });
        let launches = launches.collect();
        Program {
            helpers: self.helpers,
            declarations: self.declarations,
            kernel,
            launches,
            statements: self.statements,
        }
    }

    /// The text of a function. `write_body` returns the operand of its `ret`.
    fn function(&mut self, header: &str, write_body: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::replace(&mut self.body, Body { block: "%entry".to_owned(), ..Body::default() });
        let result = self.scope(write_body);
        let Body { allocas, text, .. } = std::mem::replace(&mut self.body, outer);
        format!("define {header} {{\nentry:\n{allocas}{text}  ret {result}\n}}\n")
    }

    fn function_body(&mut self, statements: u32) {
        pointers::stack_regions(self);
        memory::declare_variables(self);
        let regions = self.body.pointers.clone();
        for _ in 0..statements {
            self.any_statement();
        }
        for region in regions.iter().filter(|region| region.is_writable && region.name != "%mem") {
            self.statement(|g| memory::observe_region(g, region));
        }
    }

    /// A few statements inside another, fewer the deeper it is.
    fn nested_statements(&mut self) {
        for _ in 0..self.random.u32(0..=4u32.saturating_sub(self.depth * 3 / 2)) {
            self.any_statement();
        }
    }

    fn any_statement(&mut self) {
        let kind = self.kinds[self.random.usize(..self.kinds.len())];
        self.statement(kind);
    }

    /// Writes one statement. If the recipe leaves it out, stand-ins define what it offered to later ones.
    fn statement(&mut self, write: impl FnOnce(&mut Self)) {
        let is_removed = self.recipe.removed.contains(&self.statements);
        self.statements += 1;
        let Body { allocas, text, block, values, pointers, .. } = &self.body;
        let (allocas, text, block, values, pointers) =
            (allocas.len(), text.len(), block.clone(), values.len(), pointers.len());
        let helpers = self.helpers.len();
        self.depth += 1;
        write(self);
        self.depth -= 1;
        if is_removed {
            self.helpers.truncate(helpers);
            self.body.allocas.truncate(allocas);
            self.body.text.truncate(text);
            self.body.block = block;
            let random = self.random.clone();
            let (values, pointers) = (self.body.values[values..].to_vec(), self.body.pointers[pointers..].to_vec());
            for (value, _) in values {
                let stand_in = self.input(value.ty);
                self.line(format!("{value:#} = bitcast {stand_in} to {}", value.ty));
            }
            pointers.iter().for_each(|pointer| pointers::stand_in(self, pointer));
            self.random = random;
        }
    }

    /// Runs `write`, then observes what it defined and did not use, and forgets its definitions.
    fn scope<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (values, pointers) = (self.body.values.len(), self.body.pointers.len());
        let result = write(self);
        for (value, _) in self.body.values.split_off(values).into_iter().filter(|(_, is_used)| !is_used) {
            self.statement(|g| g.observe(&value));
        }
        self.body.pointers.truncate(pointers);
        result
    }

    fn line(&mut self, text: String) {
        writeln!(self.body.text, "  {text}").expect("a string takes any text");
    }

    /// A fresh name, such as `%v7`, or `@table12.7` in program 12.
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        if stem.starts_with('@') {
            format!("{stem}{}.{}", self.recipe.seed, self.names)
        } else {
            format!("{stem}{}", self.names)
        }
    }

    fn alloca(&mut self, ty: impl std::fmt::Display, align: u32) -> String {
        let name = self.name("%slot");
        self.body.allocas += &format!("  {name} = alloca {ty}, align {align}\n");
        name
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// One of the words of `portable`, or of `beyond_llc` where the recipe allows.
    fn word(&mut self, portable: &'static str, beyond_llc: &'static str) -> &'static str {
        let extra = beyond_llc.split_whitespace().filter(|_| self.recipe.beyond_llc);
        self.pick(&portable.split_whitespace().chain(extra).collect::<Vec<_>>())
    }

    fn any_scalar(&mut self, is_float: bool) -> Scalar {
        let beyond_llc = self.recipe.beyond_llc;
        if is_float {
            let count = if beyond_llc && self.one_in(2) { 5 } else { 4 };
            return self.pick(&Scalar::FLOATS[..count]);
        }
        Scalar::Int(match self.random.u32(..10) {
            0 => self.random.u32(1..=64),
            1 if beyond_llc => self.random.u32(65..=260),
            2 if beyond_llc => self.pick(&[1, 2, 4, 24, 48, 96, 128, 256]),
            3 => self.pick(&[1, 128]),
            _ => self.pick(&[8, 8, 16, 16, 32, 32, 32, 64, 64]),
        })
    }

    fn any_lanes(&mut self, scalar: Scalar) -> u32 {
        match scalar.bits() {
            65.. => self.random.u32(2..=3),
            _ if self.recipe.beyond_llc && self.one_in(3) => self.random.u32(1..=9),
            ..=8 => self.pick(&[2, 4, 4, 8, 16]),
            _ => self.pick(&[2, 2, 3, 4, 4, 8]),
        }
    }

    /// One of the program's types, or of their lanes.
    fn any_type(&mut self) -> Type {
        let is_float = self.one_in(3);
        self.type_of_kind(is_float)
    }

    fn type_of_kind(&mut self, is_float: bool) -> Type {
        let types: Vec<_> = self.types.iter().copied().filter(|ty| ty.is_float() == is_float).collect();
        let ty = self.pick(&types);
        if self.one_in(6) { ty.element() } else { ty }
    }

    /// Whether memory and parameters may hold this type: llc gets vectors of bits and odd integers wrong there.
    fn is_passable(&self, ty: Type) -> bool {
        self.recipe.beyond_llc || ty.lanes.is_none() || (ty.width() >= 8 && ty.width().is_power_of_two())
    }

    fn passable_type(&mut self) -> Type {
        let ty = self.any_type();
        if self.is_passable(ty) { ty } else { ty.element() }
    }

    /// The narrowest type as wide as `ty` whose stores define every bit that they touch.
    fn storable(&self, ty: Type) -> Type {
        match ty.lanes {
            _ if ty.bits().is_multiple_of(8) && self.is_passable(ty) => ty,
            Some(_) if ty.width() < 64 => ty.of_int(ty.width().next_power_of_two().max(8)),
            _ => ty.of_int(ty.width().next_multiple_of(8)),
        }
    }
}

fn join<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
