; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s --match-full-lines
; RUN: ll2ptx -mcpu=sm_35 < %s | FileCheck %s --check-prefix=OLD

; CHECK: .extern .func elsewhere
; CHECK: .visible .global .align 4 .u32 plain = 1;
; CHECK-NEXT: .const .align 2 .u16 own = 2;
; CHECK-NEXT: .weak .global .align 8 .f64 shared_by_all = 0d3FF0000000000000;
; CHECK-NEXT: .common .global .align 4 .u32 merged;
; CHECK-NEXT: .visible .global .align 1 .b8 empty[1];
; CHECK-NEXT: .extern .global .align 1 .u8 flag;
; CHECK-NEXT: .extern .shared .align 16 .b8 dynamic[];
; CHECK-NOT: {{.*(unused|llvm|elsewhere\().*}}
; OLD: .weak .global .align 4 .u32 merged;
@plain = global i32 1
@own = internal addrspace(4) constant i16 2
@shared_by_all = linkonce_odr addrspace(1) global double 1.0
@merged = common addrspace(1) global i32 0
@empty = addrspace(1) global {} zeroinitializer, align 1
@flag = external addrspace(1) global i1
@dynamic = external addrspace(3) global [0 x i32], align 16
@nvvm.mine = internal addrspace(1) global i8 0
@unused_table = private addrspace(4) constant [70000 x i8] zeroinitializer
@unused = external addrspace(1) global i32
@llvm.used = appending global [1 x ptr] [ptr @hidden], section "llvm.metadata"

define available_externally void @elsewhere() {
  ret void
}

; CHECK: .func hidden()
define internal void @hidden() {
  %flag = load i1, ptr addrspace(1) @flag
  store i1 %flag, ptr addrspace(3) @dynamic
  store i1 %flag, ptr addrspace(1) @nvvm.mine
  call void @elsewhere()
  ret void
}

; CHECK: .weak .func replaceable()
; CHECK-NEXT: .noreturn
define weak void @replaceable() noreturn {
  unreachable
}

; CHECK: .weak .entry instantiated()
define weak_odr ptx_kernel void @instantiated() {
  ret void
}
