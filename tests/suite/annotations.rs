//! On random valid annotations, our upgrade equals LLVM's, and `ll2ptx upgrade` writes the same module.

use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use libtest_mimic::Trial;
use similar::TextDiff;

use crate::tools::{LL2PTX, LLVM_BIN, text_of};
use crate::trial;

const FUNCTIONS: usize = 40;

pub fn trials() -> impl Iterator<Item = Trial> {
    (0..8).map(|seed| trial(format!("annotations/random-{seed}"), move || check(&module(&mut Rng::with_seed(seed)))))
}

fn check(module: &str) -> Result<()> {
    let verify = ["-passes=verify", "-S"];
    let theirs = text_of(Command::new(LLVM_BIN.join("opt")).args(verify), module)?;
    let ours = text_of(Command::new(LL2PTX).arg("opt").args(verify), module)?;
    ensure!(ours == theirs, "{module}\n{}", TextDiff::from_lines(&theirs, &ours).unified_diff().header("LLVM", "ours"));

    // `upgrade` itself confirms that its result is the upgraded module.
    let migrate = |text: &str| text_of(Command::new(LL2PTX).args(["upgrade", "-"]), text);
    let migrated = migrate(module)?;
    ensure!(!migrated.contains("!\"kernel\"") && !migrated.contains("!\"maxntid"), "annotations are left:\n{migrated}");
    ensure!(migrate(&migrated)? == migrated, "a second upgrade changes this:\n{migrated}");
    Ok(())
}

fn module(rng: &mut Rng) -> String {
    let mut text = "target triple = \"nvptx64-nvidia-cuda\"\n@v = addrspace(1) global i32 0\n".to_owned();
    text += "attributes #0 = { nounwind \"nvvm.maxntid\"=\"64\" }\n";
    let mut entries =
        vec!["ptr addrspace(1) @v, !\"managed\", i32 1".to_owned(), "null, !\"kernel\", i32 1".to_owned()];
    for index in 0..FUNCTIONS {
        let count = rng.usize(0..4);
        let parameters = vec!["ptr byval(i64)"; count].join(", ");
        let stated = ["", "#0", "unnamed_addr \"nvvm.maxntid\"=\"64\""][rng.usize(..3)];
        text += &match rng.u8(..3) {
            0 => format!("declare void @f{index}({parameters}) {stated}\n"),
            1 => format!("define void @f{index}({parameters}) {stated} {{\n  ret void\n}}\n"),
            _ => format!("define weak fastcc void @f{index}({parameters}) {stated} {{\n  ret void\n}}\n"),
        };
        let pairs = pairs(rng, count);
        entries.extend(pairs.chunks(rng.usize(1..6)).map(|some| format!("ptr @f{index}, {}", some.join(", "))));
    }
    let mut listed: Vec<_> =
        (0..entries.len()).chain((0..5).map(|_| rng.usize(..entries.len()))).map(|n| format!("!{n}")).collect();
    rng.shuffle(&mut listed);
    text += &format!("!nvvm.annotations = !{{{}}}\n", listed.join(", "));
    entries.iter().enumerate().fold(text, |text, (number, entry)| text + &format!("!{number} = !{{{entry}}}\n"))
}

/// Pairs that agree with each other, some of them twice, for a function with `count` parameters.
fn pairs(rng: &mut Rng, count: usize) -> Vec<String> {
    let rank = rng.u32(1..17);
    let mut numbers =
        vec![("kernel", rng.u32(..3)), ("maxclusterrank", rank), ("cluster_max_blocks", rank), ("maxntidx", 64)];
    // Any maximum is at least 8 threads, and no requirement is more.
    numbers.extend(["maxntidy", "maxntidz", "minctasm", "maxnreg", "vendor_hint"].map(|key| (key, rng.u32(8..5000))));
    numbers.extend(
        ["reqntidx", "reqntidy", "reqntidz", "cluster_dim_x", "cluster_dim_y", "cluster_dim_z"]
            .map(|key| (key, rng.u32(1..3))),
    );
    numbers.extend((0..=count as u32).map(|position| ("align", position << 16 | 1 << rng.u32(..8))));
    let mut pairs: Vec<_> =
        numbers.iter().map(|(key, value)| format!("!\"{key}\", i{} {value}", [32, 64][rng.usize(..2)])).collect();
    let constants: Vec<_> = (1..=count).filter(|_| rng.bool()).map(|position| format!("i32 {position}")).collect();
    pairs.push(format!("!\"grid_constant\", !{{{}}}", constants.join(", ")));
    pairs.extend_from_within(..);
    pairs.retain(|_| rng.u8(..4) == 0);
    rng.shuffle(&mut pairs);
    pairs
}
