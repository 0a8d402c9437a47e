//! A typed model of PTX, legal unique names, and the printer.

mod body;
mod capacity;
mod declarations;
mod module;
mod names;
mod opcode;
mod order;
mod print;
mod template;
mod variables;

pub use body::{Base, Body, Call, Class, Guard, Label, Operand, ParamName, Place, Reg, Statement};
pub use declarations::Printer;
pub use module::Printed;
pub use names::Names;
pub use opcode::{Mnemonic, Modifier, Opcode};
pub use print::{push_bytes, push_escaped};
pub use template::{Slot, Style, Template};
