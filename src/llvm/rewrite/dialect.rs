//! The intrinsics of NVIDIA's NVVM IR that LLVM lacks, as the ones that LLVM has.
//!
//! NVVM passes as a constant operand what LLVM puts in the name, such as a shuffle's direction.

use super::Rewriter;
use crate::diagnostic::Diagnostic;
use crate::llvm::handles::{Builder, Ty, Val};

const PREFIX: &str = "llvm.nvvm.";

/// The intrinsic that a call becomes, less [`PREFIX`], and its arguments.
type Translation = (String, Vec<Val>);

impl Rewriter<'_, '_> {
    pub(super) fn translate_nvvm_dialect(&self) -> Result<(), Vec<Diagnostic>> {
        let mut errors = Vec::new();
        for function in self.unit.declarations(PREFIX).into_iter().filter(|function| function.intrinsic_id() == 0) {
            let name = function.name()[PREFIX.len()..].to_owned();
            // A function's calls tend to share their fault, so one is reported.
            let fault = function.calls().into_iter().find_map(|call| {
                let cause = match translate(&name, call.arguments()) {
                    Ok(translation) => self.replace_call(call, translation?).err()?,
                    Err(cause) => cause,
                };
                Some(call.blame(Diagnostic::error(format!("`{PREFIX}{name}` {cause}"))))
            });
            errors.extend(fault.map(|error| error.remedy("see NVIDIA's NVVM IR specification for its forms")));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn replace_call(&self, call: Val, (name, arguments): Translation) -> Result<(), String> {
        let overloads: Vec<_> = arguments.iter().map(|argument| argument.ty()).filter(|ty| ty.is_pointer()).collect();
        let intrinsic = self.unit.intrinsic(&format!("{PREFIX}{name}"), &overloads).ok_or("has no such form")?;
        let parameters = intrinsic.value_type().params();
        let wrong_type = || "has the wrong type".to_owned();
        if !all_cast(arguments.iter().map(|argument| argument.ty()), &parameters) {
            return Err(wrong_type());
        }
        let builder = Builder::before(call);
        let arguments: Vec<_> =
            arguments.iter().zip(parameters).map(|(&argument, ty)| builder.bit_cast(argument, ty)).collect();
        let result = adapt(&builder, builder.call(intrinsic, &arguments), call.ty()).ok_or_else(wrong_type)?;
        call.replace_instruction(result);
        Ok(())
    }
}

/// `None` for a name that is not NVVM's either, which the back end reports. An error is worded to follow the name.
fn translate(name: &str, mut arguments: Vec<Val>) -> Result<Option<Translation>, String> {
    let mut choose = |index, choices| take_choice(&mut arguments, index, choices);
    let parts: Vec<_> = name.split('.').collect();
    let translated = match parts[..] {
        ["shfl", "sync", "i32"] => {
            format!("shfl.sync.{}.i32p", choose(1, &[(0, "idx"), (1, "up"), (2, "down"), (3, "bfly")])?)
        }
        ["vote", "sync"] => format!("vote.{}.sync", choose(1, &[(0, "all"), (1, "any"), (2, "uni"), (3, "ballot")])?),
        ["match", "all", "sync", "i32" | "i64"] => format!("{name}p"),
        ["membar"] => {
            choose(0, &[(0, "membar.gl"), (1, "membar.cta"), (2, "membar.sys"), (4, "fence.sc.cluster")])?.into()
        }
        ["cluster", "barrier"] => {
            format!("barrier.cluster.{}", choose(0, &[(0, "arrive"), (1, "wait"), (0x10, "arrive.relaxed")])?)
        }
        ["hmma", shape, "ld", fragment @ ("a" | "b"), ..] => {
            format!("wmma.{shape}.load.{fragment}.{}.stride.f16", choose(2, LAYOUTS)?)
        }
        ["hmma", shape, "ld", "c", element, ..] => {
            format!("wmma.{shape}.load.c.{}.stride.{element}", choose(2, LAYOUTS)?)
        }
        ["hmma", shape, "st", "c", element, ..] => {
            let layout = choose(2, LAYOUTS)?;
            // LLVM has the stride after the fragment.
            arguments[1..].rotate_left(1);
            format!("wmma.{shape}.store.d.{layout}.stride.{element}")
        }
        ["hmma", shape, "mma", result, addend] => {
            let layouts = choose(0, &[(0, "row.row"), (1, "row.col"), (2, "col.row"), (3, "col.col")])?;
            let saturation = choose(0, &[(0, "")])?;
            format!("wmma.{shape}.mma.{layouts}.{result}.{addend}{saturation}")
        }
        _ => return Ok(None),
    };
    Ok(Some((translated, arguments)))
}

const LAYOUTS: &[(u64, &str)] = &[(0, "row"), (1, "col")];

/// Removes the constant argument at `index`, and returns the choice that it encodes.
fn take_choice(
    arguments: &mut Vec<Val>,
    index: usize,
    choices: &[(u64, &'static str)],
) -> Result<&'static str, String> {
    let code = arguments.get(index).and_then(|argument| argument.as_int()).ok_or("needs a constant mode")?;
    arguments.remove(index);
    let choice = choices.iter().find(|&&(known, _)| known == code);
    choice.map(|&(_, name)| name).ok_or_else(|| format!("has no mode {code}"))
}

fn all_cast(from: impl ExactSizeIterator<Item = Ty>, to: &[Ty]) -> bool {
    from.len() == to.len() && from.zip(to).all(|(from, &to)| from.has_bits_of(to))
}

/// The result of LLVM's intrinsic in the type of NVVM's.
fn adapt(builder: &Builder, result: Val, wanted: Ty) -> Option<Val> {
    let (found, fields) = (result.ty().fields(), wanted.fields());
    if result.ty() == wanted {
        Some(result)
    } else if found.is_empty() {
        // A vote sets one field or the other.
        let field = |&ty: &Ty| if ty == result.ty() { result } else { ty.zero() };
        fields.contains(&result.ty()).then(|| builder.structure(wanted, fields.iter().map(field)))
    } else {
        // A fragment holds pairs of halves as integers.
        let field = |(index, &ty)| builder.bit_cast(builder.field(result, index), ty);
        all_cast(found.into_iter(), &fields).then(|| builder.structure(wanted, fields.iter().enumerate().map(field)))
    }
}
