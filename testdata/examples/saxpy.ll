; y[i] = a * x[i] + y[i], one element a thread: the kernel of `make demo`.
;
; LAUNCH: saxpy --grid 2 --block 3 i32=5 f32=2 f32[]=1,2,3,4,5,6 f32[]=10,20,30,40,50,60
; EXPECT: 3 = 12, 24, 36, 48, 60, 60

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @saxpy(i32 %n, float %a, ptr noalias readonly %x, ptr noalias %y) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul nsw i32 %block, %width
  %i = add nsw i32 %first, %thread
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %body, label %done

body:
  %index = sext i32 %i to i64
  %x.at = getelementptr inbounds float, ptr %x, i64 %index
  %y.at = getelementptr inbounds float, ptr %y, i64 %index
  %x.i = load float, ptr %x.at
  %y.i = load float, ptr %y.at
  %sum = call float @llvm.fmuladd.f32(float %a, float %x.i, float %y.i)
  store float %sum, ptr %y.at
  br label %done

done:
  ret void
}
