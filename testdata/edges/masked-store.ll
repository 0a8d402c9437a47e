; On sm_100, a 256-bit store can skip lanes.

; LAUNCH: kernel i64[4]=9 i64=5
; EXPECT: 0 = 9 5 9 5

define ptx_kernel void @kernel(ptr addrspace(1) %out, i64 %value) {
  %first = insertelement <4 x i64> poison, i64 %value, i32 0
  %all = shufflevector <4 x i64> %first, <4 x i64> poison, <4 x i32> zeroinitializer
  call void @llvm.masked.store(<4 x i64> %all, ptr addrspace(1) align 32 %out, <4 x i1> <i1 0, i1 1, i1 0, i1 1>)
  ret void
}
