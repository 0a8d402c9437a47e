; Every bad entry is reported in one run, by each command. LLVM's own upgrade crashes on this file, so it also shows
; that ours replaces it.
; RUN: not ll2ptx %s 2>&1 | golden err
; RUN: diff <(not ll2ptx %s 2>&1) <(not opt -S %s 2>&1)
; RUN: not ll2ptx upgrade --in-place %s 2> /dev/null && cmp %s %S/%s

@table = addrspace(1) global i32 0

declare void @no_value()
declare void @wrong_values()
declare void @no_key()
declare void @alignments(i32, i32)
declare void @dimensions()
declare void @conflicts(i32) "nvvm.maxnreg"="32"
declare void @too_large()
declare void @parameters(ptr byval(i32))

!nvvm.annotations = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9}
!0 = !{ptr @no_value, !"kernel", i32 1, !"maxntidx"}
!1 = !{ptr @wrong_values, !"kernel", null, !"maxnreg", !"64", !"minctasm", float 2.0, !"grid_constant", i32 1}
!2 = !{ptr @no_key, i32 1, !"kernel"}
!3 = !{ptr @alignments, !"align", i32 u0x1000C, !"align", i32 u0x20000, !"align", i32 u0x30008}
!4 = !{ptr @dimensions, !"reqntidy", i32 0, !"cluster_dim_x", i32 -2, !"maxntid_x", i32 32}
!5 = !{ptr @conflicts, !"maxntidx", i32 64, !"align", i32 u0x10008, !"maxnreg", i32 48}
!6 = !{ptr @conflicts, !"maxntidx", i32 128, !"align", i32 u0x10010}
!7 = !{ptr @too_large, !"maxntidx", i32 128, !"reqntidx", i32 32, !"reqntidy", i32 8}
!8 = !{ptr @parameters, !"grid_constant", !{i32 0}, !"rdoimage", i32 1}
!9 = !{ptr addrspace(1) @table, !"kernel", i32 1}
