//! The memories whose sizes ptxas fixes, checked here so that the error can name the variable to move.

use super::{Printed, Printer};
use crate::diagnostic::Diagnostic;
use crate::ir::{Linkage, SymbolId};
use crate::target::{Space, Variant};

const CONSTANT_BYTES: u64 = 64 << 10;
/// Only the `a` targets let a kernel declare more.
const STATIC_SHARED_BYTES: u64 = 48 << 10;

impl Printer<'_> {
    /// Counts only the shared variables that a kernel names itself, so ptxas may still find more in its callees.
    pub(super) fn check_capacity(self, functions: &[Printed], diagnostics: &mut Vec<Diagnostic>) {
        let excess = self.excess(self.module.symbols.keys(), Space::Const, CONSTANT_BYTES);
        diagnostics.extend(excess.map(|error| error.remedy("put it in address space 1")));

        let is_kernel = |it: &&Printed| self.module.function(it.symbol).is_some_and(|it| it.signature.is_kernel);
        for kernel in functions.iter().filter(|_| self.target.sm.variant != Variant::Arch).filter(is_kernel) {
            let mut named = kernel.mentions.clone();
            named.sort_unstable();
            named.dedup();
            diagnostics.extend(self.excess(named.into_iter(), Space::Shared, STATIC_SHARED_BYTES).map(|error| {
                let error = error.in_function(&self.module.symbols[kernel.symbol].name);
                error.remedy("declare it external with no size, and give the size at launch")
            }));
        }
    }

    fn excess(self, symbols: impl Iterator<Item = SymbolId>, space: Space, limit: u64) -> Option<Diagnostic> {
        let (mut total, mut largest) = (0u64, None);
        for symbol in symbols.filter(|&symbol| self.module.symbols[symbol].linkage != Linkage::External) {
            if let Some(variable) = self.module.variable(symbol).filter(|variable| variable.space == space) {
                (total, largest) = (total.saturating_add(variable.size), largest.max(Some((variable.size, symbol))));
            }
        }
        let (size, symbol) = largest.filter(|_| total > limit)?;
        let (space, name) = (space.suffix(), &self.module.symbols[symbol].name);
        let message =
            format!("{total} bytes of `{space}` variables are past the limit of {limit}; `{name}` has {size}");
        Some(Diagnostic::error(message))
    }
}
