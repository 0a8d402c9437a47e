; Forms whose text depends on the target or on a flag, and operands that go in as immediates.
; RUN: split-file %s %t
; RUN: ll2ptx -mcpu=sm_70 -mattr=+ptx60 %t/wmma.ll -o - | FileCheck %t/wmma.ll --check-prefix=IMPLIED
; RUN: ll2ptx -mcpu=sm_70 -mattr=+ptx63 %t/wmma.ll -o - | FileCheck %t/wmma.ll --check-prefix=ALIGNED
; RUN: ll2ptx -mcpu=sm_90 %t/cluster.ll -o - | FileCheck %t/cluster.ll -DBITS=64
; RUN: ll2ptx -mcpu=sm_90 -nvptx-short-ptr %t/cluster.ll -o - | FileCheck %t/cluster.ll -DBITS=32
; RUN: ll2ptx -mcpu=sm_100a %t/flags.ll -o - | FileCheck %t/flags.ll
; RUN: ll2ptx %t/sampler.ll -o - | FileCheck %t/sampler.ll
; RUN: ll2ptx %t/handle.ll -o - | FileCheck %t/handle.ll
; RUN: ll2ptx %t/opencl.ll -o - | FileCheck %t/opencl.ll

;--- wmma.ll
; IMPLIED: wmma.store.d.sync.row.m16n16k16.shared.f16
; ALIGNED: wmma.store.d.sync.aligned.row.m16n16k16.shared.f16
define void @store(ptr addrspace(3) %p, <2 x half> %v) {
  call void @llvm.nvvm.wmma.m16n16k16.store.d.row.f16(ptr addrspace(3) %p, <2 x half> %v, <2 x half> %v, <2 x half> %v, <2 x half> %v)
  ret void
}

;--- cluster.ll
; CHECK: mapa.shared::cluster.u[[BITS]]
define ptr addrspace(7) @neighbour(ptr addrspace(3) %p) {
  %r = call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) %p, i32 1)
  ret ptr addrspace(7) %r
}

;--- flags.ll
; CHECK-LABEL: copies(
; CHECK: cp.async.bulk.tensor.1d.global.shared::cta.tile.bulk_group [%rd{{[0-9]+}}, {%r{{[0-9]+}}}], [%rd{{[0-9]+}}+64];
; CHECK: cp.async.bulk.tensor.1d.global.shared::cta.tile.bulk_group.L2::cache_hint [{{.*}}], [{{.*}}], %rd{{[0-9]+}};
define void @copies(ptr addrspace(3) %p, ptr %map, i32 %x, i64 %policy) {
  %q = getelementptr i8, ptr addrspace(3) %p, i32 64
  call void @llvm.nvvm.cp.async.bulk.tensor.s2g.tile.1d(ptr addrspace(3) %q, ptr %map, i32 %x, i64 %policy, i1 false)
  call void @llvm.nvvm.cp.async.bulk.tensor.s2g.tile.1d(ptr addrspace(3) %p, ptr %map, i32 %x, i64 %policy, i1 true)
  ret void
}

; CHECK-LABEL: product(
; CHECK: tcgen05.mma.cta_group::2.kind::tf32.collector::a::fill
define void @product(ptr addrspace(6) %d, i64 %a, i64 %b, i32 %descriptor) {
  call void @llvm.nvvm.tcgen05.mma.shared(ptr addrspace(6) %d, i64 %a, i64 %b, i32 %descriptor, i1 true, i32 1, i32 2, i32 2)
  ret void
}

; CHECK-LABEL: immediates(
; CHECK: bar.sync 3, 64;
; CHECK: pmevent.mask 32769;
; CHECK: shfl.sync.down.b32 %r{{[0-9]+}}, %r{{[0-9]+}}, 1, 31, -1;
define i32 @immediates(i32 %x) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 3, i32 64)
  call void @llvm.nvvm.pm.event.mask(i16 u0x8001)
  %r = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %x, i32 1, i32 31)
  ret i32 %r
}

;--- sampler.ll
; The triple is CUDA's, whose mode would have ptxas read the sampler as the coordinates.
; CHECK: .target sm_30, texmode_independent
; CHECK: tex.a2d.v4.f32.s32 {{.*}}, [layers, nearest, {%r{{[0-9]+}}, %r{{[0-9]+}}, [[Y:%r[0-9]+]], [[Y]]}];
target triple = "nvptx64-nvidia-cuda"

@layers = addrspace(1) global i64 0
@nearest = addrspace(1) global i64 0

define ptx_kernel void @fetch(ptr %out, i32 %layer, i32 %x, i32 %y) {
  %texture = call i64 @llvm.nvvm.texsurf.handle.internal(ptr addrspace(1) @layers)
  %sampler = call i64 @llvm.nvvm.texsurf.handle(metadata !1, ptr addrspace(1) @nearest)
  %texel = call { float, float, float, float } @llvm.nvvm.tex.2d.array.v4f32.s32(i64 %texture, i64 %sampler, i32 %layer, i32 %x, i32 %y)
  store { float, float, float, float } %texel, ptr %out
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr addrspace(1) @layers, !"texture", i32 1}
!1 = !{ptr addrspace(1) @nearest, !"sampler", i32 1}

;--- handle.ll
; A reference that is stored becomes a handle.
; CHECK: mov.u64 %rd{{[0-9]+}}, picture;
@picture = addrspace(1) global i64 0

define ptx_kernel void @publish(ptr %out) {
  %handle = call i64 @llvm.nvvm.texsurf.handle.internal(ptr addrspace(1) @picture)
  store i64 %handle, ptr %out
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @picture, !"texture", i32 1}

;--- opencl.ll
; CHECK: {{^}}.entry paint(
; CHECK: sust.b.2d.b32.clamp [paint_param_0, {
target triple = "nvptx64-nvidia-nvcl"

define ptx_kernel void @paint(i64 %canvas, i32 %x, i32 %y, i32 %colour) {
  call void @llvm.nvvm.sust.b.2d.i32.clamp(i64 %canvas, i32 %x, i32 %y, i32 %colour)
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @paint, !"wroimage", i32 0}
