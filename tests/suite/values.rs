//! Three-way tests of values: a data file's `LAUNCH:` lines run on the host, through llc's PTX and through ours.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use crate::device::{self, Build, Compiler};
use crate::launch::{Launch, Outcome, encode};
use crate::tools::{DataFile, LLVM_BIN, ROOT, assemble, text_of};
use crate::{host, trial};

pub fn trials(files: &[DataFile]) -> Vec<Trial> {
    let mut trials = Vec::new();
    for file in files.iter().filter(|file| !file.directive("LAUNCH").is_empty()).cloned() {
        let name = format!("value/{}", file.name);
        if file.name.ends_with(".cu") {
            trials.extend(["-O0", "-O2"].map(|level| {
                let file = file.clone();
                trial(format!("{name}{level}"), move || run(&file, &compile_cuda(&file.path, level)?))
            }));
        } else {
            trials.push(trial(name, move || run(&file, &file.text)));
        }
    }
    trials
}

fn compile_cuda(path: &Path, level: &str) -> Result<String> {
    let mut clang = Command::new(LLVM_BIN.join("clang"));
    text_of(clang.current_dir(ROOT).args(["@testdata/include/clang-flags", "-ffp-contract=off", level]).arg(path), "")
}

fn run(file: &DataFile, ir: &str) -> Result<()> {
    let is_marked = |name| !file.directive(name).is_empty();
    let number =
        |name| file.directive(name).first().map_or(Ok(0), |text| text.trim_start_matches("sm_").parse::<u32>());
    let (ulps, oldest) = (number("ULPS")?.into(), number("FROM")?);

    let (launches, mut expected) = read_launches(file)?;
    if is_marked("NO-HOST") {
        ensure!(
            expected.iter().all(|outcome| !outcome.concat().is_empty()),
            "without the host, each LAUNCH needs an EXPECT"
        );
    } else {
        let outcomes = host::run(ir, &launches).context("on the host")?;
        for ((launch, outcome), stated) in launches.iter().zip(&outcomes).zip(&expected) {
            launch.compare(outcome, stated, ulps).context("on the host")?;
        }
        expected = outcomes;
    }

    let check = |build: Build| {
        let check = || {
            let ptx = build.compile(ir)?;
            device::check(&[&ptx], &launches, &expected, ulps)?;
            if build.compiler == Compiler::Ours { assemble(&ptx, &[]) } else { Ok(()) }
        };
        check().with_context(|| build.to_string())
    };
    let targets: Vec<_> = device::TARGETS.into_iter().filter(|&sm| sm >= oldest && device::can_run(sm)).collect();
    let ends = || targets.first().into_iter().chain(targets.last());
    let flags = file.directive("FLAGS").join(" ");

    let with_llc = ends().try_for_each(|&sm| check(Build::new(Compiler::Llc, sm, 3, &flags)));
    if is_marked("LLC-FAILS") {
        ensure!(with_llc.is_err() || targets.is_empty(), "llc gets this right: remove LLC-FAILS");
    } else {
        with_llc?;
    }
    ends().try_for_each(|&sm| check(Build::new(Compiler::Ours, sm, 0, &flags)))?;
    targets.iter().try_for_each(|&sm| check(Build::new(Compiler::Ours, sm, 3, &flags)))
}

/// The launches, and for each the values that its `EXPECT: ARGUMENT = VALUES` lines state.
fn read_launches(file: &DataFile) -> Result<(Vec<Launch>, Vec<Outcome>)> {
    let (mut launches, mut stated) = (Vec::<Launch>::new(), Vec::<Outcome>::new());
    for (name, text) in file.directives() {
        if name == "LAUNCH" {
            let launch = Launch::parse(&text)?;
            stated.push(vec![Vec::new(); launch.arguments.len()]);
            launches.push(launch);
        } else if name == "EXPECT" {
            let (launch, stated) = launches.last().zip(stated.last_mut()).context("EXPECT follows a LAUNCH")?;
            let (number, values) = text.split_once('=').context("write EXPECT: ARGUMENT = VALUES")?;
            let number: usize = number.trim().parse()?;
            let argument = launch.arguments.get(number).context("EXPECT names an argument that is not there")?;
            stated[number].extend(encode(argument.element, values)?);
            ensure!(stated[number].len() <= argument.bytes.len(), "EXPECT has more values than argument {number}");
        }
    }
    Ok((launches, stated))
}
