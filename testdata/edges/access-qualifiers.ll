; What tells the hardware's caches how memory is shared. The simulator has no caches, so only the text shows it.

; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s
; RUN: ll2ptx -mcpu=sm_80 -O0 < %s | FileCheck %s

; CHECK: ld.global.b32
; CHECK: ld.global.nc.b16
; CHECK: ld.volatile.global.b64
; CHECK: st.volatile.global.b32
define ptx_kernel void @kernel(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) {
  %plain = load i32, ptr addrspace(1) %a
  %unchanging = load i16, ptr addrspace(1) %b, !invariant.load !{}
  %watched = load volatile i64, ptr addrspace(1) %c
  store volatile i32 %plain, ptr addrspace(1) %c
  store i16 %unchanging, ptr addrspace(1) %a
  ret void
}
