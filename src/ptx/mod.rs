//! A typed model of PTX, legal unique names, and the printer.

mod template;

pub use template::{Slot, Style, Template};
