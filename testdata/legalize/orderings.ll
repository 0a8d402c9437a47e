; What carries an atomic operation's ordering and scope, with and without PTX's memory model.
; RUN: ll2ptx -mcpu=sm_90 < %s | FileCheck %s --check-prefixes=CHECK,MODEL,SM90
; RUN: ll2ptx -mcpu=sm_70 < %s | FileCheck %s --check-prefixes=CHECK,MODEL,SM70
; RUN: ll2ptx -mcpu=sm_60 < %s | FileCheck %s --check-prefixes=CHECK,FENCES,SM60
; RUN: ll2ptx -mcpu=sm_52 < %s | FileCheck %s --check-prefixes=CHECK,FENCES,SM52

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: publish(
; MODEL:       st.release.gpu.global
; MODEL:       ld.acquire.cta.global
; FENCES:      membar.gl;
; FENCES-NEXT: st.volatile.global
; FENCES-NEXT: ld.volatile.global
; FENCES-NEXT: membar.cta;
define i32 @publish(ptr addrspace(1) %p, i32 %v) {
  store atomic i32 %v, ptr addrspace(1) %p syncscope("device") release, align 4
  %r = load atomic i32, ptr addrspace(1) %p syncscope("block") acquire, align 4
  ret i32 %r
}

; CHECK-LABEL: ticket(
; MODEL:       fence.sc.sys;
; MODEL-NEXT:  atom.acquire.sys.global.add
; FENCES:      membar.sys;
; SM60-NEXT:   atom.sys.global.add
; SM52-NEXT:   atom.global.add
; FENCES-NEXT: membar.sys;
define i32 @ticket(ptr addrspace(1) %p) {
  %r = atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst
  ret i32 %r
}

; The ordering of a loop lies around it or on its swap.
; CHECK-LABEL: nand(
; MODEL:       ld.relaxed.gpu.global
; MODEL:       atom.acq_rel.gpu.global.cas.b32
; FENCES:      membar.gl;
; FENCES:      ld.volatile.global
; FENCES:      .global.cas.b32
; FENCES:      bra
; FENCES:      membar.gl;
define i32 @nand(ptr addrspace(1) %p, i32 %v) {
  %r = atomicrmw nand ptr addrspace(1) %p, i32 %v syncscope("device") acq_rel
  ret i32 %r
}

; CHECK-LABEL: scopes(
; CHECK-NOT:   {{fence|membar}}
; SM90:        fence.acq_rel.cluster;
; SM70:        fence.acq_rel.gpu;
; FENCES:      membar.gl;
; CHECK-NEXT:  ret;
define void @scopes() {
  fence syncscope("singlethread") seq_cst
  fence syncscope("cluster") acq_rel
  ret void
}

; Setting bits of a byte needs no loop.
; CHECK-LABEL: set_bits(
; CHECK-NOT:   cas
; CHECK:       .shared.or.b32
; CHECK-NOT:   cas
define i8 @set_bits(ptr addrspace(3) %p, i8 %v) {
  %r = atomicrmw or ptr addrspace(3) %p, i8 %v monotonic
  ret i8 %r
}
