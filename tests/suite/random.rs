//! Three-way tests of generated programs, a batch to a module. A failure is shrunk and saved as a test of values.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{fs, slice};

use anyhow::{Context, Result, anyhow};
use libtest_mimic::Trial;

use crate::device::{self, Build, Compiler};
use crate::generate::{Program, Recipe};

use crate::launch::{Launch, Outcome};
use crate::tools::{LLVM_BIN, assemble, seeds, text_of};
use crate::{host, trial};

const BATCH: u64 = 20;
const QUICK: Range<u64> = 0..720;
const OLDEST_PTX: &str = "-mattr=";
/// Batches take these in turn.
const FLAGS: [&str; 5] = ["", "", OLDEST_PTX, "", "-nvptx-short-ptr"];

pub fn trials() -> impl Iterator<Item = Trial> {
    let seeds = seeds(QUICK);
    (seeds.start / BATCH..seeds.end.div_ceil(BATCH)).map(move |batch| {
        let seeds = (batch * BATCH).max(seeds.start)..((batch + 1) * BATCH).min(seeds.end);
        trial(format!("random/{seeds:?}"), move || run_batch(batch, seeds))
    })
}

/// The builds of a batch. Every other one keeps to what llc can do, so that llc's PTX checks the simulator; but only
/// in the quick run, as a long run would mostly find llc's own rarer faults.
fn builds(batch: u64) -> Vec<Build> {
    let (sm, flags) = (device::target(batch / 2), FLAGS[batch as usize % FLAGS.len()]);
    let llc =
        (batch.is_multiple_of(2) && QUICK.contains(&(batch * BATCH))).then(|| Build::new(Compiler::Llc, sm, 3, ""));
    // LLVM's optimiser gives the program the shapes and flags that front ends hand over.
    let optimised = (batch / 12 + batch).is_multiple_of(3).then(|| Build::new(Compiler::Ours, sm, 3, "--optimize"));
    let ours = [0, 3].map(|level| Build::new(Compiler::Ours, sm, level, flags));
    let debugified = (batch % 4 == 3).then(|| ours[usize::from(batch % 8 == 7)].clone().debugified());
    llc.into_iter().chain(ours).chain(optimised).chain(debugified).collect()
}

fn run_batch(batch: u64, seeds: Range<u64>) -> Result<()> {
    let (beyond_llc, fits_oldest_ptx) = (!batch.is_multiple_of(2), FLAGS[batch as usize % FLAGS.len()] == OLDEST_PTX);
    let recipe = |seed| Recipe { seed, beyond_llc, fits_oldest_ptx, ..Recipe::default() };
    let recipes: Vec<_> = seeds.map(recipe).collect();
    // ptxas takes longer than all the rest together.
    let test = Test { builds: &builds(batch), assembles: batch.is_multiple_of(7) };
    let Err(failure) = test.run(&recipes.iter().map(Recipe::program).collect::<Vec<_>>()) else { return Ok(()) };
    let test = Test { builds: failure.build.as_slice(), ..test };
    match recipes.into_iter().find(|recipe| test.run(&[recipe.program()]).is_err()) {
        Some(recipe) => test.report(recipe),
        None => Err(failure.error.context("only the whole batch fails")),
    }
}

struct Test<'a> {
    builds: &'a [Build],
    assembles: bool,
}

struct Failure {
    /// `None` for the host.
    build: Option<Build>,
    error: anyhow::Error,
}

impl Test<'_> {
    fn run(&self, programs: &[Program]) -> Result<(), Failure> {
        let ir: String = programs.iter().map(Program::text).collect();
        let launches: Vec<_> = programs.iter().flat_map(|program| program.launches.clone()).collect();
        self.run_module(&ir, &launches)
    }

    fn run_module(&self, ir: &str, launches: &[Launch]) -> Result<(), Failure> {
        let expected =
            host::run(ir, launches).context("on the host").map_err(|error| Failure { build: None, error })?;
        self.builds.iter().try_for_each(|build| {
            let checked = self.check(build, ir, launches, &expected).with_context(|| build.to_string());
            checked.map_err(|error| Failure { build: Some(build.clone()), error })
        })
    }

    fn check(&self, build: &Build, ir: &str, launches: &[Launch], expected: &[Outcome]) -> Result<()> {
        let ptx = match build.compile(ir) {
            Err(_) if build.compiler == Compiler::Llc => return Ok(()), // Its crashes say nothing about the simulator.
            ptx => ptx?,
        };
        device::check(&[&ptx], launches, expected, 0)?;
        if self.assembles && build.compiler == Compiler::Ours { assemble(&ptx, &["-O0"]) } else { Ok(()) }
    }

    /// Leaves out ever shorter runs of statements, for as long as the program fails in the same build.
    fn shrink(&self, mut recipe: Recipe) -> Recipe {
        let count = recipe.program().statements;
        let mut length = count.div_ceil(2);
        while length > 0 {
            for start in (0..count).step_by(length as usize) {
                let mut smaller = recipe.clone();
                smaller.removed.extend(start..start + length);
                let program = smaller.program();
                if program.text() != recipe.program().text() && self.still_fails(&program.text(), &program.launches) {
                    recipe = smaller;
                }
            }
            length /= 2;
        }
        recipe
    }

    fn still_fails(&self, ir: &str, launches: &[Launch]) -> bool {
        self.run_module(ir, launches).is_err_and(|failure| failure.build.is_some() != self.builds.is_empty())
    }

    fn report(&self, recipe: Recipe) -> Result<()> {
        let program = self.shrink(recipe.clone()).program();
        let mut ir = program.text();
        let launch = program.launches.iter().find(|launch| self.still_fails(&ir, slice::from_ref(launch)));
        let launches = slice::from_ref(launch.context("the failure does not repeat")?);
        // opt sweeps away the stand-ins for removed statements, but also the host's spellings, which may matter.
        let swept =
            text_of(Command::new(LLVM_BIN.join("opt")).args(["-S", "-passes=function(dse,dce),globaldce"]), &ir)?;
        if host::run(&swept, launches).ok() == host::run(&ir, launches).ok() && self.still_fails(&swept, launches) {
            ir = swept;
        }
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{}.ll", recipe.seed));
        fs::write(&path, format!("{ir}\n; LAUNCH: {}\n", launches[0]))?;
        let error = self.run_module(&ir, launches).map_or_else(|failure| failure.error, |()| anyhow!("it passes now"));
        Err(error.context(format!("program {} shrinks to {}", recipe.seed, path.display())))
    }
}
