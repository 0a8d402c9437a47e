//! The attributes of functions and calls.

use std::ptr;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Value, borrowed};

/// What an attribute is attached to, in LLVM's numbering: 0 is the result, and parameters count from 1.
#[derive(Clone, Copy)]
pub struct Place(pub u32);

impl Place {
    pub const FUNCTION: Self = Self(llvm_sys::LLVMAttributeFunctionIndex);
}

fn kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

/// Of a function.
impl Value {
    /// The value of a quoted attribute.
    pub fn string_attribute(self, place: Place, key: &str) -> Option<String> {
        let attribute =
            unsafe { LLVMGetStringAttributeAtIndex(self.0, place.0, key.as_ptr().cast(), key.len() as u32) };
        let mut length = 0;
        let value = || unsafe { borrowed(LLVMGetStringAttributeValue(attribute, &mut length), length as usize) };
        (!attribute.is_null()).then(value).map(|value| String::from_utf8_lossy(value).into_owned())
    }

    pub fn set_string_attribute(self, place: Place, key: &str, value: &str) {
        let (key_length, value_length) = (key.len() as u32, value.len() as u32);
        unsafe {
            let attribute = LLVMCreateStringAttribute(
                self.context(),
                key.as_ptr().cast(),
                key_length,
                value.as_ptr().cast(),
                value_length,
            );
            LLVMAddAttributeAtIndex(self.0, place.0, attribute);
        }
    }

    /// Removes the quoted attributes whose keys start with `prefix`.
    pub fn remove_string_attributes(self, place: Place, prefix: &str) {
        for attribute in
            self.attributes(place).into_iter().filter(|&attribute| unsafe { LLVMIsStringAttribute(attribute) } != 0)
        {
            let mut length = 0;
            let key = unsafe { LLVMGetStringAttributeKind(attribute, &mut length) };
            if unsafe { borrowed(key, length as usize) }.starts_with(prefix.as_bytes()) {
                unsafe { LLVMRemoveStringAttributeAtIndex(self.0, place.0, key, length) };
            }
        }
    }

    /// The number in a keyword attribute such as `alignstack(8)`.
    pub fn attribute(self, place: Place, name: &str) -> Option<u64> {
        let attribute = unsafe { LLVMGetEnumAttributeAtIndex(self.0, place.0, kind(name)) };
        (!attribute.is_null()).then(|| unsafe { LLVMGetEnumAttributeValue(attribute) })
    }

    pub fn set_attribute(self, place: Place, name: &str, value: u64) {
        unsafe { LLVMAddAttributeAtIndex(self.0, place.0, LLVMCreateEnumAttribute(self.context(), kind(name), value)) }
    }

    fn attributes(self, place: Place) -> Vec<LLVMAttributeRef> {
        let mut attributes = vec![ptr::null_mut(); unsafe { LLVMGetAttributeCountAtIndex(self.0, place.0) } as usize];
        unsafe { LLVMGetAttributesAtIndex(self.0, place.0, attributes.as_mut_ptr()) };
        attributes
    }

    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetValueContext(self.0) }
    }
}

/// Of a call.
impl Value {
    /// Adds a keyword attribute such as `noinline`.
    pub fn mark_call(self, name: &str) {
        unsafe {
            LLVMAddCallSiteAttribute(self.0, Place::FUNCTION.0, LLVMCreateEnumAttribute(self.context(), kind(name), 0))
        }
    }

    /// Passes the arguments and takes the result as `function` declares them: `byval`, `signext` and so on.
    pub fn pass_as_declared_by(self, function: Self) {
        for place in (0..=function.parameters().len() as u32).map(Place) {
            for attribute in function.attributes(place) {
                unsafe { LLVMAddCallSiteAttribute(self.0, place.0, attribute) };
            }
        }
    }
}
