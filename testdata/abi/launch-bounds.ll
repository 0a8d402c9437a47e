; RUN: split-file %s parts
; RUN: ll2ptx -mcpu=sm_90 < parts/good.ll | FileCheck %s --check-prefixes=CHECK,CLUSTER
; RUN: ll2ptx -mcpu=sm_80 < parts/good.ll 2> warnings | FileCheck %s --implicit-check-not=ctapercluster
; RUN: not ll2ptx -mcpu=sm_90 < parts/bad.ll 2> errors
; RUN: cat warnings errors | golden err

;--- good.ll
; CHECK-LABEL: .entry limited()
; CHECK-NEXT: .maxntid 16, 8
; CHECK-NEXT: .minnctapersm 2
; CHECK-NEXT: .maxnreg 40
define ptx_kernel void @limited() "nvvm.maxntid"="16,8" "nvvm.minctasm"="2" "nvvm.maxnreg"="40" {
  ret void
}

; ptxas takes only one of the two.
; CHECK-LABEL: .entry exact()
; CHECK-NEXT: .reqntid 32
; CHECK-NEXT: {
define ptx_kernel void @exact() "nvvm.maxntid"="64" "nvvm.reqntid"="32" "nvvm.minctasm"="0" {
  ret void
}

; CHECK-LABEL: .entry paired()
; CLUSTER-NEXT: .explicitcluster
; CLUSTER-NEXT: .reqnctapercluster 2, 1, 1
; CHECK-NEXT: {
define ptx_kernel void @paired() "nvvm.cluster_dim"="2,1,1" {
  ret void
}

;--- bad.ll
define ptx_kernel void @empty() "nvvm.reqntid"="8,0" {
  ret void
}

define ptx_kernel void @wordy() "nvvm.maxnreg"="many" {
  ret void
}

define ptx_kernel void @contrary() "nvvm.maxntid"="64" "nvvm.reqntid"="16,8" {
  ret void
}

define ptx_kernel void @crowded() "nvvm.cluster_dim"="4,2" "nvvm.maxclusterrank"="4" {
  ret void
}
