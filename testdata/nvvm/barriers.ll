; Threads 0 to 39 of two warps vote yes.
; NO-HOST: it has only the plain barrier
; LAUNCH: poll --block 64 i32[4]
; EXPECT: 0 = 40, 0, 1, 40

define ptx_kernel void @poll(ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %yes = icmp ult i32 %thread, 40
  %count = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %yes)
  %all = call i1 @llvm.nvvm.barrier.cta.red.and.aligned.count(i32 1, i32 64, i1 %yes)
  %any = call i1 @llvm.nvvm.barrier.cta.red.or.all(i32 2, i1 %yes)
  %again = call i32 @llvm.nvvm.barrier.cta.red.popc.count(i32 3, i32 64, i1 %yes)
  %all.word = zext i1 %all to i32
  %any.word = zext i1 %any to i32
  %v0 = insertelement <4 x i32> poison, i32 %count, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %all.word, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %any.word, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %again, i32 3
  store <4 x i32> %v3, ptr %out
  ret void
}
