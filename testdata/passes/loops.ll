; The shape of loop that ptxas unrolls: one counter, no copies, and a branch on a true condition.
; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s

; LAUNCH: twins i32[8] i32=3
; EXPECT: 0 = 0, 0, 2, 0, 4, 0, 0, 0
; CHECK-LABEL: .entry twins(
; CHECK: [[LOOP:\$L__BB[0-9_]+]]:
; CHECK-NOT: {{mov|pragma}}
; CHECK: st.global.b32
; CHECK-NEXT: add.s32 [[I:%r[0-9]+]], [[I]], 2;
; CHECK-NEXT: setp.ne.b32 [[MORE:%p[0-9]+]], [[I]],
; CHECK-NEXT: @[[MORE]] bra [[LOOP]];
define ptx_kernel void @twins(ptr %p, i32 %n) {
entry:
  %end = shl i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %count.next, %loop ]
  %slot = getelementptr i32, ptr %p, i32 %i
  store i32 %count, ptr %slot
  %i.next = add nsw i32 %i, 2
  %count.next = add i32 %count, 2
  %is_done = icmp eq i32 %count.next, %end
  br i1 %is_done, label %done, label %loop
done:
  ret void
}

; Counters with another start or another step stay apart.
; LAUNCH: strangers i32[1] i32=4
; EXPECT: 0 = 36
; CHECK-LABEL: .entry strangers(
; CHECK: .pragma "nounroll";
define ptx_kernel void @strangers(ptr %out, i32 %n) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %a.next, %loop ]
  %b = phi i32 [ 1, %entry ], [ %b.next, %loop ]
  %c = phi i32 [ 0, %entry ], [ %c.next, %loop ]
  %a.next = add i32 %a, 1
  %b.next = add i32 %b, 1
  %c.next = add i32 %c, 3
  %more = icmp slt i32 %a.next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  %product = mul i32 %b, %c
  store i32 %product, ptr %out
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
