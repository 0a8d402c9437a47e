//! Makes every name in the output legal and unique.
//!
//! A user's name is kept whenever PTX can spell it. It is the names that we make up that give way.

use std::borrow::Cow;
use std::fmt::{Display, Write, from_fn};

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::ir::{Linkage, Module, SymbolId, Table};

/// Names that look like identifiers, but that ptxas reads as keywords or declares itself.
const RESERVED: [&str; 6] = ["_", "$", "WARP_SZ", "function_name", "inlined_at", "A7"];

pub struct Names {
    symbols: Table<SymbolId, String>,
    /// The stems of the names that we make up. None occurs in a symbol's name in a way that could clash.
    pub(super) incoming: String,
    pub(super) returned: String,
    pub(super) outgoing: String,
    pub(super) received: String,
    pub(super) frame: String,
    pub(super) label: String,
    pub(super) prototype: String,
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
}

fn is_legal(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_plain) && !RESERVED.contains(&name)
}

/// Punctuation becomes `_$_`, as in llc. Other characters keep their number, so that names in any script stay apart.
fn respell(name: &str) -> String {
    let mut legal = String::new();
    for character in name.strip_prefix('\u{1}').unwrap_or(name).chars() {
        match character {
            _ if is_plain(character) => legal.push(character),
            _ if character.is_ascii() => legal.push_str("_$_"),
            _ => _ = write!(legal, "_${:X}_", u32::from(character)),
        }
    }
    if is_legal(&legal) { legal } else { format!("_$_{legal}") }
}

impl Names {
    pub fn new(module: &Module, warnings: &mut Vec<Diagnostic>) -> Self {
        let legal = module.symbols.values().map(|symbol| symbol.name.as_str()).filter(|name| is_legal(name));
        let mut taken: FxHashSet<Cow<str>> = legal.map(Cow::Borrowed).collect();
        let (mut unnamed, mut clashes) = (0, 0);
        let name = |symbol: &crate::ir::Symbol| {
            if is_legal(&symbol.name) {
                return symbol.name.clone();
            }
            unnamed += usize::from(symbol.name.is_empty());
            let stem = if symbol.name.is_empty() { format!("__unnamed_{unnamed}") } else { respell(&symbol.name) };
            let mut name = stem.clone();
            while !taken.insert(name.clone().into()) {
                clashes += 1;
                name = format!("{stem}${clashes}");
            }
            let is_as_meant = symbol.name.is_empty() || symbol.name.strip_prefix('\u{1}') == Some(&name);
            if symbol.linkage != Linkage::Internal && !is_as_meant {
                let message =
                    format!("PTX cannot spell `{}`, so it is called `{name}` there", symbol.name.escape_debug());
                warnings.push(
                    Diagnostic::warning(message)
                        .remedy("name it with letters, digits, _ and $, or look it up by its new name"),
                );
            }
            name
        };
        let symbols: Table<SymbolId, String> = module.symbols.values().map(name).collect();
        let stem = |wanted: &str, clashes: fn(&str, &str) -> bool| {
            let mut stem = wanted.to_owned();
            while symbols.values().any(|name| clashes(name.trim_end_matches(|last: char| last.is_ascii_digit()), &stem))
            {
                stem.push('$');
            }
            stem
        };
        let numbered = |wanted| stem(wanted, |name, stem| name == stem);
        Self {
            incoming: stem("_param_", |name, stem| name.ends_with(stem)),
            returned: numbered("func_retval"),
            outgoing: numbered("param"),
            received: numbered("retval"),
            frame: numbered("__local_depot"),
            label: stem("$L__", |name, stem| name.starts_with(stem)),
            prototype: numbered("prototype_"),
            symbols,
        }
    }

    pub fn of(&self, symbol: SymbolId) -> &str {
        &self.symbols[symbol]
    }

    pub fn frame_of(&self, function: SymbolId) -> impl Display {
        from_fn(move |f| write!(f, "{}{}", self.frame, function.0))
    }

    /// The label of a `Statement::Mark`.
    pub fn mark(&self, function: SymbolId, number: u32) -> impl Display {
        from_fn(move |f| write!(f, "{}tmp{}_{number}", self.label, function.0))
    }

    /// The label of an inlined function's name.
    pub fn function_name(&self, number: u32) -> impl Display {
        from_fn(move |f| write!(f, "{}info_string{number}", self.label))
    }
}
