//! Finds nesting deep enough to exhaust the stack or, for named types, take LLVM's parser quadratic time.

use rustc_hash::FxHashMap;

use super::{Kind, Lexer, Token};

/// The deepest that brackets, and named types within named types, may nest.
pub const NESTING_LIMIT: usize = 4096;

/// The offset at which `text` goes past the limit, if it does.
pub fn too_deep(text: &[u8]) -> Option<usize> {
    let brackets = may_nest_brackets(text).then(|| too_many_brackets(text)).flatten();
    brackets.or_else(|| may_nest_types(text).then(|| too_many_types(text)).flatten())
}

/// Counts brackets by the block, strings and comments included, in a loop that compiles to vector instructions.
fn may_nest_brackets(text: &[u8]) -> bool {
    let mut depth = 0_usize;
    text.chunks(224).any(|block| {
        let count = |set: [u8; 4]| {
            let is_in_set = |byte| set.iter().fold(false, |found, &bracket| found | (byte == bracket));
            usize::from(block.iter().fold(0_u8, |count, &byte| count + u8::from(is_in_set(byte))))
        };
        let peak = depth + count(*b"([{<");
        depth = peak.saturating_sub(count(*b")]}>"));
        peak > NESTING_LIMIT
    })
}

fn too_many_brackets(text: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    let past_limit = Lexer::new(text).find(|token| {
        depth = depth.saturating_add_signed(token.nesting());
        depth > NESTING_LIMIT
    });
    past_limit.map(|token| token.start)
}

fn may_nest_types(text: &[u8]) -> bool {
    let follows_equals = |&at: &usize| text[..at].trim_ascii_end().ends_with(b"=");
    memchr::memmem::find_iter(text, b"type").filter(follows_equals).nth(NESTING_LIMIT).is_some()
}

/// A line `%name = type ...`.
struct Definition<'a> {
    name: Token<'a>,
    /// The named types that it holds by value.
    members: Vec<&'a [u8]>,
}

fn too_many_types(text: &[u8]) -> Option<usize> {
    let definitions = type_definitions(text);
    let index: FxHashMap<_, _> =
        definitions.iter().enumerate().map(|(index, found)| (found.name.text, index)).collect();
    let members = |of: usize| definitions[of].members.iter().filter_map(|name| index.get(name).copied());
    // Depth first. A type's depth is 0 until it is entered, and final once its members are done.
    let mut depths = vec![0; definitions.len()];
    let mut stack: Vec<_> = (0..definitions.len()).map(|root| (root, false)).collect();
    while let Some((current, are_members_done)) = stack.pop() {
        if are_members_done {
            depths[current] = 1 + members(current).map(|member| depths[member]).max().unwrap_or(0);
        } else if depths[current] == 0 {
            depths[current] = 1;
            stack.push((current, true));
            stack.extend(members(current).map(|member| (member, false)));
        }
    }
    depths.iter().position(|&depth| depth > NESTING_LIMIT).map(|deep| definitions[deep].name.start)
}

fn type_definitions(text: &[u8]) -> Vec<Definition<'_>> {
    let mut definitions = Vec::new();
    let mut tokens = Lexer::new(text).peekable();
    while let Some(name) = tokens.find(|token| token.has_sigil(b'%')) {
        if tokens.next_if(|token| token.is("=")).and_then(|_| tokens.next_if(|token| token.is("type"))).is_none() {
            continue;
        }
        let (mut members, mut depth) = (Vec::new(), 0);
        while let Some(token) = tokens.next() {
            // `%name*` is only a pointer.
            if token.kind == Kind::Name && tokens.peek().is_some_and(|next| next.is(",") || next.nesting() < 0) {
                members.push(token.text);
            }
            depth += token.nesting();
            if depth <= 0 {
                break;
            }
        }
        definitions.push(Definition { name, members });
    }
    definitions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_count_only_in_code() {
        let nest = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(too_deep(nest(NESTING_LIMIT).as_bytes()), None);
        assert_eq!(too_deep(nest(NESTING_LIMIT + 1).as_bytes()), Some(NESTING_LIMIT));
        assert_eq!(too_deep(format!("c\"{0}\" ; {0}", nest(2 * NESTING_LIMIT)).as_bytes()), None);
    }

    #[test]
    fn named_types_nest_by_value_and_not_by_pointer() {
        let chain =
            |star| (0..=NESTING_LIMIT).map(|n| format!("%t{n} = type {{ %t{}{star} }}\n", n + 1)).collect::<String>();
        assert_eq!(too_deep(chain("").as_bytes()), Some(0));
        assert_eq!(too_deep(chain("*").as_bytes()), None);
    }
}
