; Constants leave an index for the address's offset, but not across an extension that might wrap.
; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s

; LAUNCH: neighbours i32[8]=iota i32=2
; CHECK-LABEL: .entry neighbours(
; CHECK: mul.wide.s32
; CHECK-NOT: mul.wide
; CHECK: ld.global.b32 %r{{[0-9]+}}, {{\[}}[[BASE:%rd[0-9]+]]+12];
; CHECK-NEXT: st.global.b32 {{\[}}[[BASE]]+-4],
define ptx_kernel void @neighbours(ptr %p, i32 %i) {
  %after = add nsw i32 %i, 3
  %before = add nsw i32 %i, -1
  %from = getelementptr i32, ptr %p, i32 %after
  %to = getelementptr i32, ptr %p, i32 %before
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  ret void
}

; Each sum wraps to a small index.
; LAUNCH: wrapping i32[8] i32=-1 i32=2147483647
; EXPECT: 0 = 0, 0, 1, 0, 2, 0, 0, 0
define ptx_kernel void @wrapping(ptr %p, i32 %minus_one, i32 %largest) {
  %two = add nsw i32 %minus_one, 3
  %unsigned = zext i32 %two to i64
  %a = getelementptr i32, ptr %p, i64 %unsigned
  store i32 1, ptr %a
  %near = add i32 %largest, 3
  %four = shl i32 %near, 1
  %b = getelementptr i32, ptr %p, i32 %four
  store i32 2, ptr %b
  ret void
}

; Guarded accesses share one base.
; LAUNCH: guarded i32[4] i32=1 i32=3
; EXPECT: 0 = 0, 0, 1, 0
; CHECK-LABEL: .entry guarded(
; CHECK: add.s64
; CHECK-NOT: add.s64
; CHECK: ret;
define ptx_kernel void @guarded(ptr %p, i32 %i, i32 %n) {
entry:
  %i1 = add nsw i32 %i, 1
  %has1 = icmp slt i32 %i1, %n
  br i1 %has1, label %first, label %between
first:
  %a = getelementptr i32, ptr %p, i32 %i1
  store i32 1, ptr %a
  br label %between
between:
  %i2 = add nsw i32 %i, 2
  %has2 = icmp slt i32 %i2, %n
  br i1 %has2, label %second, label %done
second:
  %b = getelementptr i32, ptr %p, i32 %i2
  store i32 2, ptr %b
  br label %done
done:
  ret void
}
