; Products fuse into sums, and quotients become products, only where the flags or the values allow it.
; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s

; With x = 1 + 2^-12, x * x - (1 + 2^-11) is 2^-24 when fused, and 0 as it must be here.
; LAUNCH: contraction f32[3] f32=0x3f800800 f32=0x3f801000 f32=3
; EXPECT: 0 = 6, -6, 0
; CHECK-LABEL: .entry contraction(
; CHECK-COUNT-2: fma.rn.f32
; CHECK: mul.rn.f32
define ptx_kernel void @contraction(ptr %out, float %x, float %y, float %z) {
  %free = fmul contract float %z, %z
  %a = fsub contract float %free, %z
  %b = fsub contract float %z, %free
  store volatile float %a, ptr %out
  %p1 = getelementptr float, ptr %out, i64 1
  store volatile float %b, ptr %p1
  %minus = fneg float %x
  %strict = fmul float %x, %minus
  %c = fadd contract float %strict, %y
  %p2 = getelementptr float, ptr %out, i64 2
  store volatile float %c, ptr %p2
  ret void
}

; LAUNCH: quotients f32[2] f32=5
; EXPECT: 0 = 1.25, 0x3fd55555
; CHECK-LABEL: .entry quotients(
; CHECK: mul.rn.f32 {{.*}} 0f3E800000;
; CHECK: div.rn.f32 {{.*}} 0f40400000;
define ptx_kernel void @quotients(ptr %out, float %x) {
  %exact = fdiv float %x, 4.0
  store float %exact, ptr %out
  %inexact = fdiv float %x, 3.0
  %second = getelementptr float, ptr %out, i64 1
  store float %inexact, ptr %second
  ret void
}

; A signed and an unsigned factor make no single wide product.
; LAUNCH: wide i64[3] i32=-2 i32=-3
; EXPECT: 0 = 6, 0xfffffffb00000006, -8589934586
; CHECK-LABEL: .entry wide(
; CHECK: mul.wide.s32
; CHECK: mul.wide.u32
; CHECK: mul.lo.s64
define ptx_kernel void @wide(ptr %out, i32 %x, i32 %y) {
  %sx = sext i32 %x to i64
  %sy = sext i32 %y to i64
  %zx = zext i32 %x to i64
  %zy = zext i32 %y to i64
  %signed = mul i64 %sx, %sy
  %unsigned = mul i64 %zx, %zy
  %mixed = mul i64 %sx, %zy
  store i64 %signed, ptr %out
  %p1 = getelementptr i64, ptr %out, i64 1
  store i64 %unsigned, ptr %p1
  %p2 = getelementptr i64, ptr %out, i64 2
  store i64 %mixed, ptr %p2
  ret void
}

; Two divisions that may use a reciprocal share one, and so does minus one over a number.
; LAUNCH: reciprocals f64[]=6,10,0 f64=4
; EXPECT: 0 = 1.5, 2.5, -0.25
; CHECK-LABEL: .entry reciprocals(
; CHECK-NOT: div
; CHECK: ret;
define ptx_kernel void @reciprocals(ptr %p, double %by) {
  %v = load <2 x double>, ptr %p
  %first = insertelement <2 x double> poison, double %by, i32 0
  %both = shufflevector <2 x double> %first, <2 x double> poison, <2 x i32> zeroinitializer
  %w = fdiv arcp <2 x double> %v, %both
  store <2 x double> %w, ptr %p
  %negative = fdiv double -1.0, %by
  %third = getelementptr double, ptr %p, i64 2
  store double %negative, ptr %third
  ret void
}

; No carry passes from one half to the other.
; RUN: ll2ptx -mcpu=sm_90 -mattr=+ptx80 < %s | FileCheck %s --check-prefix=HALVES
; LAUNCH: halves i16[]=-1,5,1,-32768
; EXPECT: 0 = -1, -32763, 7, -32763
; HALVES: add.s16x2
; HALVES: min.s16x2
; HALVES: max.u16x2
define ptx_kernel void @halves(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  %x = load <2 x i16>, ptr %p
  %y = load <2 x i16>, ptr %q
  %sum = add <2 x i16> %x, %y
  %low = call <2 x i16> @llvm.smin.v2i16(<2 x i16> %sum, <2 x i16> %x)
  %high = call <2 x i16> @llvm.umax.v2i16(<2 x i16> %sum, <2 x i16> <i16 7, i16 9>)
  store <2 x i16> %low, ptr %p
  store <2 x i16> %high, ptr %q
  ret void
}
