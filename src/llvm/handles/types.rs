//! Types.

use std::fmt;

use llvm_sys::LLVMTypeKind;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::Value;
use crate::llvm::session::take_message;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    pub fn kind(self) -> LLVMTypeKind {
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub fn is_integer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMIntegerTypeKind
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMPointerTypeKind
    }

    /// The number of lanes of a fixed vector.
    pub fn lanes(self) -> Option<u32> {
        (self.kind() == LLVMTypeKind::LLVMVectorTypeKind).then(|| unsafe { LLVMGetVectorSize(self.0) })
    }

    /// The element of a fixed vector; any other type itself.
    pub fn scalar(self) -> Self {
        self.lanes().map_or(self, |_| Self(unsafe { LLVMGetElementType(self.0) }))
    }

    /// Empty unless it is a structure.
    pub fn fields(self) -> Vec<Self> {
        let count = if self.kind() == LLVMTypeKind::LLVMStructTypeKind {
            unsafe { LLVMCountStructElementTypes(self.0) }
        } else {
            0
        };
        (0..count).map(|index| Self(unsafe { LLVMStructGetTypeAtIndex(self.0, index) })).collect()
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Self]) -> Self {
        let mut parameters: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        Self(unsafe { LLVMFunctionType(self.0, parameters.as_mut_ptr(), parameters.len() as u32, 0) })
    }

    /// Of a function type.
    pub fn parameters(self) -> Vec<Self> {
        let mut types = vec![std::ptr::null_mut(); unsafe { LLVMCountParamTypes(self.0) } as usize];
        unsafe { LLVMGetParamTypes(self.0, types.as_mut_ptr()) };
        types.into_iter().map(Self).collect()
    }

    /// Of a function type.
    pub fn is_variadic(self) -> bool {
        unsafe { LLVMIsFunctionVarArg(self.0) != 0 }
    }

    pub fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    /// Of an integer type.
    pub fn constant(self, value: u64) -> Value {
        Value(unsafe { LLVMConstInt(self.0, value, 0) })
    }

    /// Whether a bit cast converts between the two: both are numbers or vectors of them, of one size.
    pub fn has_bits_of(self, other: Self) -> bool {
        let bits = |ty: Self| {
            let scalar = match ty.scalar().kind() {
                LLVMTypeKind::LLVMIntegerTypeKind => unsafe { LLVMGetIntTypeWidth(ty.scalar().0) },
                LLVMTypeKind::LLVMHalfTypeKind => 16,
                LLVMTypeKind::LLVMFloatTypeKind => 32,
                _ => return None,
            };
            scalar.checked_mul(ty.lanes().unwrap_or(1))
        };
        self == other || bits(self).is_some_and(|size| bits(other) == Some(size))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&unsafe { take_message(LLVMPrintTypeToString(self.0)) })
    }
}
