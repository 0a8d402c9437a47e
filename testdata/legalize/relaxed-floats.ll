; Expansions that fast-math flags allow. The operands make them exact.

; RUN: ll2ptx -mtriple=nvptx64 -mcpu=sm_80 < %s | FileCheck %s
; LAUNCH: fuse bf16[]=2,-3,4,0.5,1,7,0,0,0,0,0,0
; EXPECT: 0 = 2 -3 4 0.5 1 7 9 5.5 7 -8.5 -7 8.5
; LAUNCH: remainder --block 4 f32[]=7.5,-7.5,1,3 f32[]=2,2,8,inf
; EXPECT: 0 = 1.5 -1.5 1 3

; sm_80 has only `fma` for bfloat, so a product and its sum are one.
; CHECK-LABEL:   fuse(
; CHECK-COUNT-3: fma.rn.bf16x2
; CHECK-NOT:     fma
define ptx_kernel void @fuse(ptr %pairs) {
  %in = load [3 x <2 x bfloat>], ptr %pairs
  %a = extractvalue [3 x <2 x bfloat>] %in, 0
  %b = extractvalue [3 x <2 x bfloat>] %in, 1
  %c = extractvalue [3 x <2 x bfloat>] %in, 2
  %product = fmul contract <2 x bfloat> %a, %b
  %sum = fadd contract <2 x bfloat> %c, %product
  %excess = fsub contract <2 x bfloat> %product, %c
  %lack = fsub contract <2 x bfloat> %c, %product
  %one = insertvalue [3 x <2 x bfloat>] poison, <2 x bfloat> %sum, 0
  %two = insertvalue [3 x <2 x bfloat>] %one, <2 x bfloat> %excess, 1
  %out = insertvalue [3 x <2 x bfloat>] %two, <2 x bfloat> %lack, 2
  %after = getelementptr [3 x <2 x bfloat>], ptr %pairs, i32 1
  store [3 x <2 x bfloat>] %out, ptr %after
  ret void
}

; CHECK-LABEL: remainder(
; CHECK-NOT:   bra
define ptx_kernel void @remainder(ptr %dividends, ptr %divisors) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x.at = getelementptr float, ptr %dividends, i32 %thread
  %y.at = getelementptr float, ptr %divisors, i32 %thread
  %x = load float, ptr %x.at
  %y = load float, ptr %y.at
  %r = frem afn float %x, %y
  store float %r, ptr %x.at
  ret void
}
