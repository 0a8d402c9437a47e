; On sm_100, one instruction can extend a half or a bfloat and add it to a float.

; LAUNCH: kernel f16=1.5 bf16=-3 f32=0.25 f32[3]
; EXPECT: 3 = 1.75 -3.25 2.5

define ptx_kernel void @kernel(half %half, bfloat %bfloat, float %float, ptr %out) {
  %a = fpext half %half to float
  %b = fpext bfloat %bfloat to float
  %sum = fadd float %a, %float
  %difference = fsub float %b, %float
  %fused = call float @llvm.fma.f32(float %a, float %a, float %float)
  %v0 = insertvalue [3 x float] poison, float %sum, 0
  %v1 = insertvalue [3 x float] %v0, float %difference, 1
  %v2 = insertvalue [3 x float] %v1, float %fused, 2
  store [3 x float] %v2, ptr %out
  ret void
}
