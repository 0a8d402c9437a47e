; Each of two threads copies four words, of which the second copy reads only one. Both meet at an mbarrier, and then
; store what the other copied.
; NO-HOST: the intrinsics are NVPTX's own
; FROM: sm_80
; LAUNCH: swap --block 2 i32[]=1,2,3,4,5,6,7,8 i32[8]=9
; EXPECT: 1 = 5, 0, 0, 0, 1, 2, 3, 4

@tile = internal addrspace(3) global [2 x <4 x i32>] undef
@barrier = internal addrspace(3) global i64 undef

define ptx_kernel void @swap(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %thread
  %mine = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %thread
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %whole, label %part

whole:
  call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) @barrier, i32 2)
  call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) %mine, ptr addrspace(1) %from)
  br label %arrive

part:
  call void @llvm.nvvm.cp.async.ca.shared.global.16.s(ptr addrspace(3) %mine, ptr addrspace(1) %from, i32 4)
  br label %arrive

arrive:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
  %state = call i64 @llvm.nvvm.mbarrier.arrive.shared(ptr addrspace(3) @barrier)
  br label %wait

wait:
  %done = call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) @barrier, i64 %state)
  br i1 %done, label %store, label %wait

store:
  %other = xor i32 %thread, 1
  %theirs = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %other
  %words = load <4 x i32>, ptr addrspace(3) %theirs
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %thread
  store <4 x i32> %words, ptr addrspace(1) %to
  ret void
}
