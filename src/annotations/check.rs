//! Checks every pair of every entry, and gathers what each function is to get.

use std::collections::BTreeMap;
use std::fmt;

use super::keys::{self, MAX_THREADS, Meaning, REQUIRED_THREADS};
use super::{Entry, Function, Operand, Plan, Properties, Subject};
use crate::diagnostic::Diagnostic;

/// The plan is usable only if no diagnostic is an error.
pub fn plan(subjects: &[Subject], entries: &[Entry]) -> (Plan, Vec<Diagnostic>) {
    let mut gathered: Vec<_> = subjects.iter().map(Gathered::new).collect();
    let mut plan = Plan::default();
    let mut diagnostics = Vec::new();
    for entry in entries {
        let kept = entry.subject.map(|subject| gathered[subject].add_entry(&entry.operands, &mut diagnostics));
        plan.kept_pairs.push(kept.unwrap_or_default());
    }
    for gathered in gathered {
        diagnostics.extend(gathered.block_size_conflict());
        plan.additions.push(gathered.into_additions());
    }
    (plan, diagnostics)
}

/// The numbers of a limit attribute, by axis; `None` where nothing has given one.
type Axes = [Option<u64>; 3];

/// What the annotations so far say about one subject.
struct Gathered<'a> {
    subject: &'a Subject,
    /// All but `limits`, which is filled last.
    additions: Properties,
    /// The limits that annotations mention, merged with the function's own.
    limits: BTreeMap<&'static str, Axes>,
}

impl<'a> Gathered<'a> {
    fn new(subject: &'a Subject) -> Self {
        Self { subject, additions: Properties::default(), limits: BTreeMap::new() }
    }

    /// Returns the pairs that stay in the metadata.
    fn add_entry(&mut self, operands: &[Operand], diagnostics: &mut Vec<Diagnostic>) -> Vec<usize> {
        let mut kept = Vec::new();
        for (index, pair) in operands.chunks(2).enumerate() {
            let Operand::String(key) = &pair[0] else {
                let message = format!("an annotation has {} where a key belongs", pair[0]);
                diagnostics
                    .push(self.blame(Diagnostic::error(message).remedy("write pairs such as `!\"kernel\", i32 1`")));
                // Keys and values are out of step from here on.
                break;
            };
            let meaning = keys::meaning(key);
            let outcome = match (meaning, pair.get(1)) {
                (_, None) => Err("has no value".into()),
                (Some(meaning), Some(value)) => self.add_pair(meaning, value),
                (None, Some(_)) => Ok(()),
            };
            if let Err(cause) = outcome {
                diagnostics.push(self.blame(Diagnostic::error(format!("annotation {key:?} {cause}"))));
            } else if let Some(known) = meaning.is_none().then(|| keys::closest(key)).flatten() {
                let warning = Diagnostic::warning(format!("annotation {key:?} is unknown, and has no effect"));
                diagnostics.push(self.blame(warning.remedy(format!("did you mean {known:?}?"))));
            }
            if matches!(meaning, None | Some(Meaning::Mark | Meaning::ParameterMark)) {
                kept.push(index);
            }
        }
        kept
    }

    /// An error is the cause, worded to follow the key.
    fn add_pair(&mut self, meaning: Meaning, value: &Operand) -> Result<(), String> {
        match (meaning, &self.subject.function) {
            (Meaning::Mark, _) | (Meaning::ParameterMark, None) => {
                bits(value)?;
            }
            (_, None) => return Err("applies only to a function".into()),
            (Meaning::ParameterMark, Some(function)) => {
                position(function, number(value)?, 0)?;
            }
            (Meaning::Kernel, Some(function)) => {
                self.additions.is_kernel |= bits(value)? != 0 && !function.properties.is_kernel;
            }
            (Meaning::Alignment, Some(function)) => self.add_alignment(function, bits(value)?)?,
            (Meaning::GridConstant, Some(function)) => {
                let Operand::Node(items) = value else {
                    return Err(format!("has {value} where a node of parameter numbers belongs"));
                };
                for item in items {
                    let position = position(function, number(item)?, 1)?;
                    if !function.properties.grid_constants.contains(&position) {
                        self.additions.grid_constants.insert(position);
                    }
                }
            }
            (Meaning::Limit(attribute), Some(_)) => self.add_limit(attribute, 0, number(value)?)?,
            (Meaning::Dimension(attribute, axis), Some(_)) => match number(value)? {
                0 => return Err("is zero; a dimension is at least 1".into()),
                size => self.add_limit(attribute, axis, size)?,
            },
        }
        Ok(())
    }

    fn add_alignment(&mut self, function: &Function, packed: u64) -> Result<(), String> {
        let (index, alignment) = (packed >> 16, packed & 0xFFFF);
        let (position, what) = if index == 0 {
            (0, "the result".into())
        } else {
            (position(function, index, 1)?, format!("parameter {index}"))
        };
        if !alignment.is_power_of_two() {
            return Err(format!("aligns {what} to {alignment}, which is not a power of two"));
        }
        let stated = function.properties.alignments.get(&position);
        let earlier = *stated.unwrap_or_else(|| self.additions.alignments.entry(position).or_insert(alignment));
        if earlier != alignment {
            return Err(format!("has conflicting values for {what}: {earlier} and {alignment}"));
        }
        Ok(())
    }

    fn add_limit(&mut self, attribute: &'static str, axis: usize, value: u64) -> Result<(), String> {
        let mut axes = self.axes(attribute)?;
        let earlier = *axes[axis].get_or_insert(value);
        self.limits.insert(attribute, axes);
        if earlier == value { Ok(()) } else { Err(format!("has conflicting values: {earlier} and {value}")) }
    }

    /// What the function's attribute and the annotations so far say of a limit.
    fn axes(&self, attribute: &str) -> Result<Axes, String> {
        match (self.limits.get(attribute), self.stated_limit(attribute)) {
            (Some(&axes), _) => Ok(axes),
            (None, None) => Ok(Axes::default()),
            (None, Some(text)) => {
                parse_axes(text).ok_or_else(|| format!("cannot be merged with {attribute:?}={text:?}"))
            }
        }
    }

    fn stated_limit(&self, attribute: &str) -> Option<&'a String> {
        self.subject.function.as_ref()?.properties.limits.get(attribute)
    }

    /// PTX bounds a block's number of threads, not each of its dimensions.
    fn block_size_conflict(&self) -> Option<Diagnostic> {
        let is_annotated = self.limits.contains_key(REQUIRED_THREADS) || self.limits.contains_key(MAX_THREADS);
        let threads = |attribute| self.axes(attribute).ok()?.into_iter().flatten().reduce(u64::saturating_mul);
        let (required, most) = (threads(REQUIRED_THREADS)?, threads(MAX_THREADS)?);
        let message =
            format!("annotation \"reqntid\" requires {required} threads, above the maximum of {most} in \"maxntid\"");
        (is_annotated && required > most).then(|| self.blame(Diagnostic::error(message)))
    }

    fn into_additions(self) -> Properties {
        let limits = self.limits.iter().map(|(&attribute, &axes)| (attribute, print_axes(axes)));
        let limits = limits.filter(|(attribute, text)| self.stated_limit(attribute) != Some(text)).collect();
        Properties { limits, ..self.additions }
    }

    fn blame(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if self.subject.function.is_some() {
            return diagnostic.in_function(&self.subject.name);
        }
        diagnostic.message = format!("on `{}`: {}", self.subject.name, diagnostic.message);
        diagnostic
    }
}

/// Reads `x[,y[,z]]`. A 1 before the last number only fills a gap, so an annotation may replace it.
fn parse_axes(text: &str) -> Option<Axes> {
    let numbers: Vec<u64> = text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
    let axis = |index: usize| numbers.get(index).copied().filter(|&number| number != 1 || index + 1 == numbers.len());
    (numbers.len() <= 3).then(|| std::array::from_fn(axis))
}

fn print_axes(axes: Axes) -> String {
    let count = axes.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    axes[..count].iter().map(|size| size.unwrap_or(1).to_string()).collect::<Vec<_>>().join(",")
}

fn bits(value: &Operand) -> Result<u64, String> {
    match value {
        Operand::Integer { unsigned, .. } => Ok(*unsigned),
        _ => Err(format!("has {value} where an integer belongs")),
    }
}

fn number(value: &Operand) -> Result<u64, String> {
    match value {
        // `i1 true` is 1, not -1.
        Operand::Integer { unsigned: 2.., signed: signed @ ..0 } => Err(format!("is negative: {signed}")),
        _ => bits(value),
    }
}

/// The position, from 1, of the parameter that is number `index` when the first is number `first`.
fn position(function: &Function, index: u64, first: u64) -> Result<u32, String> {
    let count = function.parameter_count;
    match index.checked_sub(first) {
        Some(offset) if offset < u64::from(count) => Ok(offset as u32 + 1),
        _ => Err(format!(
            "is for parameter {index}, which does not exist: the function has {count}, counted from {first}"
        )),
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String(text) => write!(f, "the string {text:?}"),
            Self::Integer { signed, .. } => write!(f, "the number {signed}"),
            Self::Node(_) => f.write_str("a node"),
            Self::Other(description) => f.write_str(description),
        }
    }
}
