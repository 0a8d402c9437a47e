//! A safe view of the whole module: its lists, its data layout, and the attributes of its functions and calls.

use std::borrow::Cow;
use std::ffi::CStr;
use std::iter::successors;
use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;

use super::handles::{Ty, Val, optional, text};

#[derive(Clone, Copy)]
pub struct Unit<'m> {
    module: LLVMModuleRef,
    layout: LLVMTargetDataRef,
    lifetime: PhantomData<&'m ()>,
}

impl<'m> Unit<'m> {
    pub fn new(module: &'m inkwell::module::Module) -> Self {
        let module = module.as_mut_ptr();
        Self { module, layout: unsafe { LLVMGetModuleDataLayout(module) }, lifetime: PhantomData }
    }

    fn list(
        self,
        first: unsafe extern "C" fn(LLVMModuleRef) -> LLVMValueRef,
        next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef,
    ) -> impl Iterator<Item = Val> {
        successors(optional(unsafe { first(self.module) }), move |value| optional(unsafe { next(value.0) }))
    }

    pub fn functions(self) -> impl Iterator<Item = Val> {
        self.list(LLVMGetFirstFunction, LLVMGetNextFunction)
    }

    pub fn variables(self) -> impl Iterator<Item = Val> {
        self.list(LLVMGetFirstGlobal, LLVMGetNextGlobal)
    }

    pub fn aliases(self) -> impl Iterator<Item = Val> {
        self.list(LLVMGetFirstGlobalAlias, LLVMGetNextGlobalAlias)
    }

    pub fn ifuncs(self) -> impl Iterator<Item = Val> {
        self.list(LLVMGetFirstGlobalIFunc, LLVMGetNextGlobalIFunc)
    }

    pub fn asm(self) -> Cow<'m, str> {
        text(|length| unsafe { LLVMGetModuleInlineAsm(self.module, length) })
    }

    pub fn named_metadata(self, name: &CStr) -> Vec<Val> {
        let count = unsafe { LLVMGetNamedMetadataNumOperands(self.module, name.as_ptr()) };
        let mut nodes = vec![std::ptr::null_mut(); count as usize];
        unsafe { LLVMGetNamedMetadataOperands(self.module, name.as_ptr(), nodes.as_mut_ptr()) };
        nodes.into_iter().map(Val).collect()
    }

    pub fn metadata_kind(self, name: &str) -> u32 {
        unsafe { LLVMGetMDKindIDInContext(LLVMGetModuleContext(self.module), name.as_ptr().cast(), name.len() as u32) }
    }

    pub fn sync_scope(self, name: &str) -> u32 {
        unsafe { LLVMGetSyncScopeID(LLVMGetModuleContext(self.module), name.as_ptr().cast(), name.len()) }
    }

    /// The distance between two objects of a sized type in an array.
    pub fn size_of(self, ty: Ty) -> u64 {
        unsafe { LLVMABISizeOfType(self.layout, ty.0) }
    }

    pub fn store_size_of(self, ty: Ty) -> u64 {
        unsafe { LLVMStoreSizeOfType(self.layout, ty.0) }
    }

    pub fn align_of(self, ty: Ty) -> u64 {
        unsafe { LLVMABIAlignmentOfType(self.layout, ty.0) }.into()
    }

    pub fn preferred_align_of(self, ty: Ty) -> u64 {
        unsafe { LLVMPreferredAlignmentOfType(self.layout, ty.0) }.into()
    }

    pub fn offset_of(self, ty: Ty, field: u32) -> u64 {
        unsafe { LLVMOffsetOfElement(self.layout, ty.0, field) }
    }
}

/// A source file that debug information names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DebugFile(LLVMMetadataRef);

impl DebugFile {
    pub fn path(self) -> String {
        let directory = text(|length| unsafe { LLVMDIFileGetDirectory(self.0, length) });
        let name = text(|length| unsafe { LLVMDIFileGetFilename(self.0, length) });
        std::path::Path::new(&*directory).join(&*name).to_string_lossy().into_owned()
    }
}

impl Val {
    pub fn has_debug_info(self) -> bool {
        !unsafe { LLVMGetSubprogram(self.0) }.is_null()
    }

    /// An instruction's file, line and column.
    pub fn debug_location(self) -> Option<(DebugFile, u32, u32)> {
        unsafe {
            let location = LLVMInstructionGetDebugLoc(self.0);
            let file = if location.is_null() { location } else { LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) };
            (!file.is_null())
                .then(|| (DebugFile(file), LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location)))
        }
    }

    /// The attributes of a function or a call as a whole.
    pub fn attributes(self) -> Attributes {
        Attributes { owner: self, index: llvm_sys::LLVMAttributeFunctionIndex }
    }

    pub fn result_attributes(self) -> Attributes {
        Attributes { owner: self, index: llvm_sys::LLVMAttributeReturnIndex }
    }

    pub fn param_attributes(self, index: u32) -> Attributes {
        Attributes { owner: self, index: index + 1 }
    }
}

#[derive(Clone, Copy)]
pub struct Attributes {
    owner: Val,
    index: u32,
}

macro_rules! attributes {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy)]
        pub enum Attribute { $($variant),* }

        const ATTRIBUTE_NAMES: &[&str] = &[$($name),*];
    };
}

attributes! {
    Align "align", AlignStack "alignstack", ByVal "byval", Convergent "convergent", Memory "memory",
    NoAlias "noalias", NoReturn "noreturn", ReadNone "readnone", ReadOnly "readonly", SignExt "signext",
    WillReturn "willreturn", ZeroExt "zeroext",
}

impl Attributes {
    fn get(self, attribute: Attribute) -> Option<LLVMAttributeRef> {
        static KINDS: std::sync::LazyLock<Vec<u32>> = std::sync::LazyLock::new(|| {
            let kind = |name: &&str| unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
            ATTRIBUTE_NAMES.iter().map(kind).collect()
        });
        let get = if self.owner.is_call() { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
        Some(unsafe { get(self.owner.0, self.index, KINDS[attribute as usize]) }).filter(|found| !found.is_null())
    }

    pub fn has(self, attribute: Attribute) -> bool {
        self.get(attribute).is_some()
    }

    pub fn number(self, attribute: Attribute) -> Option<u64> {
        self.get(attribute).map(|found| unsafe { LLVMGetEnumAttributeValue(found) })
    }

    pub fn byval_type(self) -> Option<Ty> {
        self.get(Attribute::ByVal).map(|found| Ty(unsafe { LLVMGetTypeAttributeValue(found) }))
    }

    pub fn string<'a>(self, key: &str) -> Option<Cow<'a, str>> {
        let get = if self.owner.is_call() { LLVMGetCallSiteStringAttribute } else { LLVMGetStringAttributeAtIndex };
        let found = unsafe { get(self.owner.0, self.index, key.as_ptr().cast(), key.len() as u32) };
        (!found.is_null()).then(|| text(|length| unsafe { LLVMGetStringAttributeValue(found, length) }))
    }
}
