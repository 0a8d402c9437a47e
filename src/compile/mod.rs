//! From a verified LLVM module to PTX.
//!
//! LLVM may only be read from one thread, so this one imports the functions while others compile them. The results are
//! put back in the module's order, and so are the same for any number of threads.

mod diagnostics;
mod function;
mod kernel;
mod undefined;
mod workers;

use std::time::Duration;

use rustc_hash::FxHashSet;

use self::diagnostics::Tally;
pub(crate) use self::diagnostics::capped;
use self::function::{Backend, Job, Outcome, STAGE_COUNT, stage_names};
pub use self::kernel::{Kernel, Parameter};
use crate::debug::{self, Placement};
use crate::diagnostic::Diagnostic;
use crate::intrinsics;
use crate::ir::{Meaning, Module, SymbolId};
use crate::llvm;
use crate::llvm::import::Importer;
use crate::options::Options;
use crate::passes::optional_pass_names;
use crate::ptx::{Names, Printed, Printer};
use crate::target::Target;

#[derive(Default)]
pub(crate) struct Compiled {
    /// `None` if any diagnostic is an error.
    pub ptx: Option<String>,
    pub kernels: Vec<Kernel>,
    pub diagnostics: Vec<Diagnostic>,
    /// The text of `--print-after`, `--remarks` and `--time-passes`.
    pub report: String,
}

impl Compiled {
    /// A compilation that ended before the back end.
    pub fn refused(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics: capped(diagnostics), ..Self::default() }
    }
}

/// Compiles a module that is verified, upgraded and linked, and has the data layout of `target`.
pub(crate) fn compile_module(source: &llvm::Module, target: Target, options: &Options) -> Compiled {
    if let Err(refusal) = check_pass_names(options) {
        return Compiled::refused(vec![refusal]);
    }
    let mut diagnostics = Vec::new();
    let mut importer = Importer::new(source, target, options);
    let module = importer.declare(&mut diagnostics);
    let names = Names::new(&module, &mut diagnostics);
    let target = Target { has_separate_samplers: target.has_separate_samplers || has_a_sampler(&module), ..target };
    let intrinsics = module.intrinsics.values().map(|declaration| intrinsics::resolve(declaration, &target)).collect();
    let printer = Printer { module: &module, names: &names, target: &target };
    let backend = Backend { printer, options, intrinsics: &intrinsics };

    let sizes = importer.body_sizes();
    let import = |body| Job::import(&mut importer, &module, body, options);
    let outcomes = workers::map(&sizes, options.threads, import, |job| backend.compile(job));
    if let Some(warning) = importer.atomics_warning() {
        diagnostics.push(warning);
    }
    let Gathered { functions, placements, dumps, times } = gather(outcomes, &importer, &mut diagnostics);
    if options.no_undefined {
        diagnostics.extend(undefined::errors(&module, &functions, &importer));
    }

    let mut report = dumps;
    if options.time_passes {
        for (stage, time) in stage_names().zip(times) {
            report += &time_line(stage, time);
        }
    }
    let trailer = debug::trailer(importer.finish_debug_info(), placements, printer, &mut diagnostics);
    let ptx = printer.module(&functions, trailer.is_full, &mut diagnostics) + &trailer.text;
    Compiled {
        ptx: if has_errors(&diagnostics) { None } else { Some(ptx) },
        kernels: kernels_among(&functions, &module, &names),
        diagnostics: capped(diagnostics),
        report,
    }
}

/// One line of `--time-passes`.
pub(crate) fn time_line(step: &str, time: Duration) -> String {
    format!("{:9.3} ms  {step}\n", time.as_secs_f64() * 1e3)
}

fn has_a_sampler(module: &Module) -> bool {
    module.declares_a_sampler()
        || module.intrinsics.values().any(|intrinsic| intrinsic.meaning == Meaning::FetchWithSampler)
}

fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

/// The outcomes of all functions, in the module's order.
#[derive(Default)]
struct Gathered {
    functions: Vec<Printed>,
    placements: Vec<(SymbolId, Placement)>,
    dumps: String,
    /// The total of each stage.
    times: Vec<Duration>,
}

fn gather(outcomes: Vec<Outcome>, importer: &Importer, diagnostics: &mut Vec<Diagnostic>) -> Gathered {
    let mut gathered = Gathered { times: vec![Duration::ZERO; STAGE_COUNT], ..Gathered::default() };
    let mut tally = Tally::default();
    let mut seen = FxHashSet::default();
    for (body, outcome) in outcomes.into_iter().enumerate() {
        for fault in outcome.faults {
            // Each inlined copy of an instruction has the same fault.
            let is_new = seen.insert((importer.culprit(body, fault.origin), fault.diagnostic.message.clone()));
            // Explaining a fault prints an instruction, which takes LLVM as long as its whole function.
            if is_new && tally.admits(&fault.diagnostic) {
                diagnostics.push(importer.explain(body, fault));
            }
        }
        if let Some(printed) = outcome.printed {
            gathered.functions.push(printed);
        }
        if let Some(placement) = outcome.placement {
            gathered.placements.push(placement);
        }
        gathered.dumps += &outcome.dumps;
        gathered.dumps += &importer.word_remarks(body, &outcome.remarks);
        for (total, time) in gathered.times.iter_mut().zip(outcome.times) {
            *total += time;
        }
    }
    if gathered.functions.len() < importer.body_count() && !has_errors(diagnostics) {
        let error = Diagnostic::error("internal compiler error: a function was lost");
        diagnostics.push(error.remedy("please report this, with the input"));
    }
    gathered
}

fn kernels_among(functions: &[Printed], module: &Module, names: &Names) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for printed in functions {
        if let Some(function) = module.function(printed.symbol)
            && function.signature.is_kernel
        {
            kernels.push(Kernel::new(names.of(printed.symbol), function));
        }
    }
    kernels
}

fn check_pass_names(options: &Options) -> Result<(), Diagnostic> {
    let printable: Vec<_> = std::iter::once("all").chain(stage_names()).collect();
    if let Some(unknown) = options.print_after.iter().find(|name| !printable.contains(&name.as_str())) {
        let error = Diagnostic::error(format!("there is no pass `{unknown}`"));
        return Err(error.remedy(format!("--print-after takes {}", printable.join(", "))));
    }
    let optional: Vec<_> = optional_pass_names().collect();
    if let Some(unknown) = options.disabled_passes.iter().find(|name| !optional.contains(&name.as_str())) {
        let error = Diagnostic::error(format!("there is no optional pass `{unknown}`"));
        return Err(error.remedy(format!("--disable-pass takes {}", optional.join(", "))));
    }
    Ok(())
}
