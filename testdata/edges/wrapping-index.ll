; The shift drops the index's sign bit, so its result is small although it wrapped: the extension must stay outside it.

; LAUNCH: kernel i32[16]=iota i32=0x80000001 i32=-2
; EXPECT: 0 = 10

define ptx_kernel void @kernel(ptr %data, i32 %x, i32 %y) {
  %ends = and i32 %x, -2147483647
  %marked = or i32 %ends, 2
  %scaled = shl i32 %marked, 2
  %index = add nsw i32 %scaled, %y
  %at = getelementptr i32, ptr %data, i32 %index
  %value = load i32, ptr %at
  store i32 %value, ptr %data
  ret void
}
