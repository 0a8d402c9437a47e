; What the last thread of each block sees. It is number 47: lane 15.
; NO-HOST: it has only the thread and block indices
; LAUNCH: last --grid 2,3,4 --block 8,3,2 --shared 96 i32[7]
; EXPECT: 0 = 15, 32, 0x8000, 0x7fff, 0xffff0000, 96, 4

define ptx_kernel void @last(ptr %out) {
entry:
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %xy = add i32 %x, %y
  %xyz = add i32 %xy, %z
  %is.last = icmp eq i32 %xyz, 10
  br i1 %is.last, label %write, label %done

write:
  %r0 = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %r1 = call i32 @llvm.nvvm.read.ptx.sreg.warpsize()
  %r2 = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.eq()
  %r3 = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  %r4 = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.gt()
  %r5 = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
  %r6 = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.z()
  %a0 = insertvalue [7 x i32] poison, i32 %r0, 0
  %a1 = insertvalue [7 x i32] %a0, i32 %r1, 1
  %a2 = insertvalue [7 x i32] %a1, i32 %r2, 2
  %a3 = insertvalue [7 x i32] %a2, i32 %r3, 3
  %a4 = insertvalue [7 x i32] %a3, i32 %r4, 4
  %a5 = insertvalue [7 x i32] %a4, i32 %r5, 5
  %a6 = insertvalue [7 x i32] %a5, i32 %r6, 6
  store [7 x i32] %a6, ptr %out
  br label %done

done:
  ret void
}
