; A name that PTX can spell is kept, and the ones that we make up give way.
; RUN: ll2ptx -mcpu=sm_80 < %s 2> warnings | FileCheck %s
; RUN: golden err < warnings

; CHECK: .u32 a_$_b$1;
; CHECK: .u32 a_$_b;
; CHECK: .u32 _$3C0_;
; CHECK: .u32 _$_2nd;
; CHECK: .u32 _$_WARP_SZ;
; CHECK: .u32 __unnamed_1;
; CHECK: .u32 verbatim;
@a.b = internal addrspace(1) global i32 0
@a_$_b = addrspace(1) global i32 0
@"π" = addrspace(1) global i32 0
@"2nd" = internal addrspace(1) global i32 0
@WARP_SZ = addrspace(1) global i32 0
@0 = addrspace(1) global i32 0
@"\01verbatim" = addrspace(1) global i32 0

@f_param_0 = addrspace(1) global i32 0
@func_retval0 = addrspace(1) global i32 0

; CHECK: .func (.param .b32 func_retval$0) f(
; CHECK: .param .b32 f_param_$0
; CHECK: st.global.b32 [f_param_0]
; CHECK: ld.global.b32 {{.*}}, [func_retval0]
define i32 @f(i32 %x) {
  store i32 %x, ptr addrspace(1) @f_param_0, align 4
  fence syncscope("block") release
  %y = load i32, ptr addrspace(1) @func_retval0
  ret i32 %y
}
