//! The `target` and `source_filename` lines, which are legal only at the top of a module.

use super::{Edits, Kind, Lexer, Token};

/// The strings of the last `target` lines, which are the ones that count.
#[derive(Default)]
pub struct Header<'a> {
    triple: Option<Token<'a>>,
    layout: Option<Token<'a>>,
}

impl<'a> Header<'a> {
    pub fn read(text: &'a [u8]) -> Self {
        let mut header = Self::default();
        let mut tokens = Lexer::new(text);
        while let Some(first) = tokens.next().filter(|first| first.is("target") || first.is("source_filename")) {
            let key = if first.is("target") { tokens.next() } else { Some(first) };
            let value = tokens.nth(1).filter(|value| value.kind == Kind::String);
            match key {
                Some(key) if key.is("triple") => header.triple = value,
                Some(key) if key.is("datalayout") => header.layout = value,
                _ => {}
            }
        }
        header
    }

    /// Empty if the module states none.
    pub fn triple(&self) -> String {
        text_of(self.triple)
    }

    /// Empty if the module states none.
    pub fn layout(&self) -> String {
        text_of(self.layout)
    }

    /// The edit, if any is needed, that gives the module `layout`. It adds no line.
    pub fn with_layout(&self, layout: &str) -> Edits {
        let mut edits = Edits::default();
        match self.layout {
            _ if self.layout() == layout => {}
            Some(stated) => edits.replace(stated.range(), format!("\"{layout}\"")),
            None => edits.insert(0, format!("target datalayout = \"{layout}\" ")),
        }
        edits
    }
}

fn text_of(string: Option<Token>) -> String {
    string.map(|token| String::from_utf8_lossy(&token.value()).into_owned()).unwrap_or_default()
}
