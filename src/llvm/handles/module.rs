//! What a module holds.

use std::ffi::CStr;
use std::ptr;

use inkwell::module::Module;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Metadata, Type, Value, borrowed, c_string, list};

unsafe extern "C" {
    /// The C API cannot remove anything from named metadata.
    #[link_name = "_ZN4llvm11NamedMDNode13clearOperandsEv"]
    fn clear_operands(list: LLVMNamedMDNodeRef);
}

#[derive(Clone, Copy)]
pub struct Contents(LLVMModuleRef);

impl Contents {
    pub fn of(module: &Module) -> Self {
        Self(module.as_mut_ptr())
    }

    pub fn functions(self) -> impl Iterator<Item = Value> {
        list(unsafe { LLVMGetFirstFunction(self.0) }, LLVMGetNextFunction).map(Value)
    }

    /// The functions without a body whose names start with `prefix`.
    pub fn declarations(self, prefix: &str) -> Vec<Value> {
        self.functions().filter(|function| function.is_declaration() && function.name().starts_with(prefix)).collect()
    }

    pub fn variables(self) -> impl Iterator<Item = Value> {
        list(unsafe { LLVMGetFirstGlobal(self.0) }, LLVMGetNextGlobal).map(Value)
    }

    pub fn aliases(self) -> impl Iterator<Item = Value> {
        list(unsafe { LLVMGetFirstGlobalAlias(self.0) }, LLVMGetNextGlobalAlias).map(Value)
    }

    pub fn function(self, name: &str) -> Option<Value> {
        Value::non_null(unsafe { LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len()) })
    }

    pub fn variable(self, name: &str) -> Option<Value> {
        Value::non_null(unsafe { LLVMGetNamedGlobalWithLength(self.0, name.as_ptr().cast(), name.len()) })
    }

    /// Declares a new function. LLVM adds a number to a name that is taken.
    pub fn add_function(self, name: &str, signature: Type) -> Value {
        Value(unsafe { LLVMAddFunction(self.0, c_string(name).as_ptr(), signature.0) })
    }

    /// Declares one of LLVM's intrinsics, by its name without the suffixes for `overloads`.
    pub fn intrinsic(self, name: &str, overloads: &[Type]) -> Option<Value> {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        let mut types: Vec<_> = overloads.iter().map(|ty| ty.0).collect();
        let exists = id != 0 && (unsafe { LLVMIntrinsicIsOverloaded(id) } == 0) == types.is_empty();
        exists.then(|| Value(unsafe { LLVMGetIntrinsicDeclaration(self.0, id, types.as_mut_ptr(), types.len()) }))
    }

    pub fn add_constant(self, name: &str, address_space: u32, content: Value) -> Value {
        unsafe {
            let variable = LLVMAddGlobalInAddressSpace(self.0, content.ty().0, c_string(name).as_ptr(), address_space);
            LLVMSetInitializer(variable, content.0);
            LLVMSetGlobalConstant(variable, 1);
            Value(variable)
        }
    }

    pub fn void_type(self) -> Type {
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    pub fn float_type(self) -> Type {
        Type(unsafe { LLVMFloatTypeInContext(self.context()) })
    }

    fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetModuleContext(self.0) }
    }

    pub fn source_file_name(&self) -> &[u8] {
        let mut length = 0;
        unsafe { borrowed(LLVMGetSourceFileName(self.0, &mut length), length) }
    }

    /// The value of an integer module flag.
    pub fn flag(self, key: &str) -> Option<u64> {
        let flag = unsafe { LLVMGetModuleFlag(self.0, key.as_ptr().cast(), key.len()) };
        let flag = (!flag.is_null()).then(|| Metadata(unsafe { LLVMMetadataAsValue(self.context(), flag) }))?;
        // The C API shows a constant's metadata as a node of one operand.
        Some(flag.as_node()?.first()?.as_constant()?.as_integer()?.0)
    }

    pub fn named_metadata(self, name: &CStr) -> Vec<Metadata> {
        let mut nodes =
            vec![ptr::null_mut(); unsafe { LLVMGetNamedMetadataNumOperands(self.0, name.as_ptr()) } as usize];
        unsafe { LLVMGetNamedMetadataOperands(self.0, name.as_ptr(), nodes.as_mut_ptr()) };
        nodes.into_iter().map(Metadata).collect()
    }

    /// Makes named metadata, which must exist, a list of new nodes with the given operands.
    pub fn replace_named_metadata(self, name: &CStr, nodes: impl IntoIterator<Item = Vec<Metadata>>) {
        unsafe { clear_operands(LLVMGetNamedMetadata(self.0, name.as_ptr(), name.count_bytes())) };
        for operands in nodes {
            unsafe { LLVMAddNamedMetadataOperand(self.0, name.as_ptr(), Metadata::node(self.context(), &operands).0) };
        }
    }
}
