; NO-HOST: the intrinsics are NVPTX's own
; LAUNCH: gather i32[]=0x80706050,2,3,4 i32[8]
; EXPECT: 1 = 0x80706050, 2, 3, 4, -128, 0x8070, 3, 4

define ptx_kernel void @gather(ptr addrspace(1) %in, ptr %out) {
  %vector = call <4 x i32> @llvm.nvvm.ldu.global.i(ptr addrspace(1) %in, i32 16)
  store <4 x i32> %vector, ptr %out

  %in.3 = getelementptr i8, ptr addrspace(1) %in, i32 3
  %byte = call i8 @llvm.nvvm.ldu.global.i(ptr addrspace(1) %in.3, i32 1)
  %signed = sext i8 %byte to i32
  %out.4 = getelementptr i32, ptr %out, i32 4
  store i32 %signed, ptr %out.4

  %in.2 = getelementptr i8, ptr addrspace(1) %in, i32 2
  %half = call half @llvm.nvvm.ldu.global.f(ptr addrspace(1) %in.2, i32 2)
  %out.5 = getelementptr i32, ptr %out, i32 5
  store half %half, ptr %out.5

  %in.8 = getelementptr i8, ptr addrspace(1) %in, i32 8
  %pointer = call ptr @llvm.nvvm.ldu.global.p(ptr addrspace(1) %in.8, i32 8)
  %out.6 = getelementptr i32, ptr %out, i32 6
  store ptr %pointer, ptr %out.6
  ret void
}
