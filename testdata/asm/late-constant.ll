; An operand that must be a constant may become one only when allocas are promoted.
; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s
; RUN: not ll2ptx -mcpu=sm_80 -O0 < %s 2>&1 | golden err

; CHECK: // above everything
module asm "// above everything"

; CHECK: bar.sync 3;
define void @f() {
  %slot = alloca i32
  store i32 3, ptr %slot
  %number = load i32, ptr %slot
  call void asm sideeffect "bar.sync $0;", "n"(i32 %number)
  ret void
}
