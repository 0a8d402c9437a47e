//! Runs the `RUN:` lines of a data file, as LLVM's lit does, then has ptxas assemble all the PTX that they produced.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use libtest_mimic::Trial;
use similar::TextDiff;

use crate::tools::{CUDA_BIN, DataFile, LL2PTX, LLVM_BIN, ROOT, assemble, files_under, output_of};
use crate::trial;

const PRELUDE: &str = include_str!("prelude.sh");

pub fn trials(files: &[DataFile]) -> impl Iterator<Item = Trial> {
    let tests = files.iter().filter(|file| !file.directive("RUN").is_empty()).cloned();
    tests.map(|file| trial(format!("lit/{}", file.name), move || run(&file)))
}

fn run(file: &DataFile) -> Result<()> {
    // The test runs beside a copy of itself, so that messages hold no folder and nothing is written to testdata/.
    let scratch = tempfile::tempdir()?;
    let (work, golden) = (scratch.path().join("work"), scratch.path().join("golden"));
    fs::create_dir(&work)?;
    fs::create_dir(&golden)?;
    let name = file.path.file_name().context("a test has a name")?.display().to_string();
    fs::copy(&file.path, work.join(&name))?;

    for line in file.directive("RUN") {
        let substituted = line.split("%%").map(|part| {
            let part = part.replace("%ptxas-verify", "\"$ROOT/scripts/ptxas-verify\"");
            part.replace("%s", &name).replace("%S", "\"$SOURCES\"").replace("%t", "tmp")
        });
        let mut shell = Command::new("bash");
        shell.arg("-c").arg(format!("{PRELUDE}{}", substituted.collect::<Vec<_>>().join("%"))).current_dir(&work);
        shell.env("PATH", format!("{}:{}:{}", LLVM_BIN.display(), CUDA_BIN.display(), env::var("PATH")?));
        shell.env("LL2PTX", LL2PTX).env("ROOT", ROOT).env("SCRATCH", scratch.path());
        shell.env("SOURCES", file.path.parent().context("a test is in a folder")?);
        output_of(&mut shell, "").with_context(|| {
            format!("RUN: {line}\n{}", fs::read_to_string(scratch.path().join("complaints")).unwrap_or_default())
        })?;
    }
    for actual in files_under(&golden)? {
        let expected = file.path.with_extension(actual.file_name().context("a golden file has an extension")?);
        compare_with_golden(&fs::read_to_string(actual)?, &expected)?;
    }
    if file.directive("NO-PTXAS").is_empty() { assemble_outputs(scratch.path(), &file.text) } else { Ok(()) }
}

fn compare_with_golden(actual: &str, path: &Path) -> Result<()> {
    if env::var_os("BLESS").is_some() {
        return Ok(fs::write(path, actual)?);
    }
    let expected = fs::read_to_string(path).unwrap_or_default();
    if actual != expected {
        let diff = TextDiff::from_lines(expected.as_str(), actual);
        let name = path.display().to_string();
        bail!("{}BLESS=1 accepts the new output", diff.unified_diff().header(&name, "actual"));
    }
    Ok(())
}

fn assemble_outputs(scratch: &Path, source: &str) -> Result<()> {
    let mut seen = HashSet::from([source.to_owned()]);
    for path in files_under(scratch)? {
        let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        let first_statement = text.lines().find(|line| !line.is_empty() && !line.starts_with("//"));
        if first_statement.is_some_and(|line| line.starts_with(".version")) && seen.insert(text.clone()) {
            assemble(&text, &[]).with_context(|| format!("this PTX does not assemble:\n{}", numbered(&text)))?;
        }
    }
    Ok(())
}

fn numbered(text: &str) -> String {
    text.lines().zip(1..).map(|(line, number)| format!("{number:5} {line}\n")).collect()
}
