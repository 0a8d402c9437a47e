; RUN: ll2ptx -mcpu=sm_80 --emit=cubin --resource-usage %s 2>&1 | grep -q 'Used [0-9]* registers'
; RUN: head -c 4 ptxas.cubin | grep -q ELF
; RUN: ll2ptx -mcpu=sm_52 --verify -Xptxas -v %s 2>&1 | grep -q "entry function 'k'"

; Nothing is written if ptxas objects.
; RUN: sed 's/membar.gl/nonsense/' %s | not ll2ptx --verify -o bad.ptx 2>&1 | FileCheck %s --check-prefix=BAD
; RUN: test ! -e bad.ptx
; BAD: Not a name of any known instruction: 'nonsense'
; BAD: error: {{.*}}ptxas failed

; RUN: not ll2ptx --verify --ptxas ./absent %s 2>&1 | grep -q 'cannot run ptxas at ./absent'
; RUN: not ll2ptx -mcpu=sm_52 --emit=cubin %s 2>&1 | grep 'this ptxas does not have that GPU'

; The real ptxas, given a version from its future, stands in for an old one.
; RUN: printf '#!/bin/sh\nsed "s/^.version .*/.version 99.0/" | "$CUDA_HOME/bin/ptxas" "$@"' > old && chmod +x old
; RUN: not ll2ptx -mcpu=sm_80 --verify --ptxas ./old %s 2>&1 | grep 'this ptxas is too old for the PTX version'
define ptx_kernel void @k() {
  call void asm sideeffect "membar.gl;", ""()
  ret void
}
