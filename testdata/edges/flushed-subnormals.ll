; A function may ask that float subnormals count as zero. Doubles keep theirs.

; NO-HOST: it ignores the attribute
; LAUNCH: kernel f32[]=1e-40,3,3 f64[]=5e-324
; EXPECT: 0 = 0 0 1
; EXPECT: 1 = 1e-323

define ptx_kernel void @kernel(ptr %floats, ptr %doubles) "denormal-fp-math-f32"="preserve-sign" {
  %x = load float, ptr %floats
  %sum = fadd float %x, %x
  %root = call float @llvm.sqrt.f32(float %x)
  %is.zero = fcmp oeq float %x, 0.0
  %flag = uitofp i1 %is.zero to float
  %v0 = insertvalue [3 x float] poison, float %sum, 0
  %v1 = insertvalue [3 x float] %v0, float %root, 1
  %v2 = insertvalue [3 x float] %v1, float %flag, 2
  store [3 x float] %v2, ptr %floats
  %y = load double, ptr %doubles
  %twice = fadd double %y, %y
  store double %twice, ptr %doubles
  ret void
}
