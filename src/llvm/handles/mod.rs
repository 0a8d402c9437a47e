//! Copyable references into an LLVM module, for the steps that rewrite one before it is imported.
//!
//! This LLVM has no assertions, so these are only as safe as their use. The rules, which keep them inside `llvm`:
//! a handle is not used after what it refers to is erased, and a method that names a kind of value ("of a call") is
//! called on no other kind.

mod attributes;
mod builder;
mod metadata;
mod module;
mod types;
mod value;

use std::ffi::{CString, c_char};

pub use attributes::Place;
pub use builder::Builder;
pub use metadata::Metadata;
pub use module::Contents;
pub use types::Type;
pub use value::{KERNEL_CONVENTION, Value};

/// Bytes that LLVM lends as a pointer and a length.
///
/// # Safety
/// `start` is null, or points at `length` bytes that live for `'a`.
unsafe fn borrowed<'a>(start: *const c_char, length: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
}

/// `text` up to its first NUL, which is all that a C function would see of it.
pub fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// One of LLVM's linked lists. Each item's successor is fetched early, so the item may be erased.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let non_null = |item: *mut T| (!item.is_null()).then_some(item);
    // SAFETY: `next` is the getter that goes with the list.
    std::iter::successors(non_null(first), move |&item| non_null(unsafe { next(item) }))
}
