; A short pointer keeps a negative offset when an initialiser widens it.
; FLAGS: -nvptx-short-ptr
; NO-HOST: the answers are stated

@numbers = addrspace(4) constant [2 x i32] [i32 10, i32 20]
@from_one = global ptr addrspacecast (ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @numbers, i32 -1) to ptr)

; LAUNCH: read i32[1] i32=2
; EXPECT: 0 = 20
define ptx_kernel void @read(ptr %out, i32 %index) {
  %base = load ptr, ptr @from_one
  %place = getelementptr i32, ptr %base, i32 %index
  %number = load i32, ptr %place
  store i32 %number, ptr %out
  ret void
}
