//! Removes upgraded annotations from the metadata, and the nodes that only they used.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{List, Outline, Tokens, span};
use crate::annotations::Plan;
use crate::llvm::text::{Edits, Token};

pub fn edit(outline: &Outline, plan: &Plan, edits: &mut Edits) {
    let mut editor = Editor { outline, edits, uses_left: outline.use_counts.clone(), orphans: Vec::new() };
    let mut kept_pairs = plan.kept_pairs.iter();
    let mut trimmed = FxHashSet::default();
    for list in outline.annotation_lists().filter(|list| !list.items.is_empty()) {
        let pairs: Vec<_> = kept_pairs.by_ref().take(list.items.len()).collect();
        for (item, pairs) in list.items.iter().zip(&pairs).filter(|(_, pairs)| !pairs.is_empty()) {
            if let Some(node) = outline.definition(&item[0]).filter(|_| trimmed.insert(item[0].text)) {
                editor.retain(&node, |operand| operand == 0 || pairs.binary_search(&((operand - 1) / 2)).is_ok());
            }
        }
        editor.retain(&list, |entry| pairs.get(entry).is_none_or(|pairs| !pairs.is_empty()));
    }
    while let Some(orphan) = editor.orphans.pop() {
        if let Some(node) = outline.definition(&orphan).filter(|_| !trimmed.contains(orphan.text)) {
            editor.remove_whole(&node);
        }
    }
}

struct Editor<'a> {
    outline: &'a Outline<'a>,
    edits: &'a mut Edits,
    uses_left: FxHashMap<&'a [u8], usize>,
    /// The names of nodes whose last use has gone.
    orphans: Vec<Token<'a>>,
}

impl<'a> Editor<'a> {
    /// Removes the items that are not wanted, each with one comma; or the whole definition, if that is all of them.
    fn retain(&mut self, list: &List<'a>, is_wanted: impl Fn(usize) -> bool) {
        let items = &list.items;
        let Some(first_wanted) = (0..items.len()).find(|&index| is_wanted(index)) else {
            return self.remove_whole(list);
        };
        for index in (0..items.len()).filter(|&index| !is_wanted(index)) {
            let range = match index < first_wanted {
                true => span(items[index]).start..span(items[index + 1]).start,
                false => span(items[index - 1]).end..span(items[index]).end,
            };
            self.erase(list, range);
            self.release(items[index]);
        }
    }

    fn remove_whole(&mut self, list: &List<'a>) {
        let (text, range) = (self.outline.text, span(list.whole));
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let indent = range.start - text[..range.start].iter().rev().take_while(is_blank).count();
        let rest = range.end + text[range.end..].iter().take_while(is_blank).count();
        let starts_line = indent == 0 || text[indent - 1] == b'\n';
        let line_end = [&b"\r\n"[..], b"\n"].into_iter().find(|ending| text[rest..].starts_with(ending));
        // A comment after it stays, and so does its line.
        self.erase(
            list,
            line_end.filter(|_| starts_line).map_or(range.start..rest, |ending| indent..rest + ending.len()),
        );
        self.release(&list.whole[1..]);
    }

    /// Erases a range within or around `list`, but for the comments between its tokens.
    fn erase(&mut self, list: &List, range: Range<usize>) {
        let first = list.whole.partition_point(|token| token.end() < range.start);
        let gaps = list.whole[first..]
            .windows(2)
            .map(|pair| pair[0].end()..pair[1].start)
            .take_while(|gap| gap.end <= range.end);
        let comments = gaps.map(|gap| &self.outline.text[gap]).filter(|gap| !gap.trim_ascii().is_empty());
        self.edits.replace(range.clone(), comments.collect::<Vec<_>>().concat());
    }

    /// Notes that `tokens` no longer use the nodes that they name.
    fn release(&mut self, tokens: Tokens<'a>) {
        for token in tokens {
            if let Some(count) = self.uses_left.get_mut(token.text) {
                *count -= 1;
                self.orphans.extend((*count == 0).then_some(*token));
            }
        }
    }
}
