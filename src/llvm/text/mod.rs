//! What is done to textual IR without LLVM's parser, which loses comments and positions.

mod edits;
mod header;
mod lexer;
mod nesting;
mod newer_syntax;

pub use edits::Edits;
pub use header::Header;
pub use lexer::{Kind, Lexer, Token};
pub use nesting::{NESTING_LIMIT, too_deep};
pub use newer_syntax::respell;
