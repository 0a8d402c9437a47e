; Bytes move between words by `prmt`, and neighbouring permutations merge.

; RUN: ll2ptx -mtriple=nvptx64 -mcpu=sm_80 < %s | FileCheck %s
; LAUNCH: interleave i32[]=0x03020100,0x13121110
; EXPECT: 0 = 0x11011000
; LAUNCH: signed_lane i32[]=0x00f37f00
; EXPECT: 0 = -13

; CHECK-LABEL: interleave(
; CHECK:       prmt.b32
; CHECK-NEXT:  st.
define ptx_kernel void @interleave(ptr %words) {
  %second = getelementptr i32, ptr %words, i32 1
  %a = load <4 x i8>, ptr %words
  %b = load <4 x i8>, ptr %second
  %mixed = shufflevector <4 x i8> %a, <4 x i8> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  store <4 x i8> %mixed, ptr %words
  ret void
}

; CHECK-LABEL: signed_lane(
; CHECK:       prmt.b32
; CHECK-NEXT:  st.
define ptx_kernel void @signed_lane(ptr %word) {
  %bytes = load <4 x i8>, ptr %word
  %lane = extractelement <4 x i8> %bytes, i32 2
  %wide = sext i8 %lane to i32
  store i32 %wide, ptr %word
  ret void
}
