; One step past each stated limit.
; RUN: not ll2ptx -mcpu=sm_80 < %s 2>&1 | golden err

@sparse = addrspace(1) global { [2147483648 x i8], i8 } { [2147483648 x i8] zeroinitializer, i8 1 }
@zeros = addrspace(1) global [8000000000 x i8] zeroinitializer

@table = addrspace(4) constant [65536 x i8] zeroinitializer
@straw = addrspace(4) constant i8 1
@tile = internal addrspace(3) global [49153 x i8] undef

declare void @take(ptr byval([16777217 x i8]))
declare void @keep(ptr)

define void @values(ptr %p) {
  %wide = load i8193, ptr %p
  %long = load [200001 x i32], ptr %p
  %aligned = alloca i8, align 16777216
  call void @take(ptr byval([16777217 x i8]) %p)
  ret void
}

define void @frame() {
  %room = alloca [2147483648 x i8]
  call void @keep(ptr %room)
  ret void
}

define ptx_kernel void @large(ptr byval([4353 x i8]) %object) {
  ret void
}

define ptx_kernel void @crowded() "nvvm.reqntid"="4096,4097" {
  ret void
}

define ptx_kernel void @tiled() {
  store i8 0, ptr addrspace(3) @tile
  ret void
}

define ptx_kernel void @larger(ptr byval([32765 x i8]) %object) {
  ret void
}
