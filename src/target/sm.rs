//! The sm and PTX versions that exist.

use std::fmt;

use crate::diagnostic::Diagnostic;

/// A PTX ISA version, as ten times its number: 78 is PTX 7.8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PtxVersion(pub u16);

impl PtxVersion {
    pub const ALL: [u16; 31] = [
        32, 40, 41, 42, 43, 50, 60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76, 77, 78, 80, 81, 82, 83, 84, 85, 86,
        87, 88, 90,
    ];

    /// Reads a feature name such as `ptx78`.
    pub fn parse(feature: &str) -> Result<Self, Diagnostic> {
        let number = feature.strip_prefix("ptx").and_then(|digits| digits.parse().ok());
        number.filter(|number| Self::ALL.contains(number)).map(Self).ok_or_else(|| {
            Diagnostic::error(format!("unknown target feature `{feature}`"))
                .remedy("-mattr takes a released PTX version from +ptx32 to +ptx90")
        })
    }
}

impl fmt::Display for PtxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

/// Which features beyond the portable ones a target may use. Each includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    Portable,
    /// `sm_100f`: those that later chips of the same family keep.
    Family,
    /// `sm_100a`: those of this chip alone.
    Arch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sm {
    pub number: u16,
    pub variant: Variant,
}

/// Each sm, with the first PTX version of its portable, `f` and `a` forms; 0 where the form does not exist.
#[rustfmt::skip]
const GENERATIONS: [(u16, [u16; 3]); 27] = [
    (20, [32, 0, 0]), (21, [32, 0, 0]),
    (30, [32, 0, 0]), (32, [40, 0, 0]), (35, [32, 0, 0]), (37, [41, 0, 0]),
    (50, [40, 0, 0]), (52, [41, 0, 0]), (53, [42, 0, 0]),
    (60, [50, 0, 0]), (61, [50, 0, 0]), (62, [50, 0, 0]),
    (70, [60, 0, 0]), (72, [61, 0, 0]), (75, [63, 0, 0]),
    (80, [70, 0, 0]), (86, [71, 0, 0]), (87, [74, 0, 0]), (88, [90, 0, 0]), (89, [78, 0, 0]),
    (90, [78, 0, 80]),
    (100, [86, 88, 86]), (101, [86, 88, 86]), (103, [88, 88, 88]), (110, [90, 90, 90]),
    (120, [87, 88, 87]), (121, [88, 88, 88]),
];

impl Sm {
    /// llc's default.
    pub const DEFAULT: Self = Self { number: 30, variant: Variant::Portable };

    /// Every target with its first PTX version, oldest first.
    pub fn all() -> impl Iterator<Item = (Self, PtxVersion)> {
        GENERATIONS.into_iter().flat_map(|(number, versions)| {
            let forms = [Variant::Portable, Variant::Family, Variant::Arch].into_iter().zip(versions);
            forms.filter(|&(_, ptx)| ptx != 0).map(move |(variant, ptx)| (Self { number, variant }, PtxVersion(ptx)))
        })
    }

    pub fn parse(name: &str) -> Result<Self, Diagnostic> {
        Self::all().map(|(sm, _)| sm).find(|sm| sm.to_string() == name).ok_or_else(|| {
            let known: Vec<_> = Self::all().map(|(sm, _)| sm.to_string()).collect();
            Diagnostic::error(format!("unknown GPU `{name}`")).remedy(format!("-mcpu takes {}", known.join(", ")))
        })
    }

    pub fn first_ptx(self) -> PtxVersion {
        Self::all().find(|&(sm, _)| sm == self).map_or(PtxVersion(PtxVersion::ALL[0]), |(_, ptx)| ptx)
    }
}

impl fmt::Display for Sm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}{}", self.number, ["", "f", "a"][self.variant as usize])
    }
}
