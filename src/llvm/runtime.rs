//! What LLVM needs from the process around it: symbols, global options and a deep stack.

use std::ffi::c_void;
use std::sync::Once;

use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::support::LLVMParseCommandLineOptions;

use crate::source::Source;

/// Replaces `llvm::UpgradeNVVMAnnotations`, which `build.rs` weakens. LLVM's readers and linker call it, and it
/// crashes on a malformed entry; `annotations` does its work instead.
#[unsafe(export_name = "_ZN4llvm22UpgradeNVVMAnnotationsERNS_6ModuleE")]
extern "C" fn leave_annotations_alone(_module: LLVMModuleRef) {}

/// inkwell's `Module` names this in its `drop`. No execution engine is linked, so there is never one to dispose of.
#[unsafe(export_name = "LLVMDisposeExecutionEngine")]
extern "C" fn dispose_of_no_execution_engine(_engine: *mut c_void) {}

/// Sets LLVM's global options, once.
pub(super) fn initialize() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Otherwise the readers verify a module that has debug information, and abort if it is broken.
        let arguments = [c"ll2ptx".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
        // SAFETY: the strings are static, and the count is the array's.
        unsafe { LLVMParseCommandLineOptions(arguments.len() as i32, arguments.as_ptr(), c"".as_ptr()) };
    });
}

/// Runs `work` on a stack that suits `sources`: LLVM recurses along chains of types, constants and metadata.
///
/// Only the pages that are touched cost memory.
pub fn with_stack_for<T>(sources: &[Source], work: impl FnOnce() -> T) -> T {
    const BASE: usize = 64 << 20;
    const PER_INPUT_BYTE: usize = 64;
    const MOST: usize = 1 << 30;
    let input: usize = sources.iter().map(|source| source.bytes().len()).sum();
    let wanted = BASE.saturating_add(input.saturating_mul(PER_INPUT_BYTE)).min(MOST);
    stacker::grow(wanted.min(memory_cap() / 8), || {
        super::crash::note_stack();
        work()
    })
}

/// The most memory that this process may map (`ulimit -v` and `ulimit -d`).
fn memory_cap() -> usize {
    let cap = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: `limit` is valid for writing.
        unsafe { libc::getrlimit(resource, &mut limit) };
        usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
    };
    cap(libc::RLIMIT_AS).min(cap(libc::RLIMIT_DATA))
}
