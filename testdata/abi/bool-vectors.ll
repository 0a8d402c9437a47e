; A vector of i1 travels as bits, or as llc's bytes where those reach nothing else.
; RUN: split-file %s parts
; RUN: cat parts/last.ll parts/first.ll | ll2ptx -mcpu=sm_80 | FileCheck %s --check-prefix=PACKED
; RUN: llc -mcpu=sm_80 < parts/last.ll 2> warning | FileCheck %s --check-prefix=BYTES
; RUN: not ll2ptx -mcpu=sm_80 -bool-vector-abi=llc < parts/first.ll 2> error
; RUN: cat warning error | golden err

; PACKED-LABEL: last(
; PACKED: .param .align 1 .b8 last_param_0[1]
; PACKED: ld.param.b8 {{.*}}, [last_param_0];
; PACKED-NOT: last_param_0+

; BYTES: .param .align 1 .b8 last_param_0[1]
; BYTES: ld.param.b8 {{.*}}, [last_param_0+4];

;--- last.ll
define i1 @last(<5 x i1> %lanes) {
  %lane = extractelement <5 x i1> %lanes, i32 4
  ret i1 %lane
}

;--- first.ll
define i32 @first(<5 x i1> %lanes, i32 %next) {
  ret i32 %next
}
