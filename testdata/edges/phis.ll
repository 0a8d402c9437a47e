; What goes wrong on the way out of SSA: copies that swap or rotate, a copy lost to a later use, edges that repeat,
; and a loop with two entries.

; LAUNCH: rotate i32=1 i32[5]
; EXPECT: 1 = 1 2 10 20 30
; LAUNCH: rotate i32=2 i32[5]
; EXPECT: 1 = 2 1 20 30 10
; LAUNCH: rotate i32=6 i32[5]
; LAUNCH: lost_copy i32=5 i32[3]
; EXPECT: 1 = 4 5 1
; LAUNCH: repeated_edges --block 8 i32[8]
; EXPECT: 0 = 100 100 7 100 7 5 100 100
; LAUNCH: irreducible --block 6 i32[6]

define ptx_kernel void @rotate(i32 %n, ptr %out) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %x = phi i32 [ 10, %entry ], [ %y, %loop ]
  %y = phi i32 [ 20, %entry ], [ %z, %loop ]
  %z = phi i32 [ 30, %entry ], [ %x, %loop ]
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %n
  br i1 %again, label %loop, label %done
done:
  %v0 = insertvalue [5 x i32] poison, i32 %a, 0
  %v1 = insertvalue [5 x i32] %v0, i32 %b, 1
  %v2 = insertvalue [5 x i32] %v1, i32 %x, 2
  %v3 = insertvalue [5 x i32] %v2, i32 %y, 3
  %v4 = insertvalue [5 x i32] %v3, i32 %z, 4
  store [5 x i32] %v4, ptr %out
  ret void
}

; The branch tests a phi that the back edge's own copies overwrite.
define ptx_kernel void @lost_copy(i32 %n, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %again = phi i1 [ true, %entry ], [ %soon, %loop ]
  %next = add i32 %i, 1
  %ahead = add i32 %i, 2
  %soon = icmp ult i32 %ahead, %n
  br i1 %again, label %loop, label %done
done:
  %stopped = select i1 %again, i32 0, i32 1
  %v0 = insertvalue [3 x i32] poison, i32 %i, 0
  %v1 = insertvalue [3 x i32] %v0, i32 %next, 1
  %v2 = insertvalue [3 x i32] %v1, i32 %stopped, 2
  store [3 x i32] %v2, ptr %out
  ret void
}

define ptx_kernel void @repeated_edges(ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  switch i32 %thread, label %done [ i32 0, label %done
                                    i32 2, label %both
                                    i32 3, label %done
                                    i32 4, label %both
                                    i32 5, label %own ]
both:
  %is.two = icmp eq i32 %thread, 2
  br i1 %is.two, label %done, label %done
own:
  br label %done
done:
  %value = phi i32 [ 100, %entry ], [ 7, %both ], [ 100, %entry ], [ %thread, %own ], [ 7, %both ], [ 100, %entry ]
  %at = getelementptr i32, ptr %out, i32 %thread
  store i32 %value, ptr %at
  ret void
}

define ptx_kernel void @irreducible(ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is.odd = trunc i32 %thread to i1
  br i1 %is.odd, label %triple, label %add
triple:
  %a = phi i32 [ %thread, %entry ], [ %sum, %add ]
  %a.before = phi i32 [ 0, %entry ], [ %b, %add ]
  %tripled = mul i32 %a, 3
  %is.small = icmp ult i32 %tripled, 200
  br i1 %is.small, label %add, label %done
add:
  %b = phi i32 [ %thread, %entry ], [ %tripled, %triple ]
  %b.before = phi i32 [ 1, %entry ], [ %a, %triple ]
  %sum = add i32 %b, %b.before
  %is.large = icmp ugt i32 %sum, 150
  br i1 %is.large, label %done, label %triple
done:
  %last = phi i32 [ %a.before, %triple ], [ %sum, %add ]
  %at = getelementptr i32, ptr %out, i32 %thread
  store i32 %last, ptr %at
  ret void
}
