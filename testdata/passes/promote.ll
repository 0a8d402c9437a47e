; Slots that are reached only at constant offsets become registers, and the others share the frame where they can.
; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s

; Unoptimised code: a counter, a sum, and the sum's address, all in slots.
; LAUNCH: unoptimised i32[1] i32=5
; EXPECT: 0 = 10
; CHECK-LABEL: .entry unoptimised(
; CHECK-NOT: .local
; CHECK: ret;
define ptx_kernel void @unoptimised(ptr %out, i32 %n) {
entry:
  %i = alloca i32
  %sum = alloca i32
  %where = alloca ptr
  store i32 0, ptr %i
  store i32 0, ptr %sum
  store ptr %sum, ptr %where
  br label %test
test:
  %now = load i32, ptr %i
  %more = icmp slt i32 %now, %n
  br i1 %more, label %body, label %done
body:
  %address = load ptr, ptr %where
  %old = load i32, ptr %address
  %new = add i32 %old, %now
  store i32 %new, ptr %address
  %next = add i32 %now, 1
  store i32 %next, ptr %i
  br label %test
done:
  %total = load i32, ptr %sum
  store i32 %total, ptr %out
  ret void
}

; A union that is filled, copied and read at other sizes than it was written.
; LAUNCH: overlapping i8[16]=iota i32[5] i16=4660
; CHECK-LABEL: .entry overlapping(
; CHECK-NOT: .local
; CHECK: ret;
define ptx_kernel void @overlapping(ptr %in, ptr %out, i16 %x) {
  %a = alloca [16 x i8], align 8
  %b = alloca [16 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %b, i8 170, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 4 %in, i64 16, i1 false)
  %a3 = getelementptr i8, ptr %a, i64 3
  store i16 %x, ptr %a3, align 1
  %b1 = getelementptr i8, ptr %b, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %b1, ptr %a, i64 13, i1 false)
  %word = load i32, ptr %b1, align 1
  store i32 %word, ptr %out
  %rest = getelementptr i32, ptr %out, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %rest, ptr align 4 %b, i64 16, i1 false)
  ret void
}

define void @fill(ptr %p, i32 %v) noinline {
  store i32 %v, ptr %p
  ret void
}

; Two lifetimes follow each other and share 64 bytes; a third spans both.
; LAUNCH: lifetimes i32[1]
; EXPECT: 0 = 321
; CHECK-LABEL: .entry lifetimes(
; CHECK: .local .align 4 .b8 __local_depot{{[0-9]+}}[68];
define ptx_kernel void @lifetimes(ptr %out) {
  %first = alloca [16 x i32], align 4
  %second = alloca [8 x i32], align 4
  %long = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @fill(ptr %first, i32 1)
  call void @llvm.lifetime.start.p0(ptr %long)
  call void @fill(ptr %long, i32 300)
  %a = load i32, ptr %first
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @fill(ptr %second, i32 20)
  %b = load i32, ptr %second
  %c = load i32, ptr %long
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  store i32 %sum, ptr %out
  ret void
}

; `%kept` is live around the back edge, though its markers come after the other's.
; LAUNCH: around_a_loop i32[1]
; EXPECT: 0 = 7
define ptx_kernel void @around_a_loop(ptr %out) {
entry:
  %scratch = alloca i32
  %kept = alloca i32
  br label %loop
loop:
  %is_second = phi i1 [ false, %entry ], [ true, %again ]
  call void @llvm.lifetime.start.p0(ptr %scratch)
  call void @fill(ptr %scratch, i32 1)
  call void @llvm.lifetime.end.p0(ptr %scratch)
  br i1 %is_second, label %done, label %again
again:
  call void @llvm.lifetime.start.p0(ptr %kept)
  call void @fill(ptr %kept, i32 7)
  br label %loop
done:
  %v = load i32, ptr %kept
  store i32 %v, ptr %out
  ret void
}

; LAUNCH: volatile i32[1]
; CHECK-LABEL: .entry volatile(
; CHECK: st.local.b32
; CHECK: ld.local.b32
define ptx_kernel void @volatile(ptr %out) {
  %slot = alloca i32
  store volatile i32 3, ptr %slot
  %v = load volatile i32, ptr %slot
  store i32 %v, ptr %out
  ret void
}
