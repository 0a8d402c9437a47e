; -asm-verbose adds comments, and nothing else.
; RUN: ll2ptx -mcpu=sm_80 -O0 -asm-verbose %s -o %t.ptx && FileCheck %s < %t.ptx
; RUN: ll2ptx -mcpu=sm_80 -O0 < %s | diff - <(grep -v $'^\t//' %t.ptx)

; CHECK: // switch i32 %key, label %other [
; CHECK-NEXT: setp
; CHECK: // %"gr\C3\B6\C3\9Fe" = mul i32 %key, %key
; CHECK-NEXT: mul.lo.s32
define i32 @first(i32 %key) {
  switch i32 %key, label %other [
    i32 1, label %one
  ]

unreached:
  unreachable

one:
  ret i32 0

other:
  %"größe" = mul i32 %key, %key
  ret i32 %"größe"
}

; CHECK: // %2 = fadd float %0, %0
; CHECK-NEXT: add.rn.f32
; CHECK-NEXT: // ret float %2
define float @second(float %0) {
  %2 = fadd float %0, %0
  ret float %2
}
