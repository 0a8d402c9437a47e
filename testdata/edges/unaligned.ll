; Packed records at every offset, and moves between ranges that overlap in either direction.

; LAUNCH: packed i8[64]=random i32=0
; LAUNCH: packed i8[64]=random i32=1
; LAUNCH: packed i8[64]=random i32=6
; LAUNCH: move i8[12]=iota i32=2 i32=0 i32=7
; EXPECT: 0 = 0 1 0 1 2 3 4 5 6 9 10 11
; LAUNCH: move i8[12]=iota i32=0 i32=3 i32=9
; EXPECT: 0 = 3 4 5 6 7 8 9 10 11 9 10 11
; LAUNCH: move i8[12]=iota i32=4 i32=4 i32=5
; LAUNCH: move i8[12]=iota i32=12 i32=0 i32=0
; LAUNCH: move_fixed i32[80]=iota i32=1 i32=0
; LAUNCH: move_fixed i32[80]=iota i32=0 i32=3

%record = type <{ i8, i64, half, <2 x float>, i16 }>

define ptx_kernel void @packed(ptr %bytes, i32 %offset) {
  %first = getelementptr i8, ptr %bytes, i32 %offset
  %second = getelementptr %record, ptr %first, i32 1
  %key.at = getelementptr %record, ptr %second, i32 0, i32 1
  %key = load i64, ptr %key.at, align 1
  %record = load %record, ptr %first, align 1
  %count = extractvalue %record %record, 4
  %wide = sext i16 %count to i64
  %sum = add i64 %key, %wide
  %updated = insertvalue %record %record, i64 %sum, 1
  store %record %updated, ptr %second, align 1
  %odd.at = getelementptr i8, ptr %bytes, i32 50
  %odd = trunc i64 %sum to i56
  store i56 %odd, ptr %odd.at, align 2
  ret void
}

define ptx_kernel void @move(ptr %bytes, i32 %to, i32 %from, i32 %length) {
  %destination = getelementptr i8, ptr %bytes, i32 %to
  %source = getelementptr i8, ptr %bytes, i32 %from
  call void @llvm.memmove.p0.p0.i32(ptr %destination, ptr %source, i32 %length, i1 false)
  ret void
}

; One length that is copied inline, and one that takes a loop.
define ptx_kernel void @move_fixed(ptr %words, i32 %to, i32 %from) {
  %destination = getelementptr i32, ptr %words, i32 %to
  %source = getelementptr i32, ptr %words, i32 %from
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %destination, ptr align 4 %source, i64 23, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %destination, ptr align 4 %source, i64 302, i1 false)
  ret void
}
