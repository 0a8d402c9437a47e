; RUN: not ll2ptx -mcpu=sm_80 < %s 2>&1 | golden err

define void @operands(i32 %x, <8 x i32> %long) {
  call void asm sideeffect "", "{eax}"(i32 %x)
  call void asm sideeffect "", "v"(i32 %x)
  call void asm sideeffect "", "r"(<8 x i32> %long)
  ret void
}

define void @references(i32 %x) {
  call void asm sideeffect "// $1", "r"(i32 %x)
  call void asm sideeffect "bra $done;", ""()
  ret void
}

define void @jump() {
  callbr void asm "", "!i"() to label %next [label %next]
next:
  ret void
}
