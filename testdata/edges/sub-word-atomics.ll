; Threads contend for neighbouring bytes and halves of one word, which PTX can only update as a whole.

; LAUNCH: contend --grid 2 --block 40 i8[]=250,0,1,7 i16[]=0,-9 f16[]=0.5,-8 i8[4]=-1
; EXPECT: 0 = 54 60 61 67
; EXPECT: 1 = 0 19
; EXPECT: 2 = 40.5 32
; LAUNCH: elect --block 64 i8[]=0,5,0,0 i32[1]
; EXPECT: 0 = 1 5 1 1
; EXPECT: 1 = 3

define ptx_kernel void @contend(ptr %sums, ptr %maxima, ptr %halves, ptr %masks) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %of4 = and i32 %thread, 3
  %of2 = and i32 %thread, 1
  %sum = getelementptr i8, ptr %sums, i32 %of4
  atomicrmw add ptr %sum, i8 3 monotonic
  %short = trunc i32 %thread to i16
  %centred = sub i16 %short, 20
  %is.odd = trunc i32 %thread to i1
  %candidate = select i1 %is.odd, i16 %centred, i16 -1
  %maximum = getelementptr i16, ptr %maxima, i32 %of2
  atomicrmw max ptr %maximum, i16 %candidate monotonic
  %half = getelementptr half, ptr %halves, i32 %of2
  atomicrmw fadd ptr %half, half 1.0 monotonic
  %byte = trunc i32 %thread to i8
  %others = xor i8 %byte, -1
  %mask = getelementptr i8, ptr %masks, i32 %of4
  atomicrmw and ptr %mask, i8 %others monotonic
  ret void
}

; One thread wins each byte that is zero, however often its neighbours change the word.
define ptx_kernel void @elect(ptr %flags, ptr %winners) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %of4 = and i32 %thread, 3
  %flag = getelementptr i8, ptr %flags, i32 %of4
  %outcome = cmpxchg ptr %flag, i8 0, i8 1 acq_rel monotonic
  %has.won = extractvalue { i8, i1 } %outcome, 1
  %count = zext i1 %has.won to i32
  atomicrmw add ptr %winners, i32 %count monotonic
  ret void
}
