//! Metadata.

use std::ptr;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Value, borrowed};

/// An operand of a node, in the C API's form: null, a constant, or a string or node wrapped as a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metadata(pub(super) LLVMValueRef);

impl Metadata {
    fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn as_constant(self) -> Option<Value> {
        Value::non_null(unsafe { LLVMIsAConstant(self.0) })
    }

    pub fn as_string(self) -> Option<String> {
        let string = Value::non_null(unsafe { LLVMIsAMDString(self.0) })?;
        let mut length = 0;
        let bytes = unsafe { borrowed(LLVMGetMDString(string.0, &mut length), length as usize) };
        Some(String::from_utf8_lossy(bytes).into_owned())
    }

    /// The operands, if it is a node.
    pub fn as_node(self) -> Option<Vec<Self>> {
        let node = Value::non_null(unsafe { LLVMIsAMDNode(self.0) })?;
        let mut operands = vec![ptr::null_mut(); unsafe { LLVMGetMDNodeNumOperands(node.0) } as usize];
        unsafe { LLVMGetMDNodeOperands(node.0, operands.as_mut_ptr()) };
        Some(operands.into_iter().map(Self).collect())
    }

    pub(super) fn node(context: LLVMContextRef, operands: &[Self]) -> Self {
        let mut operands: Vec<_> = operands.iter().map(|operand| operand.unwrapped(context)).collect();
        Self(unsafe {
            LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, operands.as_mut_ptr(), operands.len()))
        })
    }

    fn unwrapped(self, context: LLVMContextRef) -> LLVMMetadataRef {
        if self.is_null() {
            return ptr::null_mut();
        }
        let mut metadata = unsafe { LLVMValueAsMetadata(self.0) };
        // Wrapping a node of one constant as a value drops the node, so put it back.
        let lost_its_node = unsafe { !LLVMIsAValueAsMetadata(self.0).is_null() };
        if lost_its_node { unsafe { LLVMMDNodeInContext2(context, &mut metadata, 1) } } else { metadata }
    }
}
