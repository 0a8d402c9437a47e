//! What LLVM needs from the process around it: symbols, global options, a deep stack and a heap.

use std::ffi::{CStr, c_void};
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

// rustc exports every `export_name` from a shared library, where it could stand in for a part of the host's LLVM.
std::arch::global_asm!(
    ".hidden _ZN4llvm22UpgradeNVVMAnnotationsERNS_6ModuleE",
    ".hidden _ZN4llvm23UpgradeCallsToIntrinsicEPNS_8FunctionE",
    ".hidden _ZN4llvm20UpgradeIntrinsicCallEPNS_8CallBaseEPNS_8FunctionE",
    ".hidden __wrap__ZNK4llvm9SourceMgr16getLineAndColumnENS_5SMLocEj",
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
    let wanted = BASE.saturating_add(total_size(sources).saturating_mul(PER_INPUT_BYTE)).min(MOST);
    stacker::grow(wanted.min(memory_cap() / SHARE_OF_CAP), || {
        super::crash::note_stack();
        work()
    })
}

/// Asks for the start of the heap in huge pages, as much as compiling `sources` will use. Page faults otherwise take a
/// tenth of the time. This changes the allocator for the whole process, so it is not for the library.
pub fn reserve_heap_for(sources: &[Source]) {
    const HUGE_PAGE: usize = 2 << 20;
    const PER_INPUT_BYTE: usize = 16;
    const MOST: usize = 256 << 20;
    /// The largest block that glibc can be told to take from the heap, rather than map apart.
    const LARGEST_HEAP_BLOCK: i32 = 32 << 20;
    /// How much the heap grows at a time, once the reserve is used up.
    const LATER_GROWTH: i32 = 1 << 20;
    let wanted = total_size(sources).saturating_mul(PER_INPUT_BYTE).min(MOST);
    // Clearing a huge page takes as long as faulting in a quarter of it.
    if wanted < HUGE_PAGE / 4 || memory_cap() != usize::MAX {
        return;
    }
    // SAFETY: these only tune the allocator and advise the kernel; the one block is never used.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);

        // One allocation now grows the heap by the whole reserve. It stays, and covers all up to a huge page's start.
        libc::mallopt(libc::M_TOP_PAD, (wanted + HUGE_PAGE) as i32);
        let old_end = libc::sbrk(0);
        let gap = old_end.align_offset(HUGE_PAGE);
        std::hint::black_box(libc::malloc(HUGE_PAGE + gap));
        libc::mallopt(libc::M_TOP_PAD, LATER_GROWTH);

        let reserve = old_end.wrapping_byte_add(gap);
        let length = libc::sbrk(0).addr().saturating_sub(reserve.addr());
        libc::madvise(reserve, length, libc::MADV_HUGEPAGE);
    }
}

fn total_size(sources: &[Source]) -> usize {
    sources.iter().map(|source| source.bytes().len()).sum()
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
