; Every key becomes its modern form, from text and from bitcode, exactly as in LLVM's opt.
; RUN: opt -passes=verify -S < %s | FileCheck %s
; RUN: diff <(opt -passes=verify -S %s) <(opt-22 -passes=verify -S %s)
; RUN: diff <(ll2ptx opt < %s | llvm-dis) <(opt-22 < %s | llvm-dis)
target triple = "nvptx64-nvidia-cuda"

@counter = addrspace(1) global i32 0

; CHECK: define ptx_kernel void @blur(ptr byval(i64) "nvvm.grid_constant" %radius, i32 %n) [[BLUR:#[0-9]+]]
define void @blur(ptr byval(i64) %radius, i32 %n) {
  ret void
}

; CHECK: declare alignstack(16) <2 x i32> @helper(i32, <2 x i32> alignstack(32)) [[HELPER:#[0-9]+]]
declare <2 x i32> @helper(i32, <2 x i32>) "nvvm.maxntid"="64"

; CHECK: define void @not_a_kernel() {
define void @not_a_kernel() {
  ret void
}

; CHECK: [[BLUR]] = { "nvvm.cluster_dim"="1,2" "nvvm.maxclusterrank"="4" "nvvm.maxnreg"="40" "nvvm.minctasm"="3" "nvvm.reqntid"="8,1,4" }
; CHECK: [[HELPER]] = { "nvvm.maxntid"="64,2" }
; CHECK: !nvvm.annotations = !{!0, !2}
; CHECK: !0 = !{ptr @blur, !"owner", !1}
; CHECK: !1 = !{i32 7}
; CHECK: !2 = !{ptr addrspace(1) @counter, !"managed", i32 1}
!nvvm.annotations = !{!0, !1, !2, !3, !4, !3, !5}
!0 = !{ptr @blur, !"kernel", i32 1, !"reqntidz", i32 4, !"owner", !{i32 7}, !"reqntidx", i32 8, !"grid_constant", !{i32 1}}
!1 = !{ptr @blur, !"minctasm", i32 3, !"maxnreg", i64 40, !"cluster_max_blocks", i32 4, !"cluster_dim_y", i32 2}
!2 = !{ptr @helper, !"align", i32 16, !"align", i32 u0x20020, !"maxntidy", i32 2}
!3 = !{ptr addrspace(1) @counter, !"managed", i32 1}
!4 = !{null, !"kernel", i32 1}
!5 = !{ptr @not_a_kernel, !"kernel", i32 0}
