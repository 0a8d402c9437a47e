; Float operations that have a faster, inexact twin: each may take it only where the IR allows.

; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s
; LAUNCH: reciprocal --block 64 f32[64]=random

define ptx_kernel void @reciprocal(ptr %data) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr float, ptr %data, i32 %thread
  %x = load float, ptr %at
  %reciprocal = fdiv float 1.0, %x
  store float %reciprocal, ptr %at
  ret void
}

; ptxas fuses these unless they state their rounding, which no value in the simulator would show.
; CHECK-LABEL: unfused(
; CHECK: mul.rn.f32
; CHECK: add.rn.f32
; CHECK: sub.rn.f32
define float @unfused(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  %difference = fsub float %sum, %a
  ret float %difference
}
