//! What is done to textual IR without LLVM's parser: before it runs, or to explain why it failed.

mod edits;
mod header;
mod lexer;

pub use edits::Edits;
pub use header::Header;
pub use lexer::{Kind, Lexer, Token};
