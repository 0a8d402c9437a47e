; Generic accesses get their space through phis, selects and integer casts, but only where every path agrees.
; RUN: ll2ptx -mcpu=sm_80 -mattr=+ptx77 < %s | FileCheck %s

@tile = internal addrspace(3) global [16 x i32] undef, align 16

; LAUNCH: walk i32[8]=iota i32[1] i32=1
; EXPECT: 1 = 28
; CHECK-LABEL: .entry walk(
; CHECK-NOT: {{(ld|st)\.b32|cvta.shared}}
; CHECK: ret;
define ptx_kernel void @walk(ptr %in, ptr %out, i32 %half) {
entry:
  %low = addrspacecast ptr addrspace(3) @tile to ptr
  %number = ptrtoint ptr %low to i64
  %further = add i64 %number, 32
  %high = inttoptr i64 %further to ptr
  %is_high = icmp ne i32 %half, 0
  %start = select i1 %is_high, ptr %high, ptr %low
  %end = getelementptr i32, ptr %start, i64 8
  br label %loop
loop:
  %from = phi ptr [ %in, %entry ], [ %from.next, %loop ]
  %to = phi ptr [ %start, %entry ], [ %to.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %v = load i32, ptr %from
  %sum.next = add i32 %sum, %v
  store i32 %sum.next, ptr %to
  %from.next = getelementptr i32, ptr %from, i64 1
  %to.next = getelementptr i32, ptr %to, i64 1
  %more = icmp ne ptr %to.next, %end
  br i1 %more, label %loop, label %done
done:
  %last = load i32, ptr %to
  store i32 %last, ptr %out
  ret void
}

; The pointer starts out global and becomes shared on the back edge.
; LAUNCH: changes i32[2]
; EXPECT: 0 = 0, 1
; CHECK-LABEL: .entry changes(
; CHECK: st.b32
define ptx_kernel void @changes(ptr %out) {
entry:
  %shared = addrspacecast ptr addrspace(3) @tile to ptr
  br label %loop
loop:
  %p = phi ptr [ %out, %entry ], [ %shared, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  %v = load i32, ptr %shared
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %v, ptr %second
  ret void
}

; Adding the distance between two objects leads out of the first one's space.
; LAUNCH: distance i32[1]
; EXPECT: 0 = 5
define ptx_kernel void @distance(ptr %out) {
  %shared = addrspacecast ptr addrspace(3) @tile to ptr
  %from = ptrtoint ptr %out to i64
  %to = ptrtoint ptr %shared to i64
  %hidden = alloca i64
  %gap = sub i64 %to, %from
  store volatile i64 %gap, ptr %hidden
  %read = load volatile i64, ptr %hidden
  %sum = add i64 %from, %read
  %p = inttoptr i64 %sum to ptr
  store i32 5, ptr %p
  %v = load i32, ptr %shared
  store i32 %v, ptr %out
  ret void
}

; Only memory that nothing writes goes through the non-coherent cache.
; LAUNCH: read_only i32[1]=3 i32[1]=4 i32[1]
; CHECK-LABEL: .entry read_only(
; CHECK: ld.global.nc.b32
; CHECK-NEXT: ld.global.b32
define ptx_kernel void @read_only(ptr noalias readonly %fixed, ptr readonly %aliased, ptr %out) {
  %a = load i32, ptr %fixed
  %b = load i32, ptr %aliased
  %sum = add i32 %a, %b
  store i32 %sum, ptr %out
  ret void
}

; A by-value struct that is only read stays where it is, even under a run-time index.
; LAUNCH: in_place byval:i32[]=5,6,7,8 i32=2 i32[1]
; EXPECT: 2 = 7
; CHECK-LABEL: .entry in_place(
; CHECK-NOT: .local
; CHECK: ret;
define ptx_kernel void @in_place(ptr byval([4 x i32]) align 4 %table, i32 %i, ptr %out) {
  %p = getelementptr i32, ptr %table, i32 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %out
  ret void
}
