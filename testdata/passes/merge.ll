; Neighbouring accesses become one, unless something between them forbids it.
; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s
; RUN: ll2ptx -mcpu=sm_100 -mattr=+ptx88 < %s | FileCheck %s --check-prefix=WIDE

; LAUNCH: in_place i32[]=1,2,3,4
; CHECK-LABEL: .entry in_place(
; CHECK: ld.global.v2.b32
; CHECK: st.global.v2.b32
; CHECK-NEXT: ret;
define ptx_kernel void @in_place(ptr %p) {
  %a = load i32, ptr %p, align 8
  %x = mul i32 %a, 3
  store i32 %x, ptr %p, align 8
  %q = getelementptr i32, ptr %p, i64 1
  %b = load i32, ptr %q
  %y = add i32 %b, %x
  store i32 %y, ptr %q
  ret void
}

; Fields of different sizes share words.
; LAUNCH: fields i8[]=1,200,3,4,5,6,7,8 i32[2]
; CHECK-LABEL: .entry fields(
; CHECK: ld.global.nc.v2.b32
; CHECK-NOT: ld.global
; CHECK: ret;
define ptx_kernel void @fields(ptr noalias readonly %in, ptr %out) {
  %a = load i8, ptr %in, align 8
  %pb = getelementptr i8, ptr %in, i64 1
  %b = load i8, ptr %pb
  %sb = sext i8 %b to i32
  store i32 %sb, ptr %out
  %pc = getelementptr i8, ptr %in, i64 2
  %c = load i16, ptr %pc
  %pd = getelementptr i8, ptr %in, i64 4
  %d = load i32, ptr %pd
  %za = zext i8 %a to i32
  %zc = zext i16 %c to i32
  %ac = mul i32 %za, %zc
  %sum = add i32 %ac, %d
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %sum, ptr %second
  ret void
}

; The store may hit the second word, and here does.
; LAUNCH: past_a_store i32[]=1,2,0,0 i64=1
; EXPECT: 0 = 1, 9, 10, 0
; CHECK-LABEL: .entry past_a_store(
; CHECK-NOT: .v2
; CHECK: ret;
define ptx_kernel void @past_a_store(ptr %p, i64 %i) {
  %a = load i32, ptr %p, align 8
  %any = getelementptr i32, ptr %p, i64 %i
  store i32 9, ptr %any
  %q = getelementptr i32, ptr %p, i64 1
  %b = load i32, ptr %q
  %sum = add i32 %a, %b
  %r = getelementptr i32, ptr %p, i64 2
  store i32 %sum, ptr %r
  ret void
}

; LAUNCH: past_a_load i32[]=1,2 i64=0
; EXPECT: 0 = 7, 7
; CHECK-LABEL: .entry past_a_load(
; CHECK-NOT: .v2
; CHECK: ret;
define ptx_kernel void @past_a_load(ptr %p, i64 %i) {
  store i32 7, ptr %p, align 8
  %any = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %any
  %q = getelementptr i32, ptr %p, i64 1
  store i32 %v, ptr %q
  ret void
}

; LAUNCH: past_an_atomic i32[]=1,2,0
; EXPECT: 0 = 1, 7, 8
; CHECK-LABEL: .entry past_an_atomic(
; CHECK-NOT: .v2
; CHECK: ret;
define ptx_kernel void @past_an_atomic(ptr %p) {
  %a = load i32, ptr %p, align 8
  %q = getelementptr i32, ptr %p, i64 1
  %old = atomicrmw add ptr %q, i32 5 monotonic
  %b = load i32, ptr %q
  %sum = add i32 %a, %b
  %r = getelementptr i32, ptr %p, i64 2
  store i32 %sum, ptr %r
  ret void
}

; The other thread writes the second word before the barrier.
; LAUNCH: past_a_barrier --block 2 i32[]=1,2,3,4 i32[2]
; EXPECT: 1 = 4, 4
; CHECK-LABEL: .entry past_a_barrier(
; CHECK-NOT: .v2
; CHECK: ret;
define ptx_kernel void @past_a_barrier(ptr %p, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %other = xor i32 %t, 1
  %theirs = getelementptr [2 x i32], ptr %p, i32 %other
  %mine = getelementptr [2 x i32], ptr %p, i32 %t
  %own = load i32, ptr %mine, align 8
  %slot = getelementptr i32, ptr %theirs, i32 1
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  store i32 %own, ptr %slot
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %second = getelementptr i32, ptr %mine, i32 1
  %received = load i32, ptr %second
  %sum = add i32 %own, %received
  %result = getelementptr i32, ptr %out, i32 %t
  store i32 %sum, ptr %result
  ret void
}

; LAUNCH: volatile_or_misaligned i32[]=1,2,3,4,5
; CHECK-LABEL: .entry volatile_or_misaligned(
; CHECK-NOT: .v2
; CHECK: ret;
define ptx_kernel void @volatile_or_misaligned(ptr %p) {
  %p1 = getelementptr i32, ptr %p, i64 1
  %p2 = getelementptr i32, ptr %p, i64 2
  %a = load volatile i32, ptr %p, align 8
  %b = load volatile i32, ptr %p1
  store i32 %b, ptr %p2, align 8
  store i32 %a, ptr %p1
  ret void
}

; LAUNCH: widest i32[8]=iota i32[8]
; WIDE-LABEL: .entry widest(
; WIDE: ld.global.v8.b32
; WIDE: st.global.v8.b32
define ptx_kernel void @widest(ptr %in, ptr %out) {
  %v = load <8 x i32>, ptr %in, align 32
  %w = mul <8 x i32> %v, %v
  store <8 x i32> %w, ptr %out, align 32
  ret void
}
