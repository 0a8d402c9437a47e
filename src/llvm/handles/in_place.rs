//! Reads metadata where it lies, as the headers of LLVM 22 lay it out.
//!
//! The C API wraps each node and each operand in a value, and copies each list, which all cost allocations.

use std::hash::BuildHasher;
use std::slice;

use llvm_sys::prelude::{LLVMMetadataRef, LLVMValueRef};
use rustc_hash::FxBuildHasher;

/// The start of `llvm::Value`.
#[repr(C)]
struct Value {
    _kind_and_flags: u32,
    operand_count_and_bits: u32,
}

/// `llvm::Metadata`.
#[repr(C)]
struct Metadata {
    _kind_and_storage: u16,
    _short_field: u16,
    field: u32,
}

/// `llvm::MDNode::Header`, which lies in front of its node. In front of that lie the operands, or a vector of them.
#[repr(C)]
struct Header {
    bits: usize,
    _unresolved: u32,
}

impl Header {
    fn has_vector(&self) -> bool {
        self.bits & 0b10 != 0
    }

    fn room(&self) -> usize {
        (self.bits >> 2) & 0xf
    }

    fn count(&self) -> usize {
        (self.bits >> 6) & 0xf
    }
}

/// `llvm::SmallVector<MDOperand, 0>`.
#[repr(C)]
struct Vector {
    start: *const LLVMMetadataRef,
    count: u32,
    _room: u32,
}

/// Some may be null.
///
/// # Safety
///
/// `node` must be an `MDNode`, and must not change while the slice is in use.
pub unsafe fn operands<'a>(node: LLVMMetadataRef) -> &'a [LLVMMetadataRef] {
    unsafe {
        let header = node.cast::<Header>().sub(1);
        if (*header).has_vector() {
            let vector = &*header.cast::<Vector>().sub(1);
            slice::from_raw_parts(vector.start, vector.count as usize)
        } else {
            slice::from_raw_parts(header.cast::<LLVMMetadataRef>().sub((*header).room()), (*header).count())
        }
    }
}

/// # Safety
///
/// `import` must be a `DIImportedEntity`.
pub unsafe fn line_of_import(import: LLVMMetadataRef) -> u32 {
    unsafe { (*import.cast::<Metadata>()).field }
}

/// Whether it has other metadata than a debug location.
///
/// # Safety
///
/// `value` must be live.
pub unsafe fn has_attachments(value: LLVMValueRef) -> bool {
    const HAS_METADATA: u32 = 1 << 29;
    unsafe { (*value.cast::<Value>()).operand_count_and_bits & HAS_METADATA != 0 }
}

/// Stands in for `llvm::MDNodeOpsKey::calculateHash`, which `build.rs` weakens. The parser hashes a list again for each
/// operand that is defined after it, as hundreds are in debug information, and LLVM's own hash is five times slower.
#[unsafe(export_name = "_ZN4llvm12MDNodeOpsKey13calculateHashEPNS_6MDNodeEj")]
unsafe extern "C" fn hash_operands(node: LLVMMetadataRef, skipped: u32) -> u32 {
    let operands = unsafe { &operands(node)[skipped as usize..] };
    unsafe { hash_list(operands.as_ptr(), operands.len()) }
}

/// The same for the operands of a node that may not exist yet.
#[unsafe(export_name = "_ZN4llvm12MDNodeOpsKey13calculateHashENS_8ArrayRefIPNS_8MetadataEEE")]
unsafe extern "C" fn hash_list(start: *const LLVMMetadataRef, count: usize) -> u32 {
    // An empty one may start at null.
    let addresses: &[usize] = if count == 0 { &[] } else { unsafe { slice::from_raw_parts(start.cast(), count) } };
    FxBuildHasher.hash_one(addresses) as u32
}

// rustc would export them from a shared library.
std::arch::global_asm!(
    ".hidden _ZN4llvm12MDNodeOpsKey13calculateHashEPNS_6MDNodeEj",
    ".hidden _ZN4llvm12MDNodeOpsKey13calculateHashENS_8ArrayRefIPNS_8MetadataEEE",
);
