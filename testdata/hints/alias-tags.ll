; Plain loads and stores carry their types and scopes from -O1 on, and lose them where they would become untrue.
; RUN: ll2ptx -mcpu=sm_80 --print-after=import %s -o %t 2>&1 | FileCheck %s
; RUN: ll2ptx -mcpu=sm_80 --print-after=merge %s -o %t 2>&1 | FileCheck %s --check-prefix=LATER
; RUN: ll2ptx -mcpu=sm_80 -O0 --print-after=import %s -o %t 2>&1 | FileCheck %s --check-prefix=O0
; O0: ; types after
; O0-NOT: tag1

; CHECK-LABEL: ; types after
; CHECK: Load.1x4 align 4 tag1 v
; CHECK: Store.1x4 align 4 tag2 v
; CHECK: Store.1x4 align 4 tag1 v
; CHECK: Store.1x4 align 4 volatile v
; CHECK: Store.1x4 align 4 Relaxed System v
; CHECK: tag1: type{{[0-9]}} [[PARENTS:type[0-9] type[0-9]]]{{$}}
; CHECK: tag2: type{{[0-9]}}+4 type{{[0-9]}} [[PARENTS]]{{$}}
define void @types(ptr %p, ptr %q) {
  %x = load i32, ptr %p, !tbaa !10
  store i32 %x, ptr %q, !tbaa !12
  store i32 0, ptr %p, !tbaa !10
  store volatile i32 1, ptr %p, !tbaa !10
  store atomic i32 2, ptr %p monotonic, align 4, !tbaa !10
  ret void
}

; Scope 0 starts anew in each iteration, so the store may overlap the load of another.
; CHECK-LABEL: ; scopes after
; CHECK: tag1: in0.0 in0.1{{$}}
; CHECK: tag2: not0.1{{$}}
define void @scopes(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!21})
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !{!22})
  %x = load i32, ptr %p, !alias.scope !{!21, !22}
  store i32 %x, ptr %q, !noalias !{!22, !21}
  %again = icmp ne i32 %x, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; LATER-LABEL: ; merged after
; LATER: Load.global.2x4 align 8 tag1 v
; LATER: Store.global.2x4 align 8 v
define void @merged(ptr addrspace(1) %p) {
  %second = getelementptr i32, ptr addrspace(1) %p, i64 1
  %x = load i32, ptr addrspace(1) %p, align 8, !tbaa !10
  %y = load i32, ptr addrspace(1) %second, !tbaa !10
  store i32 %y, ptr addrspace(1) %p, align 8, !tbaa !10
  store i32 %x, ptr addrspace(1) %second, !tbaa !12
  ret void
}

; LATER-LABEL: ; shared_load after
; LATER: Load.global.1x4 align 4 invariant v
; LATER-NOT: Load
; LATER: Return
define i32 @shared_load(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p, !tbaa !10, !invariant.load !{}
  %y = load i32, ptr addrspace(1) %p, !tbaa !12, !invariant.load !{}
  %sum = add i32 %x, %y
  ret i32 %sum
}

; The integers and the floats come to be the same memory.
; LATER-LABEL: ; shared_slot after
; LATER: Store.local.1x4 align 4 v
; LATER: Store.local.1x4 align 4 v
; LATER: Store.global.1x4 align 4 tag1 v
define void @shared_slot(i64 %i, ptr addrspace(1) %p) {
  %integers = alloca [8 x i32]
  %floats = alloca [8 x float]
  call void @llvm.lifetime.start(ptr %integers)
  %a = getelementptr i32, ptr %integers, i64 %i
  store i32 1, ptr %a, !tbaa !10
  call void @llvm.lifetime.end(ptr %integers)
  call void @llvm.lifetime.start(ptr %floats)
  %b = getelementptr float, ptr %floats, i64 %i
  store float 1.0, ptr %b, !tbaa !11
  call void @llvm.lifetime.end(ptr %floats)
  store i32 1, ptr addrspace(1) %p, !tbaa !10
  ret void
}

!0 = !{!"C"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !3, i64 4}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!4, !3, i64 4}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
