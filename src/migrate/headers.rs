//! Writes calling conventions and attributes into the headers of functions.
//!
//! A header is `define LINKAGE CONVENTION RESULT-ATTRIBUTES TYPE @name(PARAMETERS) PLACEMENT ATTRIBUTES ...`.

use std::collections::BTreeMap;

use super::outline::{List, Outline, Tokens, span};
use crate::annotations::{GRID_CONSTANT, Properties};
use crate::llvm::Upgraded;
use crate::llvm::text::{Edits, Kind, Token};

#[rustfmt::skip]
const BEFORE_CONVENTION: [&str; 18] = [
    "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common",
    "appending", "extern_weak", "external", "dso_local", "dso_preemptable", "default", "hidden", "protected",
    "dllimport", "dllexport",
];

type Limits = BTreeMap<&'static str, String>;

pub fn edit(outline: &Outline, upgraded: &Upgraded, edits: &mut Edits) {
    let mut editor = Editor { outline, edits, next_group: outline.unused_group_number() };
    let mut pending: Vec<_> = upgraded.plan.additions.iter().map(Some).collect();
    for (entry, node) in upgraded.entries.iter().zip(outline.entries()) {
        let additions = entry.subject.and_then(|subject| pending[subject].take());
        let name = node.and_then(|node| node.items.first()?.iter().find(|token| token.has_sigil(b'@')));
        if let (Some(additions), Some(header)) = (additions, name.and_then(|name| outline.function(name))) {
            editor.add(header, additions);
        }
    }
}

struct Editor<'a> {
    outline: &'a Outline<'a>,
    edits: &'a mut Edits,
    next_group: u64,
}

impl Editor<'_> {
    fn add(&mut self, header: Tokens, additions: &Properties) {
        let name = header.iter().position(|token| token.has_sigil(b'@')).unwrap_or_default();
        let Some(parameters) = List::starting(&header[name..]) else { return };

        let (convention, result) = split_at_convention(&header[1..]);
        match convention {
            _ if !additions.is_kernel => {}
            [] => self.edits.insert(result.start, "ptx_kernel "),
            _ => self.edits.replace(span(convention), "ptx_kernel"),
        }
        let alignments =
            additions.alignments.iter().map(|(&position, bytes)| (position, format!("alignstack({bytes})")));
        let constants = additions.grid_constants.iter().map(|&position| (position, format!("\"{GRID_CONSTANT}\"")));
        for (position, attribute) in alignments.chain(constants) {
            match position.checked_sub(1).and_then(|index| parameters.items.get(index as usize)) {
                None => self.edits.insert(result.start, attribute + " "),
                Some(&parameter) => self.edits.insert(span(without_name(parameter)).end, format!(" {attribute}")),
            }
        }
        self.add_limits(&header[name + parameters.whole.len() - 1..], additions.limits.clone());
    }

    /// `tail` starts at the bracket that closes the parameters.
    fn add_limits(&mut self, tail: Tokens, mut limits: Limits) {
        let mut placement = 1;
        while let Some(token) = tail.get(placement) {
            match token.text {
                b"unnamed_addr" | b"local_unnamed_addr" => placement += 1,
                // `addrspace(N)` is four tokens.
                b"addrspace" => placement += 4,
                _ => break,
            }
        }
        let is_past_header = |token: &Token| ["{", "define", "declare", "attributes"].iter().any(|word| token.is(word));
        let attributes = tail[placement..].split(is_past_header).next().unwrap_or_default();

        // A limit that gains a dimension changes where it stands.
        for (value, limit) in take_stated(attributes, &mut limits) {
            self.edits.replace(value.range(), limit);
        }
        for group in attributes.iter().filter(|token| token.has_sigil(b'#')) {
            self.change_group(group, &mut limits);
        }
        for (key, value) in limits {
            self.edits.insert(tail[placement - 1].end(), format!(" \"{key}\"=\"{value}\""));
        }
    }

    /// Changes the limits that an attribute group states, in a copy if the group is shared.
    fn change_group(&mut self, name: &Token, limits: &mut Limits) {
        let Some(group) = self.outline.definition(name) else { return };
        let changes = take_stated(group.whole, limits);
        if changes.is_empty() || self.outline.use_counts[name.text] == 1 {
            return changes.into_iter().for_each(|(value, limit)| self.edits.replace(value.range(), limit));
        }
        let (range, new_name) = (span(&group.whole[1..]), format!("#{}", self.next_group));
        self.next_group += 1;
        let mut in_copy = Edits::default();
        in_copy.insert(0, format!("attributes {new_name} "));
        for (value, limit) in changes {
            in_copy.replace(value.start - range.start..value.end() - range.start, limit);
        }
        let copy = in_copy.apply(&self.outline.text[range.clone()]);
        let rest_of_line =
            self.outline.text[range.end..].iter().take_while(|&&byte| byte != b'\r' && byte != b'\n').count();
        self.edits.insert(range.end + rest_of_line, [self.outline.line_ending().as_bytes(), &copy].concat());
        self.edits.replace(name.range(), new_name);
    }
}

/// Takes out of `limits` those that `attributes` state: the string that holds each, and its replacement.
fn take_stated<'a>(attributes: Tokens<'a>, limits: &mut Limits) -> Vec<(Token<'a>, String)> {
    let stated = |pair: &[Token<'a>]| match pair {
        [key, equals, value] if key.kind == Kind::String && equals.is("=") => {
            Some((*value, format!("\"{}\"", limits.remove(str::from_utf8(&key.value()).ok()?)?)))
        }
        _ => None,
    };
    attributes.windows(3).filter_map(stated).collect()
}

/// The calling convention, if one is written, and the token after it. `tokens` follow `define` or `declare`.
fn split_at_convention<'a>(tokens: Tokens<'a>) -> (Tokens<'a>, Token<'a>) {
    // A declaration's metadata comes first.
    let is_before = |token: &&Token| token.has_sigil(b'!') || BEFORE_CONVENTION.iter().any(|word| token.is(word));
    let rest = &tokens[tokens.iter().take_while(is_before).count()..];
    let length = match rest[0].text {
        b"cc" => 2,
        word if rest[0].kind == Kind::Word && is_convention(word) => 1,
        _ => 0,
    };
    (&rest[..length], rest[length])
}

fn is_convention(word: &[u8]) -> bool {
    word.ends_with(b"cc") || [&b"cc"[..], b"ptx_", b"spir_", b"amdgpu_"].iter().any(|prefix| word.starts_with(prefix))
}

/// A parameter's type and attributes. A lone `%name` is a type.
fn without_name<'a>(parameter: Tokens<'a>) -> Tokens<'a> {
    match parameter {
        [before @ .., name] if !before.is_empty() && name.has_sigil(b'%') => before,
        _ => parameter,
    }
}
