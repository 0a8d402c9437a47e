; Variables and declarations that PTX cannot express, all reported in one run.
; RUN: not ll2ptx -mcpu=sm_30 -mattr=+ptx40 < %s 2>&1 | golden err

@local = addrspace(5) global i32 0
@per_thread = thread_local addrspace(1) global i32 0
@tile = addrspace(3) global i32 undef
@zeroed = addrspace(3) global i32 0
@seeded = addrspace(3) global i32 1
@to_tile = addrspace(1) global ptr addrspace(3) @tile
@distance = global i64 sub (i64 ptrtoint (ptr @into_code to i64), i64 ptrtoint (ptr @distance to i64))
@into_code = global ptr getelementptr (i8, ptr @resolver, i32 4)
@foreign = addrspace(1) global x86_fp80 0xK3FFF8000000000000000
@picture = addrspace(1) global i64 0
@to_picture = addrspace(1) global ptr addrspace(1) @picture
@managed = addrspace(4) global i32 0
@to_intrinsic = global ptr @__nvvm_reflect
@to_kernel = global ptr @answers
@chosen = ifunc void (), ptr @resolver

declare i32 @__nvvm_reflect(ptr)

define ptr @resolver() {
  %handle = load ptr, ptr addrspace(1) @picture
  ret ptr %handle
}

define ptx_kernel i32 @answers() {
  ret i32 0
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr addrspace(1) @picture, !"texture", i32 1}
!1 = !{ptr addrspace(4) @managed, !"managed", i32 1}
