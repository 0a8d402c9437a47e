//! What a compilation needs from the process around it: symbols, global options and a deep stack.

use std::ffi::{CStr, c_int, c_void};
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

/// Stands in for `llvm::SourceMgr::getLineAndColumn` outside its own file. The parser calls it for every instruction
/// and drops the answer, which costs a tenth of its time, and quadratic time on a long line. Errors use the original.
#[unsafe(export_name = "__wrap__ZNK4llvm9SourceMgr16getLineAndColumnENS_5SMLocEj")]
extern "C" fn any_line_and_column(_manager: *const c_void, _place: *const c_void, _buffer: u32) -> u64 {
    // Line 1 and column 1, as a `std::pair` of 32-bit numbers comes back in one register.
    (1 << 32) | 1
}

/// Stands in for `pthread_getattr_np` in our program, and fails. Rust's start-up and stacker each ask it where the first
/// stack ends, for which it parses `/proc/self/maps`. Both can do without, as we compile on a stack of our own.
#[unsafe(export_name = "__wrap_pthread_getattr_np")]
extern "C" fn describe_no_thread(_thread: libc::pthread_t, _attributes: *mut libc::pthread_attr_t) -> c_int {
    libc::ENOSYS
}

// rustc exports every `export_name` from a shared library, where it could stand in for a part of the host's LLVM.
std::arch::global_asm!(
    ".hidden _ZN4llvm22UpgradeNVVMAnnotationsERNS_6ModuleE",
    ".hidden _ZN4llvm23UpgradeCallsToIntrinsicEPNS_8FunctionE",
    ".hidden _ZN4llvm20UpgradeIntrinsicCallEPNS_8CallBaseEPNS_8FunctionE",
    ".hidden __wrap__ZNK4llvm9SourceMgr16getLineAndColumnENS_5SMLocEj",
    ".hidden __wrap_pthread_getattr_np",
    ".hidden LLVMDisposeExecutionEngine",
    ".hidden __start_ll2ptx_deferred",
    ".hidden __stop_ll2ptx_deferred",
);

type Constructor = Option<extern "C" fn()>;

/// Makes the section exist in other programs too, where `build.rs` has moved nothing into it.
#[used]
#[unsafe(link_section = "ll2ptx_deferred")]
static NO_CONSTRUCTOR: Constructor = None;

/// Runs the static constructors that `build.rs` defers, once. All of LLVM but its readers and core needs them.
pub(super) fn initialize_beyond_reader() {
    unsafe extern "C" {
        static __start_ll2ptx_deferred: Constructor;
        static __stop_ll2ptx_deferred: Constructor;
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let start = &raw const __start_ll2ptx_deferred;
        let stop = &raw const __stop_ll2ptx_deferred;
        let count = (stop.addr() - start.addr()) / size_of::<Constructor>();
        // SAFETY: the linker puts these symbols around the section, which holds only constructors.
        let constructors = unsafe { std::slice::from_raw_parts(start, count) };
        for constructor in constructors.iter().flatten() {
            constructor();
        }
        // LLVM's own bound is a million rounds, and its passes need minutes and gigabytes for a tenth of that.
        set_default(c"-pragma-unroll-full-max-iterations=4096");
    });
}

/// Sets LLVM's global options, once.
pub(super) fn initialize() {
    static ONCE: Once = Once::new();
    // Otherwise the readers verify a module that has debug information, and abort if it is broken.
    ONCE.call_once(|| set_default(c"-disable-auto-upgrade-debug-info"));
}

/// Sets one of LLVM's options. The user's come later, and the last value wins.
fn set_default(option: &'static CStr) {
    let arguments = [c"ll2ptx".as_ptr(), option.as_ptr()];
    // SAFETY: the strings are static, and the count is the array's.
    unsafe { LLVMParseCommandLineOptions(arguments.len() as i32, arguments.as_ptr(), c"".as_ptr()) };
}

/// Runs `work` on a stack that suits `sources`: LLVM recurses along chains of types, constants and metadata.
///
/// Only the pages that are touched cost memory.
pub fn with_stack_for<T>(sources: &[Source], work: impl FnOnce() -> T) -> T {
    const BASE: usize = 64 << 20;
    const PER_INPUT_BYTE: usize = 64;
    const MOST: usize = 1 << 30;
    /// Under a cap on memory, the stack takes at most one part in this many.
    const SHARE_OF_CAP: usize = 8;
    let input_bytes: usize = sources.iter().map(|source| source.bytes().len()).sum();
    let wanted = BASE.saturating_add(input_bytes.saturating_mul(PER_INPUT_BYTE)).min(MOST);
    stacker::grow(wanted.min(memory_cap() / SHARE_OF_CAP), || {
        super::crash::note_stack();
        work()
    })
}

/// The core that this thread runs on. rustix's way to ask crashes under valgrind.
pub fn current_core() -> Option<usize> {
    // SAFETY: it takes nothing.
    usize::try_from(unsafe { libc::sched_getcpu() }).ok()
}

/// The most memory that this process may map (`ulimit -v` and `ulimit -d`).
pub(super) fn memory_cap() -> usize {
    let cap = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: `limit` is valid for writing.
        unsafe { libc::getrlimit(resource, &mut limit) };
        usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
    };
    cap(libc::RLIMIT_AS).min(cap(libc::RLIMIT_DATA))
}
