; --list-intrinsics follows the sm, its a and f forms, the PTX version and the triple.

; RUN: ll2ptx --list-intrinsics -mcpu=sm_60 | FileCheck %s --check-prefix=PASCAL --implicit-check-not=shfl.sync
; PASCAL: {{^}}llvm.nvvm.atomic.add.gen.f.cta.f64.p0{{$}}
; PASCAL: {{^}}llvm.nvvm.shfl.bfly.i32{{$}}

; RUN: ll2ptx --list-intrinsics -mcpu=sm_90 | not grep -E 'wgmma|shfl.bfly'
; RUN: ll2ptx --list-intrinsics -mcpu=sm_90a | grep -x llvm.nvvm.wgmma.fence.sync.aligned

; RUN: ll2ptx --list-intrinsics -mcpu=sm_103f -o %t
; RUN: grep -x llvm.nvvm.tcgen05.wait.ld %t
; RUN: not grep tcgen05.shift %t

; RUN: ll2ptx --list-intrinsics -mtriple=nvptx64-nvidia-nvcl | not grep unified
; RUN: not ll2ptx --list-intrinsics -mcpu=sm_90 -mattr=+ptx70
; RUN: status 2 ll2ptx --list-intrinsics %s
