//! The NVVM intrinsics as the installed LLVM defines them, and calls that exercise each.

use std::ops::Range;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::tools::{LLVM_BIN, output_of, text_of};

/// Those whose one legal immediate is a cache line, which their definitions do not say.
const TAKE_A_CACHE_LINE: [&str; 2] = ["llvm.nvvm.applypriority", "llvm.nvvm.discard"];

pub struct Definition {
    pub name: String,
    /// Whether its result depends on its arguments alone.
    pub is_pure: bool,
    results: Vec<Type>,
    /// Each with the values that it may have, if it must be a constant.
    params: Vec<(Type, Option<Range<u64>>)>,
}

enum Type {
    /// As an intrinsic's name would spell it: `v2f16`, `p3`.
    Fixed(String),
    /// The next type that the name spells.
    Overloaded,
    /// The same as the overloaded type with this number.
    Like(usize),
}

/// Reads `Intrinsics.td`.
pub fn definitions() -> Result<Vec<Definition>> {
    let include = text_of(Command::new(LLVM_BIN.join("llvm-config")).arg("--includedir"), "")?;
    let mut tblgen = Command::new(LLVM_BIN.join("llvm-tblgen"));
    let json = output_of(tblgen.args(["--dump-json", "-I", include.trim()]), r#"include "llvm/IR/Intrinsics.td""#)?;
    let records: Value = serde_json::from_slice(&json)?;
    let intrinsics = records["!instanceof"]["Intrinsic"].as_array().context("no intrinsics")?;
    let nvvm = intrinsics.iter().filter_map(Value::as_str).filter(|record| record.starts_with("int_nvvm_"));
    nvvm.map(|record| Definition::read(&records, record).with_context(|| format!("cannot read {record}"))).collect()
}

impl Type {
    fn read(record: &Value) -> Option<Self> {
        if let Some(number) = record["Number"].as_u64() {
            return Some(Self::Like(number as usize));
        }
        Some(match record["VT"]["def"].as_str()? {
            "iPTR" => Self::Fixed(format!("p{}", record["Sig"][1].as_u64().unwrap_or(0))),
            name if name.ends_with("Any") => Self::Overloaded,
            name => Self::Fixed(name.to_owned()),
        })
    }
}

/// A type as IR text spells it.
fn in_ir(mangled: &str) -> String {
    if let Some(vector) = mangled.strip_prefix('v') {
        let lane = vector.trim_start_matches(char::is_numeric);
        return format!("<{} x {}>", &vector[..vector.len() - lane.len()], in_ir(lane));
    }
    match mangled {
        "f16" => "half".into(),
        "bf16" => "bfloat".into(),
        "f32" => "float".into(),
        "f64" => "double".into(),
        _ => mangled.strip_prefix('p').map_or(mangled.into(), |space| format!("ptr addrspace({space})")),
    }
}

/// A constant that any operand of the type accepts, be it a barrier's number or a count of threads.
fn some_constant(ir_type: &str, index: usize) -> &'static str {
    match ir_type {
        "i1" => "true",
        "half" | "bfloat" | "float" | "double" => "1.0",
        "i16" | "i32" | "i64" if index == 1 => "32",
        "i16" | "i32" | "i64" => "4",
        _ => "zeroinitializer",
    }
}

impl Definition {
    fn read(records: &Value, record_name: &str) -> Option<Self> {
        let record = &records[record_name];
        let list = |field: &str| -> Option<Vec<&Value>> {
            record[field].as_array()?.iter().map(|item| Some(&records[item["def"].as_str()?])).collect()
        };
        let name = match record["LLVMName"].as_str()? {
            "" => record_name.replacen("int", "llvm", 1).replace('_', "."),
            name => name.to_owned(),
        };
        let properties = list("IntrProperties")?;
        let property = |class: &str, index: usize| {
            let is_of_class =
                |property: &Value| property["!superclasses"].as_array().is_some_and(|all| all.contains(&class.into()));
            properties.iter().find(|property| is_of_class(property) && property["ArgNo"] == index + 1)
        };
        let param = |(index, record): (usize, &Value)| {
            let values = property("ImmArg", index).map(|_| match property("Range", index) {
                Some(range) => range["Lower"].as_u64().unwrap_or(0)..range["Upper"].as_u64().unwrap_or(0),
                None if record["VT"]["def"] == "i1" => 0..2,
                None if TAKE_A_CACHE_LINE.iter().any(|start| name.starts_with(start)) => 128..129,
                None => 0..1,
            });
            Some((Type::read(record)?, values))
        };
        let params = list("ParamTypes")?.into_iter().enumerate().map(param).collect::<Option<_>>()?;
        let results = list("RetTypes")?.into_iter().map(Type::read).collect::<Option<_>>()?;
        let is_pure = properties.iter().any(|property| property["!name"] == "IntrNoMem");
        Some(Self { name, is_pure, results, params })
    }

    pub fn is_overloaded(&self) -> bool {
        self.results.iter().chain(self.params.iter().map(|(ty, _)| ty)).any(|ty| matches!(ty, Type::Overloaded))
    }

    /// Calls to `whole_name`, which is this one's with any overloaded types: with each flag at each of its values in
    /// turn, and once with constants for every number.
    pub fn calls(&self, whole_name: &str) -> Vec<Call> {
        let overloads: Vec<_> = whole_name[self.name.len()..].split('.').skip(1).collect();
        let mut unused = overloads.iter();
        let mut spell = |ty: &Type| match ty {
            Type::Fixed(mangled) => in_ir(mangled),
            Type::Overloaded => in_ir(unused.next().unwrap_or(&"p0")),
            Type::Like(number) => in_ir(overloads[*number]),
        };
        let result = match &self.results.iter().map(&mut spell).collect::<Vec<_>>()[..] {
            [] => "void".to_owned(),
            [only] => only.clone(),
            fields => format!("{{ {} }}", fields.join(", ")),
        };
        let types: Vec<_> = self.params.iter().map(|(ty, _)| spell(ty)).collect();

        let flags = || self.params.iter().map(|(_, values)| values.clone());
        let plain: Vec<_> = flags().map(|values| values.map(|values| values.start.to_string())).collect();
        let mut variants = vec![plain.clone()];
        for (index, values) in flags().enumerate().filter_map(|(index, values)| Some((index, values?))) {
            // Of a long range, only the ends.
            for value in values.clone().skip(1).filter(|value| values.end <= 16 || value + 1 == values.end) {
                variants.push(plain.clone());
                variants.last_mut().expect("just pushed")[index] = Some(value.to_string());
            }
        }
        let constant = |(index, (flag, ty)): (usize, (&Option<String>, &String))| {
            flag.clone().or_else(|| (!ty.starts_with("ptr")).then(|| some_constant(ty, index).to_owned()))
        };
        variants.push(plain.iter().zip(&types).enumerate().map(constant).collect());
        variants.dedup();

        let call = |constants: Vec<Option<String>>| {
            let arguments = types.iter().cloned().zip(constants).collect();
            Call { callee: whole_name.to_owned(), result: result.clone(), arguments }
        };
        variants.into_iter().map(call).collect()
    }
}

#[derive(Clone)]
pub struct Call {
    pub callee: String,
    pub result: String,
    /// Each type, with the argument if that is a constant.
    pub arguments: Vec<(String, Option<String>)>,
}

impl Call {
    fn typed_arguments(&self) -> impl Iterator<Item = String> {
        let typed = |(index, (ty, constant)): (usize, &(String, Option<String>))| match constant {
            Some(constant) => format!("{ty} {constant}"),
            None => format!("{ty} %a{index}"),
        };
        self.arguments.iter().enumerate().map(typed)
    }

    /// A function that makes this call on its parameters, and returns the result.
    pub fn wrapper(&self, name: &str) -> String {
        let params: Vec<_> = self.typed_arguments().filter(|argument| argument.contains('%')).collect();
        let (result, params) = (&self.result, params.join(", "));
        match result.as_str() {
            "void" => format!("define void @{name}({params}) {{\n  {self}\n  ret void\n}}\n"),
            _ => format!("define {result} @{name}({params}) {{\n  %r = {self}\n  ret {result} %r\n}}\n"),
        }
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "call {} @{}({})", self.result, self.callee, self.typed_arguments().collect::<Vec<_>>().join(", "))
    }
}
