; --optimize runs LLVM's passes, which must not answer __nvvm_reflect in our place.
; RUN: ll2ptx run --optimize -mcpu=sm_86 --nvvm-reflect-add TILE=4 %s 'i32[1]' | grep -q '=864$'
@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
@tile = private constant [5 x i8] c"TILE\00"

declare i32 @__nvvm_reflect(ptr)

; This question is a constant only after inlining.
define internal i32 @ask(ptr %question) {
  %answer = call i32 @__nvvm_reflect(ptr %question)
  ret i32 %answer
}

define ptx_kernel void @kernel(ptr %out) {
  %sm = call i32 @__nvvm_reflect(ptr @arch)
  %size = call i32 @ask(ptr @tile)
  %sum = add i32 %sm, %size
  store i32 %sum, ptr %out
  ret void
}
