; Four threads, each with its number less two, update one word per operation.
; NO-HOST: the intrinsics are NVPTX's own
; FROM: sm_61
; LAUNCH: update --block 4 i32[]=100,0,0,0,1,5,7 f64[]=0.5
; EXPECT: 0 = 98, -2, 1, 1, 0, 5, 9
; EXPECT: 1 = -1.5

define ptx_kernel void @update(ptr %words, ptr %sum) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = sub i32 %thread, 2
  %min = getelementptr i32, ptr %words, i32 1
  %max = getelementptr i32, ptr %words, i32 2
  %inc = getelementptr i32, ptr %words, i32 3
  %dec = getelementptr i32, ptr %words, i32 4
  %xor = getelementptr i32, ptr %words, i32 5
  %cas = getelementptr i32, ptr %words, i32 6
  call i32 @llvm.nvvm.atomic.add.gen.i.cta(ptr %words, i32 %x)
  call i32 @llvm.nvvm.atomic.min.gen.i.sys(ptr %min, i32 %x)
  call i32 @llvm.nvvm.atomic.max.gen.i.cta(ptr %max, i32 %x)
  call i32 @llvm.nvvm.atomic.inc.gen.i.cta(ptr %inc, i32 2)
  call i32 @llvm.nvvm.atomic.dec.gen.i.sys(ptr %dec, i32 2)
  call i32 @llvm.nvvm.atomic.xor.gen.i.cta(ptr %xor, i32 %x)
  call i32 @llvm.nvvm.atomic.cas.gen.i.sys(ptr %cas, i32 7, i32 9)
  %real = sitofp i32 %x to double
  call double @llvm.nvvm.atomic.add.gen.f.sys(ptr %sum, double %real)
  ret void
}
