//! What an instruction or directive needs of the target.

use std::fmt::Display;

use super::{PtxVersion, Sm, Variant};
use crate::diagnostic::Diagnostic;

/// The targets that have a feature: every sm from one on, or only the `a` and `f` forms of a few.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    sm: u16,
    ptx: u16,
    /// Where not empty, the target must be the `a` form of one of these...
    chips: &'static [u16],
    /// ...or, from PTX 8.8, the `f` or `a` form of one of these or of a later chip in its family.
    families: &'static [u16],
}

impl Needs {
    pub const NOTHING: Self = Self::new(0, 0);

    /// At least this sm and this PTX version.
    pub const fn new(sm: u16, ptx: u16) -> Self {
        Self { sm, ptx, chips: &[], families: &[] }
    }

    /// One of a few architecture-specific targets, and at least this PTX version.
    pub const fn specific(chips: &'static [u16], families: &'static [u16], ptx: u16) -> Self {
        Self { sm: 0, ptx, chips, families }
    }

    /// Both `self` and at least this sm and PTX version.
    pub const fn and(self, sm: u16, ptx: u16) -> Self {
        Self { sm: if sm > self.sm { sm } else { self.sm }, ptx: if ptx > self.ptx { ptx } else { self.ptx }, ..self }
    }

    pub(super) fn is_met_by(self, sm: Sm, ptx: PtxVersion) -> bool {
        let portable = self.chips.is_empty() && self.families.is_empty();
        let chip = sm.variant == Variant::Arch && self.chips.contains(&sm.number);
        let in_family = |&first: &u16| first / 10 == sm.number / 10 && first <= sm.number;
        let family = sm.variant >= Variant::Family && ptx.0 >= 88 && self.families.iter().any(in_family);
        sm.number >= self.sm && ptx.0 >= self.ptx && (portable || chip || family)
    }

    /// The oldest target that has the feature, preferring to keep `current`.
    pub fn lowest(self, current: Sm) -> Option<(Sm, PtxVersion)> {
        std::iter::once((current, current.first_ptx())).chain(Sm::all()).find_map(|(sm, first)| {
            let mut versions = PtxVersion::ALL.into_iter().map(PtxVersion);
            versions.find(|&ptx| ptx >= first && self.is_met_by(sm, ptx)).map(|ptx| (sm, ptx))
        })
    }

    pub(super) fn refusal(self, what: impl Display, sm: Sm, ptx: PtxVersion) -> Diagnostic {
        let Some((lowest_sm, lowest_ptx)) = self.lowest(sm) else {
            return Diagnostic::error(format!("no target has {what}"));
        };
        Diagnostic::error(format!(
            "{what} needs {lowest_sm} and PTX {lowest_ptx}, but the target is {sm} and PTX {ptx}"
        ))
        .remedy(format!("compile with -mcpu={lowest_sm} -mattr=+ptx{}", lowest_ptx.max(ptx).0))
    }
}
