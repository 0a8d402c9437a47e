; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s

; A sampler of its own exists only in this mode.
; CHECK: .target sm_80, texmode_independent
; CHECK: .global .texref picture;
; CHECK: .global .surfref canvas;
; CHECK: .global .samplerref smooth = { addr_mode_0 = clamp_to_edge, {{.*}} filter_mode = linear };
@picture = internal addrspace(1) global i64 undef
@canvas = addrspace(1) global i64 0
@smooth = addrspace(1) global i64 26

; CHECK: .global .attribute(.managed) .align 4 .u32 counter = 1;
@counter = addrspace(1) global i32 1

; CHECK-LABEL: .entry widths(
; CHECK-NEXT: .param .texref widths_param_0
; CHECK: txq.width.b32 {{.*}}, [picture];
; CHECK: txq.height.b32 {{.*}}, [widths_param_0];
define ptx_kernel void @widths(i64 %image, ptr %out) {
  %handle = call i64 @llvm.nvvm.texsurf.handle.internal(ptr addrspace(1) @picture)
  %width = call i32 @llvm.nvvm.txq.width(i64 %handle)
  %height = call i32 @llvm.nvvm.txq.height(i64 %image)
  %area = mul i32 %width, %height
  store i32 %area, ptr %out
  ret void
}

!nvvm.annotations = !{!0, !1, !2, !3, !4}
!0 = !{ptr addrspace(1) @picture, !"texture", i32 1}
!1 = !{ptr addrspace(1) @canvas, !"surface", i32 1}
!2 = !{ptr addrspace(1) @smooth, !"sampler", i32 1}
!3 = !{ptr addrspace(1) @counter, !"managed", i32 1}
!4 = !{ptr @widths, !"rdoimage", i32 0}
