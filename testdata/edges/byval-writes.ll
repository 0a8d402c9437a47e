; A callee owns its copy of a byval argument, and each thread its copy of a kernel's: writes do not show elsewhere.

; LAUNCH: caller i32[4]
; EXPECT: 0 = 103 103 1 2
; LAUNCH: writes_parameter --block 4 byval:i32[]=1,2,3,4 i32[4]
; EXPECT: 1 = 9 8 7 6
; LAUNCH: passes_parameter_on --block 2 byval:i32[]=1,2,3,4 i32[2]
; EXPECT: 1 = 104 105

define internal i32 @overwrite(ptr byval([4 x i32]) align 4 %copy) noinline {
  %second.at = getelementptr i32, ptr %copy, i32 1
  %first = load i32, ptr %copy
  %second = load i32, ptr %second.at
  %sum = add i32 %first, %second
  store i32 100, ptr %copy
  store i32 %sum, ptr %second.at
  %total = call i32 @sum(ptr %copy)
  %result = sub i32 %total, 7
  ret i32 %result
}

define internal i32 @sum(ptr %array) noinline {
  %all = load <4 x i32>, ptr %array, align 4
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %all)
  ret i32 %sum
}

define ptx_kernel void @caller(ptr %out) {
  %array = alloca [4 x i32]
  store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %array
  %once = call i32 @overwrite(ptr byval([4 x i32]) align 4 %array)
  %twice = call i32 @overwrite(ptr byval([4 x i32]) align 4 %array)
  %second.at = getelementptr i32, ptr %out, i32 1
  %rest.at = getelementptr i32, ptr %out, i32 2
  store i32 %once, ptr %out
  store i32 %twice, ptr %second.at
  call void @llvm.memcpy.p0.p0.i32(ptr %rest.at, ptr %array, i32 8, i1 false)
  ret void
}

define ptx_kernel void @writes_parameter(ptr byval([4 x i32]) align 4 %array, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %array, i32 %thread
  store i32 0, ptr %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %sum = call i32 @sum(ptr %array)
  %at = getelementptr i32, ptr %out, i32 %thread
  store i32 %sum, ptr %at
  ret void
}

define ptx_kernel void @passes_parameter_on(ptr byval([4 x i32]) align 4 %array, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %result = call i32 @overwrite(ptr byval([4 x i32]) align 4 %array)
  %own.at = getelementptr i32, ptr %array, i32 %thread
  %own = load i32, ptr %own.at
  %sum = add i32 %result, %own
  %at = getelementptr i32, ptr %out, i32 %thread
  store i32 %sum, ptr %at
  ret void
}
