; Atomic accesses that PTX cannot make.
; RUN: not ll2ptx -mcpu=sm_80 -mattr=+ptx80 < %s 2>&1 | golden err

target triple = "nvptx64-nvidia-cuda"

define i64 @misaligned(ptr %p) {
  %r = atomicrmw add ptr %p, i64 1 monotonic, align 4
  ret i64 %r
}

define i256 @too_wide(ptr %p) {
  %r = load atomic i256, ptr %p acquire, align 32
  ret i256 %r
}

define i128 @too_new(ptr %p, i128 %v) {
  %r = atomicrmw xchg ptr %p, i128 %v monotonic, align 16
  ret i128 %r
}

define void @read_only(ptr addrspace(4) %p) {
  store atomic i32 0, ptr addrspace(4) %p release, align 4
  ret void
}
