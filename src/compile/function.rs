//! Takes one function through every stage, and gives each stage timing, dumps and verification.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::debug::{Placement, annotate};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, Context, Fault, Function, Module, Origin, SymbolId};
use crate::llvm::import::Importer;
use crate::options::Options;
use crate::passes::PASSES;
use crate::ptx::{Printed, Printer};
use crate::remarks::{self, Remark};
use crate::select::{Intrinsics, select};

/// The stages after the passes. They work on PTX, and one dump shows the result of all three.
const LAST_STAGES: [&str; 3] = ["select", "annotate", "print"];
pub const STAGE_COUNT: usize = 1 + PASSES.len() + LAST_STAGES.len();

pub fn stage_names() -> impl Iterator<Item = &'static str> {
    ["import"].into_iter().chain(PASSES.iter().map(|pass| pass.name)).chain(LAST_STAGES)
}

/// The result of `work`, and how long it took. The clock is only read under `--time-passes`.
fn timed<T>(options: &Options, work: impl FnOnce() -> T) -> (T, Duration) {
    if !options.time_passes {
        return (work(), Duration::ZERO);
    }
    let start = Instant::now();
    let result = work();
    (result, start.elapsed())
}

/// A function that has been imported.
pub struct Job {
    /// `None` if any of it was refused.
    func: Option<Function>,
    faults: Vec<Fault>,
    time: Duration,
}

impl Job {
    pub fn import(importer: &mut Importer, module: &Module, body: usize, options: &Options) -> Self {
        let ((func, faults), time) = timed(options, || importer.function(module, body));
        Self { func, faults, time }
    }
}

#[derive(Default)]
pub struct Outcome {
    pub printed: Option<Printed>,
    /// Under full debug information.
    pub placement: Option<(SymbolId, Placement)>,
    pub faults: Vec<Fault>,
    pub dumps: String,
    pub remarks: Vec<Remark>,
    /// For each stage, if they are asked for.
    pub times: Vec<Duration>,
    /// The latest to have begun, which a crash is blamed on.
    stage: &'static str,
}

/// All that compiling a function reads.
pub struct Backend<'a> {
    pub printer: Printer<'a>,
    pub options: &'a Options,
    pub intrinsics: &'a Intrinsics,
}

impl Backend<'_> {
    pub fn compile(&self, job: Job) -> Outcome {
        let Printer { module, target, .. } = self.printer;
        let mut cx = Context { target, options: self.options, module, faults: job.faults };
        let mut outcome = Outcome { stage: "import", ..Outcome::default() };
        if self.options.time_passes {
            outcome.times.push(job.time);
        }
        let Some(func) = job.func else { return Outcome { faults: cx.faults, ..outcome } };
        let run = AssertUnwindSafe(|| self.run(func, &mut cx, &mut outcome));
        let result = catch_unwind(run).unwrap_or_else(|_| Err("it panicked".into()));
        if let Err(breach) = result {
            let message = format!("internal compiler error in `{}`: {breach}", outcome.stage);
            cx.report(Origin(0), Diagnostic::error(message).remedy("please report this, with the input"));
        }
        Outcome { faults: cx.faults, ..outcome }
    }

    /// The error is a breach of the IR's contract.
    fn run(&self, mut func: Function, cx: &mut Context, outcome: &mut Outcome) -> Result<(), String> {
        self.inspect(&func, outcome)?;
        let mut earlier = None;
        for pass in PASSES {
            if self.options.remarks && pass.name == remarks::BEFORE {
                earlier = Some(func.clone());
            }
            let is_on = pass.is_required || self.options.runs_pass(pass.name);
            self.stage(pass.name, outcome, || {
                if is_on {
                    (pass.run)(&mut func, cx);
                }
            });
            if cx.has_errors() {
                return Ok(());
            }
            if is_on {
                self.inspect(&func, outcome)?;
            }
        }
        self.write_ptx(&func, cx, outcome)?;
        if let Some(earlier) = earlier {
            outcome.stage = "remarks";
            outcome.remarks = remarks::find(&earlier, &mut func, cx);
        }
        Ok(())
    }

    fn write_ptx(&self, func: &Function, cx: &mut Context, outcome: &mut Outcome) -> Result<(), String> {
        let symbol = func.symbol;
        let declaration = self.printer.module.function(symbol).ok_or("it is no function")?;
        let mut body = self.stage("select", outcome, || select(func, cx, &declaration.signature, self.intrinsics));
        let placement = self.stage("annotate", outcome, || match &func.debug {
            Some(debug) => annotate(&mut body, debug, cx.target),
            None => None,
        });
        outcome.placement = placement.map(|placement| (symbol, placement));
        let text = self.stage("print", outcome, || self.printer.function(symbol, &body));
        if LAST_STAGES.into_iter().any(|stage| self.is_dumped(stage)) {
            _ = writeln!(outcome.dumps, "; after select\n{text}");
        }
        outcome.printed = Some(Printed { symbol, text, mentions: body.symbols().collect() });
        Ok(())
    }

    fn stage<T>(&self, name: &'static str, outcome: &mut Outcome, work: impl FnOnce() -> T) -> T {
        outcome.stage = name;
        let (result, time) = timed(self.options, work);
        if self.options.time_passes {
            outcome.times.push(time);
        }
        result
    }

    fn is_dumped(&self, stage: &str) -> bool {
        self.options.print_after.iter().any(|name| name == stage || name == "all")
    }

    /// Verifies and dumps the function after a stage, as far as the options ask for that.
    fn inspect(&self, func: &Function, outcome: &mut Outcome) -> Result<(), String> {
        let verdict = if self.options.verify_passes { ir::verify(func) } else { Ok(()) };
        if self.is_dumped(outcome.stage) {
            _ = write!(outcome.dumps, "; {} after {}\n{func}", self.printer.names.of(func.symbol), outcome.stage);
            // A broken function is worth showing, but not analysing.
            if verdict.is_ok() {
                _ = write!(outcome.dumps, "{}", func.display_loops());
            }
            outcome.dumps.push('\n');
        }
        verdict
    }
}
