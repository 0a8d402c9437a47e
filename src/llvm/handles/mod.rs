//! Copyable references into an LLVM module.
//!
//! This LLVM has no assertions, so these are only as safe as their use. The rules, which keep them inside `llvm`: a
//! handle is not used after what it refers to is erased, and a method that names a kind of value is called on no other.

mod attributes;
mod builder;
mod editing;
mod getters;
mod graph;
mod hints;
mod in_place;
pub mod nodes;
mod queries;
mod unit;

use std::borrow::Cow;
use std::ffi::{CString, c_char};
use std::slice;

use llvm_sys::prelude::LLVMValueRef;

pub use attributes::{Attribute, Attributes};
pub use builder::Builder;
pub use getters::{BasicBlock, Ty, Val};
pub use unit::Unit;

/// `text` up to its first NUL, which is all that a C function would see of it.
pub fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// The C API's way to say "none".
fn non_null<T>(pointer: *mut T) -> Option<*mut T> {
    if pointer.is_null() { None } else { Some(pointer) }
}

fn optional(value: LLVMValueRef) -> Option<Val> {
    non_null(value).map(Val)
}

/// The string behind a getter that returns its start and writes its length.
fn text<'a, Length: Default + TryInto<usize>>(get: impl FnOnce(&mut Length) -> *const c_char) -> Cow<'a, str> {
    let mut length = Length::default();
    let start = get(&mut length);
    match length.try_into() {
        Ok(length @ 1..) => {
            let bytes = unsafe { slice::from_raw_parts(start.cast(), length) };
            // The strict decoder is several times quicker.
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
        }
        // An empty one may start at null.
        _ => Cow::Borrowed(""),
    }
}
