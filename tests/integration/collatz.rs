#![feature(abi_ptx, stdarch_nvptx)]
#![no_std]

use core::arch::nvptx;

/// Replaces each number with the steps that its Collatz sequence takes to reach 1.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn collatz(numbers: *mut u64, count: usize) {
    let numbers = unsafe { core::slice::from_raw_parts_mut(numbers, count) };
    let number = &mut numbers[unsafe { nvptx::_thread_idx_x() } as usize];
    let sequence = core::iter::successors(Some(*number), |n| Some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 }));
    *number = sequence.take_while(|&n| n != 1).count() as u64;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { nvptx::trap() }
}
