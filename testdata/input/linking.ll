; RUN: split-file %s %t && mv %t/* . && llvm-as helper.ll

; The linkonce function comes before the module that wants it, and a later module's annotations count too.
; RUN: ll2ptx -mcpu=sm_80 first.ll helper.bc kernel.ll && ll2ptx run first.ptx 'i32[1]' | grep -q '42$'
; RUN: ll2ptx -mcpu=sm_80 --optimize kernel.ll helper.bc first.ll -o - | FileCheck %s --implicit-check-not=call
; CHECK: .entry answer(

; RUN: not ll2ptx kernel.ll kernel.ll 2>&1 | FileCheck %s --check-prefix=TWICE
; TWICE: kernel.ll: error: cannot link: {{.*}}'answer': symbol multiply defined
; RUN: not ll2ptx kernel.ll narrow.ll 2>&1 | grep -q 'cannot link nvptx and nvptx64'

;--- first.ll
@base = addrspace(1) constant i32 21
;--- helper.ll
define linkonce_odr i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}
;--- kernel.ll
@base = external addrspace(1) constant i32
declare i32 @twice(i32)
define void @answer(ptr %out) {
  %x = load i32, ptr addrspace(1) @base
  %y = call i32 @twice(i32 %x)
  store i32 %y, ptr %out
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{ptr @answer, !"kernel", i32 1}
;--- narrow.ll
target triple = "nvptx-nvidia-cuda"
