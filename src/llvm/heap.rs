//! The heap of our program, where `build.rs` sends the calls of `malloc` and its kin. The libraries keep their host's.
//!
//! A compilation lasts milliseconds. It is about 8% slower with glibc's heap, which takes page faults and merges free
//! blocks, and slower still with mimalloc's start-up. So blocks are cut from one region, in huge pages, and a free one waits
//! for the next request of its size on the thread that freed it. Whatever does not fit in the region is glibc's.

use std::cell::Cell;
use std::ptr::{self, null_mut};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::runtime::memory_cap;

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
const REGION_BYTES: usize = 512 << 20;
const ALIGNMENT: usize = 16;
/// Each block starts with its size, which counts these bytes.
const HEADER: usize = size_of::<usize>();
/// Up to here, a block may have any aligned size. Larger ones have four sizes to each doubling.
const LARGEST_EXACT: usize = 512;
/// Larger ones are better off with glibc, which grows them in place and gives them back.
const LARGEST_BLOCK: usize = HUGE_PAGE;
const CLASS_COUNT: usize = class_of(LARGEST_BLOCK) + 1;
/// A thread takes this much of the region at a time, and cuts its small blocks from that.
const CHUNK: usize = 32 << 10;

// The region is empty until it is reserved.
static REGION_START: AtomicUsize = AtomicUsize::new(0);
static REGION_SIZE: AtomicUsize = AtomicUsize::new(0);
static REGION_USED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// For each class of size, a list of free blocks. Each holds the address of the next.
    static FREE: [Cell<*mut u8>; CLASS_COUNT] = const { [const { Cell::new(null_mut()) }; CLASS_COUNT] };
    /// The start and the length of what is left of this thread's chunk.
    static CHUNK_LEFT: Cell<(*mut u8, usize)> = const { Cell::new((null_mut(), 0)) };
}

unsafe extern "C" {
    safe fn __libc_memalign(alignment: usize, size: usize) -> *mut u8;
    safe fn __libc_calloc(count: usize, size: usize) -> *mut u8;
    safe fn __libc_malloc(size: usize) -> *mut u8;
    fn __libc_realloc(pointer: *mut u8, size: usize) -> *mut u8;
    fn __libc_free(pointer: *mut u8);
}

/// Only the pages that are touched cost memory. It must be called once, before any other thread uses this heap.
pub fn reserve_heap() {
    // Under a cap, blocks that wait for their size could be what is missing.
    if memory_cap() == usize::MAX {
        reserve(REGION_BYTES);
    }
}

fn reserve(size: usize) {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the mapping is new, and is never unmapped.
    unsafe {
        let mapping = libc::mmap(null_mut(), size + HUGE_PAGE, access, kind, -1, 0);
        if mapping == libc::MAP_FAILED {
            return;
        }
        let start = mapping.byte_add(mapping.align_offset(HUGE_PAGE));
        libc::madvise(start, size, libc::MADV_HUGEPAGE);
        REGION_START.store(start.expose_provenance(), Relaxed);
    }
    // So each block's content is aligned, after its header.
    REGION_USED.store(ALIGNMENT - HEADER, Relaxed);
    REGION_SIZE.store(size, Relaxed);
}

/// The size of the block that holds so many bytes.
fn block_size(content: usize) -> Option<usize> {
    let least = content.checked_add(HEADER).filter(|&least| least <= LARGEST_BLOCK)?;
    let step = if least <= LARGEST_EXACT { ALIGNMENT } else { least.next_power_of_two() / 8 };
    Some((least + step - 1) & !(step - 1))
}

const fn class_of(block_size: usize) -> usize {
    if block_size <= LARGEST_EXACT {
        return block_size / ALIGNMENT;
    }
    let doublings = (block_size.ilog2() - LARGEST_EXACT.ilog2()) as usize;
    let quarters = (block_size >> (block_size.ilog2() - 2)) % 4;
    LARGEST_EXACT / ALIGNMENT + 4 * doublings + quarters
}

/// The content of a block, unless glibc must provide it.
#[inline]
fn allocate(content: usize) -> Option<*mut u8> {
    let size = block_size(content)?;
    FREE.with(|lists| {
        let list = &lists[class_of(size)];
        // SAFETY: a free block holds the next, and a new one has room for its header.
        unsafe {
            if !list.get().is_null() {
                return Some(list.replace(list.get().cast::<*mut u8>().read()));
            }
            let block = if size <= CHUNK / 8 { cut_from_chunk(size)? } else { cut_from_region(size)? };
            block.cast::<usize>().write(size);
            Some(block.add(HEADER))
        }
    })
}

fn cut_from_chunk(size: usize) -> Option<*mut u8> {
    let (mut start, mut length) = CHUNK_LEFT.get();
    if length < size {
        (start, length) = (cut_from_region(CHUNK)?, CHUNK);
    }
    CHUNK_LEFT.set((start.wrapping_add(size), length - size));
    Some(start)
}

fn cut_from_region(size: usize) -> Option<*mut u8> {
    let if_it_fits = |used: usize| Some(used + size).filter(|&end| end <= REGION_SIZE.load(Relaxed));
    let offset = REGION_USED.fetch_update(Relaxed, Relaxed, if_it_fits).ok()?;
    Some(ptr::with_exposed_provenance_mut(REGION_START.load(Relaxed) + offset))
}

/// The size of the block that has this content, or `None` if it is glibc's.
unsafe fn size_of_ours(content: *mut u8) -> Option<usize> {
    let is_ours = content.addr().wrapping_sub(REGION_START.load(Relaxed)) < REGION_SIZE.load(Relaxed);
    // SAFETY: the caller got it from `allocate`.
    if is_ours { Some(unsafe { content.sub(HEADER).cast::<usize>().read() }) } else { None }
}

/// Asks for huge pages for a block of glibc's, if it could fill one.
fn in_huge_pages(content: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE && !content.is_null() {
        let before = content.addr() % PAGE;
        // SAFETY: this only advises the kernel.
        unsafe { libc::madvise(content.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
    content
}

#[unsafe(export_name = "__wrap_malloc")]
extern "C" fn malloc(size: usize) -> *mut u8 {
    allocate(size).unwrap_or_else(|| in_huge_pages(__libc_malloc(size), size))
}

/// C++ gives LLVM's tables their memory through this.
#[unsafe(export_name = "__wrap_aligned_alloc")]
extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut u8 {
    if alignment <= ALIGNMENT { malloc(size) } else { __libc_memalign(alignment, size) }
}

#[unsafe(export_name = "__wrap_calloc")]
extern "C" fn calloc(count: usize, size: usize) -> *mut u8 {
    let Some(content) = allocate(count.saturating_mul(size)) else {
        return in_huge_pages(__libc_calloc(count, size), count.saturating_mul(size));
    };
    // SAFETY: the block has so many bytes.
    unsafe { content.write_bytes(0, count * size) };
    content
}

#[unsafe(export_name = "__wrap_realloc")]
unsafe extern "C" fn realloc(old: *mut u8, size: usize) -> *mut u8 {
    // SAFETY: `old` is null or live, and only what it has is copied.
    unsafe {
        let Some(block_size) = size_of_ours(old) else {
            return if old.is_null() { malloc(size) } else { in_huge_pages(__libc_realloc(old, size), size) };
        };
        let room = block_size - HEADER;
        if size <= room {
            return old;
        }
        let new = malloc(size);
        if !new.is_null() {
            new.copy_from_nonoverlapping(old, room);
            free(old);
        }
        new
    }
}

#[unsafe(export_name = "__wrap_free")]
unsafe extern "C" fn free(content: *mut u8) {
    // SAFETY: `content` is null or live, and the smallest block has room for an address.
    unsafe {
        let Some(size) = size_of_ours(content) else { return __libc_free(content) };
        FREE.with(|lists| content.cast::<*mut u8>().write(lists[class_of(size)].replace(content)));
    }
}

// rustc would export them from a shared library.
std::arch::global_asm!(".hidden __wrap_malloc, __wrap_aligned_alloc, __wrap_calloc, __wrap_realloc, __wrap_free");

#[cfg(test)]
mod tests {
    use std::slice;

    use super::*;

    #[test]
    fn each_size_of_block_has_a_class_of_its_own() {
        let mut size = 0;
        for class in 1..CLASS_COUNT {
            let next = block_size(size).unwrap();
            assert_eq!((class_of(next), next % ALIGNMENT), (class, 0));
            size = next - HEADER + 1;
        }
        assert_eq!(block_size(size), None);
    }

    /// The blocks outgrow the region, so some move from it to glibc.
    #[test]
    fn blocks_keep_their_bytes_until_they_are_freed() {
        reserve(8 << 20);
        let mut random = fastrand::Rng::with_seed(1);
        let mut blocks = [(null_mut::<u8>(), 0); 255];
        for _ in 0..5000 {
            let number = random.u8(..255);
            let (content, size) = &mut blocks[usize::from(number)];
            let most_bits = random.u32(1..20);
            let new_size = random.usize(1..1 << most_bits);
            // SAFETY: each block is used within its size.
            unsafe {
                let is_all = |start, length, byte| slice::from_raw_parts(start, length) == vec![byte; length];
                if content.is_null() || random.bool() {
                    free(*content);
                    *content = calloc(new_size, 1);
                    assert!(is_all(*content, new_size, 0));
                } else {
                    *content = realloc(*content, new_size);
                    assert!(is_all(*content, new_size.min(*size), number));
                }
                assert!(content.addr().is_multiple_of(ALIGNMENT));
                content.write_bytes(number, new_size);
            }
            *size = new_size;
        }
        let ours = blocks.iter().filter(|(content, _)| unsafe { size_of_ours(*content) }.is_some()).count();
        assert!(0 < ours && ours < blocks.len(), "{ours}");
    }
}
