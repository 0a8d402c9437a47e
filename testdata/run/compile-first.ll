; IR is compiled first, as text or bitcode, under the compiler's flags.
; RUN: ll2ptx run %s -mcpu=sm_80 -O0 'i32[2]' > out
; RUN: llvm-as %s -o k.bc && ll2ptx run k.bc -mcpu=sm_52 'i32[2]' >> out
; RUN: not ll2ptx run %s 'i32[1]' 2>> out
; RUN: echo 'define nonsense' | not ll2ptx run - 2>> out
; RUN: FileCheck %s < out

; CHECK: argument 0: i32[2]=0,800{{$}}
; CHECK-NEXT: argument 0: i32[2]=0,520{{$}}
; CHECK-NEXT: <PTX of compile-first.ll>:{{[0-9]+}}: error: the 4-byte store at offset 4
; CHECK: <stdin>:1:8: error:

target triple = "nvptx64-nvidia-cuda"

@name = private addrspace(1) constant [12 x i8] c"__CUDA_ARCH\00"

declare i32 @__nvvm_reflect(ptr)

define ptx_kernel void @architecture(ptr %out) {
  %arch = call i32 @__nvvm_reflect(ptr addrspacecast (ptr addrspace(1) @name to ptr))
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %arch, ptr %second
  ret void
}
