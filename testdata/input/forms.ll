; However the file was saved, the PTX is the same.
; RUN: ll2ptx %s -o plain.ptx && FileCheck %s < plain.ptx
; RUN: same() { ll2ptx | cmp - plain.ptx; }; \
; RUN:   sed 's/$/\r/' %s | same && { printf '\xEF\xBB\xBF; caf\xE9\n'; head -c -1 %s; } | same && \
; RUN:   { echo 'target datalayout = "e-i64:32"'; cat %s; } | same && opt -mtriple=nvptx64 %s | same
; RUN: ll2ptx < /dev/null | grep -q '^.target sm_30'

; With no layout in the text, a load still has the target's alignment, so it is not split.
; CHECK: ld.global.{{[bu]}}64
define i64 @first(ptr addrspace(1) %p) {
  %x = load i64, ptr addrspace(1) %p
  ret i64 %x
}
