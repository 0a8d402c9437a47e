; NO-HOST: the intrinsic is NVPTX's own
; FROM: sm_61
; LAUNCH: count --block 5 i32[1]
; EXPECT: 0 = 15

@total = internal addrspace(3) global i32 undef

define ptx_kernel void @count(ptr %out) {
  store i32 0, ptr addrspace(3) @total
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call i32 @llvm.nvvm.atomic.add.gen.i.cta(ptr addrspace(3) @total, i32 3)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %total = load i32, ptr addrspace(3) @total
  store i32 %total, ptr %out
  ret void
}
