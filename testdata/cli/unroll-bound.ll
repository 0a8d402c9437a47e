; --optimize does not unroll a very long loop in full, whatever its mark asks, unless the user raises the bound.
; RUN: ll2ptx --optimize -O3 < %s | FileCheck %s
; RUN: ll2ptx --optimize -O3 -pragma-unroll-full-max-iterations=20000 < %s | grep -c st.volatile | grep -qx 20000
; CHECK: st.volatile
; CHECK: bra
; LAUNCH: count i32[1]
; EXPECT: 0 = 19999
define ptx_kernel void @count(ptr %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 20000
  br i1 %done, label %end, label %loop, !llvm.loop !0

end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"}
