; One pointer that is global, shared, local or constant by thread, and one that changes space around a loop.

; LAUNCH: by_thread --block 4 i32[]=1 i32[4]
; EXPECT: 1 = 1 20 300 4000
; LAUNCH: around_a_loop i32[]=1 i32=5
; EXPECT: 0 = 21

@shared = internal addrspace(3) global i32 undef
@constant = internal addrspace(4) constant i32 4000

define ptx_kernel void @by_thread(ptr %global, ptr %out) {
  %local = alloca i32
  %table = alloca [4 x ptr]
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  store i32 20, ptr addrspace(3) @shared
  store i32 300, ptr %local
  %fixed = insertvalue [4 x ptr] [ptr null, ptr addrspacecast (ptr addrspace(3) @shared to ptr), ptr null,
                                  ptr addrspacecast (ptr addrspace(4) @constant to ptr)], ptr %global, 0
  %all = insertvalue [4 x ptr] %fixed, ptr %local, 2
  store [4 x ptr] %all, ptr %table
  %entry = getelementptr ptr, ptr %table, i32 %thread
  %pointer = load ptr, ptr %entry
  %value = load i32, ptr %pointer
  %at = getelementptr i32, ptr %out, i32 %thread
  store i32 %value, ptr %at
  ret void
}

; Fibonacci numbers, written in turn to shared and to global memory.
define ptx_kernel void @around_a_loop(ptr %global, i32 %n) {
entry:
  store i32 1, ptr addrspace(3) @shared
  br label %loop
loop:
  %from = phi ptr [ addrspacecast (ptr addrspace(3) @shared to ptr), %entry ], [ %to, %loop ]
  %to = phi ptr [ %global, %entry ], [ %from, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load i32, ptr %from
  %b = load i32, ptr %to
  %sum = add i32 %a, %b
  store i32 %sum, ptr %to
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %done
done:
  store i32 %sum, ptr %global
  ret void
}
