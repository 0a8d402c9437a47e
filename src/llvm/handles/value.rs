//! Values: constants, globals, parameters and instructions.

use std::borrow::Cow;
use std::fmt;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMLinkage, LLVMOpcode, LLVMValueKind, LLVMVisibility};

use super::{Type, borrowed, list};
use crate::diagnostic::{Diagnostic, Position};
use crate::llvm::session::take_message;

/// `ptx_kernel`.
pub const KERNEL_CONVENTION: u32 = 71;

// What the C API lacks.
unsafe extern "C" {
    #[link_name = "_ZN4llvm11GlobalValue15eraseFromParentEv"]
    fn erase_global(global: LLVMValueRef);
    #[link_name = "_ZN4llvm5Value8takeNameEPS0_"]
    fn take_name(value: LLVMValueRef, from: LLVMValueRef);
    #[link_name = "_ZN4llvm8Function18copyAttributesFromEPKS0_"]
    fn copy_function_attributes(function: LLVMValueRef, from: LLVMValueRef);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) LLVMValueRef);

/// Of any value.
impl Value {
    pub(super) fn non_null(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn raw(self) -> LLVMValueRef {
        self.0
    }

    pub fn kind(self) -> LLVMValueKind {
        unsafe { LLVMGetValueKind(self.0) }
    }

    pub fn is_function(self) -> bool {
        self.kind() == LLVMValueKind::LLVMFunctionValueKind
    }

    pub fn is_global(self) -> bool {
        unsafe { !LLVMIsAGlobalValue(self.0).is_null() }
    }

    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    /// Borrowed until the value is renamed.
    pub fn name(&self) -> Cow<'_, str> {
        let mut length = 0;
        String::from_utf8_lossy(unsafe { borrowed(LLVMGetValueName2(self.0, &mut length), length) })
    }

    /// LLVM adds a number to a name that is taken.
    pub fn set_name(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn take_name_of(self, other: Self) {
        unsafe { take_name(self.0, other.0) }
    }

    pub fn replace_uses_with(self, replacement: Self) {
        unsafe { LLVMReplaceAllUsesWith(self.0, replacement.0) }
    }

    /// The operands of an instruction or of a constant that has some.
    pub fn operands(self) -> Vec<Self> {
        let count = if unsafe { LLVMIsAUser(self.0) }.is_null() { 0 } else { unsafe { LLVMGetNumOperands(self.0) } };
        (0..count as u32).filter_map(|index| Self::non_null(unsafe { LLVMGetOperand(self.0, index) })).collect()
    }

    /// An integer constant of up to 64 bits, as unsigned and as signed.
    pub fn as_integer(self) -> Option<(u64, i64)> {
        let fits = self.kind() == LLVMValueKind::LLVMConstantIntValueKind
            && self.ty().lanes().is_none()
            && unsafe { LLVMGetIntTypeWidth(self.ty().0) } <= 64;
        fits.then(|| unsafe { (LLVMConstIntGetZExtValue(self.0), LLVMConstIntGetSExtValue(self.0)) })
    }

    /// A constant array of `i8`, up to its first NUL.
    pub fn as_c_string(&self) -> Option<&[u8]> {
        let is_string = self.kind() == LLVMValueKind::LLVMConstantDataArrayValueKind
            && unsafe { LLVMIsConstantString(self.0) } != 0;
        let mut length = 0;
        let bytes = is_string.then(|| unsafe { borrowed(LLVMGetAsString(self.0, &mut length), length) })?;
        bytes.split(|&byte| byte == 0).next()
    }

    /// What a constant pointer is a cast of.
    pub fn without_casts(self) -> Self {
        let is_cast = |value: Self| {
            value.kind() == LLVMValueKind::LLVMConstantExprValueKind
                && unsafe { LLVMGetConstOpcode(value.0) } == LLVMOpcode::LLVMAddrSpaceCast
        };
        std::iter::successors(Some(self), |&value| is_cast(value).then(|| value.operands()[0])).last().unwrap_or(self)
    }

    /// The `call` instructions whose callee this is.
    pub fn calls(self) -> Vec<Self> {
        let is_callee = |&usage: &LLVMUseRef| unsafe {
            let user = LLVMGetUser(usage);
            !LLVMIsACallInst(user).is_null() && LLVMGetOperandUse(user, Self(user).callee_index()) == usage
        };
        let uses = list(unsafe { LLVMGetFirstUse(self.0) }, LLVMGetNextUse);
        let mut calls: Vec<_> = uses.filter(is_callee).map(|usage| Self(unsafe { LLVMGetUser(usage) })).collect();
        // The newest use comes first.
        calls.reverse();
        calls
    }

    pub fn is_used(self) -> bool {
        unsafe { !LLVMGetFirstUse(self.0).is_null() }
    }
}

/// Of a global.
impl Value {
    pub fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.0) != 0 }
    }

    pub fn linkage(self) -> LLVMLinkage {
        unsafe { LLVMGetLinkage(self.0) }
    }

    pub fn set_linkage(self, linkage: LLVMLinkage) {
        unsafe { LLVMSetLinkage(self.0, linkage) }
    }

    pub fn set_visibility(self, visibility: LLVMVisibility) {
        unsafe { LLVMSetVisibility(self.0, visibility) }
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage)
    }

    /// The type of a function's signature or of a variable's content.
    pub fn value_type(self) -> Type {
        Type(unsafe { LLVMGlobalGetValueType(self.0) })
    }

    /// A variable's initialiser, or what an alias stands for; `None` for any other value.
    pub fn definition(self) -> Option<Self> {
        self.operands().first().copied().filter(|_| self.is_global() && !self.is_function())
    }

    /// It must have no uses left.
    pub fn erase_global(self) {
        unsafe { erase_global(self.0) }
    }
}

/// Of a function.
impl Value {
    pub fn parameters(self) -> Vec<Self> {
        (0..unsafe { LLVMCountParams(self.0) }).map(|index| Self(unsafe { LLVMGetParam(self.0, index) })).collect()
    }

    pub fn is_kernel(self) -> bool {
        unsafe { LLVMGetFunctionCallConv(self.0) == KERNEL_CONVENTION }
    }

    /// Whether it is one of LLVM's intrinsics, rather than only named like one.
    pub fn is_known_intrinsic(self) -> bool {
        unsafe { LLVMGetIntrinsicID(self.0) != 0 }
    }

    pub fn set_convention(self, convention: u32) {
        unsafe { LLVMSetFunctionCallConv(self.0, convention) }
    }

    /// Copies the calling convention, visibility and all attributes of a function of the same type.
    pub fn copy_attributes_of(self, other: Self) {
        unsafe { copy_function_attributes(self.0, other.0) }
    }

    /// Of a definition.
    pub fn first_instruction(self) -> Self {
        Self(unsafe { LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(self.0)) })
    }
}

/// Of an instruction.
impl Value {
    pub fn function(self) -> Self {
        Self(unsafe { LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.0)) })
    }

    /// Replaces its uses, if it has a result, and erases it.
    pub fn replace_instruction(self, replacement: Self) {
        if self.is_used() {
            self.replace_uses_with(replacement);
        }
        unsafe { LLVMInstructionEraseFromParent(self.0) }
    }

    /// Adds the function, text and source line of the instruction to a diagnostic.
    pub fn blame(self, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.in_function(self.function().name()).excerpt(self.to_string().trim());
        let (line, column) = unsafe { (LLVMGetDebugLocLine(self.0), LLVMGetDebugLocColumn(self.0)) };
        let mut length = 0;
        let file = unsafe { borrowed(LLVMGetDebugLocFilename(self.0, &mut length), length as usize) };
        if line == 0 {
            diagnostic
        } else {
            diagnostic.at(Position { file: String::from_utf8_lossy(file).into(), line, column })
        }
    }
}

/// Of a call.
impl Value {
    fn callee_index(self) -> u32 {
        unsafe { LLVMGetNumOperands(self.0) as u32 - 1 }
    }

    pub fn arguments(self) -> Vec<Self> {
        let mut operands = self.operands();
        operands.truncate(unsafe { LLVMGetNumArgOperands(self.0) } as usize);
        operands
    }

    /// Makes it call `function`, by that function's convention.
    pub fn set_callee(self, function: Self) {
        unsafe {
            LLVMSetOperand(self.0, self.callee_index(), function.0);
            LLVMSetInstructionCallConv(self.0, LLVMGetFunctionCallConv(function.0));
        }
    }

    /// Whether it has the `afn` flag.
    pub fn may_approximate(self) -> bool {
        unsafe {
            LLVMCanValueUseFastMathFlags(self.0) != 0
                && LLVMGetFastMathFlags(self.0) & llvm_sys::LLVMFastMathApproxFunc != 0
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&unsafe { take_message(LLVMPrintValueToString(self.0)) })
    }
}
