; Code behind a false `__nvvm_reflect` is gone before anything checks it against the target, at every level.
; RUN: ll2ptx -mcpu=sm_80 -O0 < %s | FileCheck %s --implicit-check-not=cluster
; RUN: ll2ptx -mcpu=sm_90 < %s | FileCheck %s --check-prefix=NEW
; RUN: ll2ptx run -mcpu=sm_80 --nvvm-reflect-add=MINE=5 %s 'i32[1]' | FileCheck %s --check-prefix=VALUE
; CHECK: .entry ask(
; NEW: %cluster_ctarank
; VALUE: 805

@arch = private addrspace(4) constant [12 x i8] c"__CUDA_ARCH\00"
@mine = private constant [5 x i8] c"MINE\00"

declare i32 @__nvvm_reflect(ptr)

define ptx_kernel void @ask(ptr %out) {
entry:
  %question = addrspacecast ptr addrspace(4) @arch to ptr
  %sm = call i32 @__nvvm_reflect(ptr %question)
  %is_old = icmp ult i32 %sm, 900
  br i1 %is_old, label %decided, label %recent
recent:
  br label %decided
decided:
  %is_new = phi i1 [ false, %entry ], [ true, %recent ]
  br i1 %is_new, label %new, label %done
new:
  %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
  br label %done
done:
  %first = phi i32 [ %sm, %decided ], [ %rank, %new ]
  %second = call i32 @__nvvm_reflect(ptr @mine)
  %sum = add i32 %first, %second
  store i32 %sum, ptr %out
  ret void
}
