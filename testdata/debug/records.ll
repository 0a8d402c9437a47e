; Debug records as optimisers leave them: computed, in pieces, in memory for a while, or gone.
; WATCH: records
define ptx_kernel void @records(ptr %data) !dbg !3 {
entry:
  %spill = alloca i64
  %holder = alloca ptr
  %three = load i32, ptr %data, !dbg !9
  %wide = sext i32 %three to i64, !dbg !9
  call i64 asm sideeffect "mov.b64 $0, 0; // unseen x", "=l"(), !dbg !9

  ; Values that the program no longer computes.
    #dbg_value(i32 %three, !10, !DIExpression(DW_OP_constu, 11, DW_OP_minus, DW_OP_constu, 1, DW_OP_shra, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value), !9)
  call i64 asm sideeffect "mov.b64 $0, $1; // seen x 0 8", "=l,l"(i64 -4), !dbg !9
    #dbg_value(!DIArgList(i64 %wide, i32 %three), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_constu, 4, DW_OP_mul, DW_OP_plus, DW_OP_stack_value), !9)
  call i64 asm sideeffect "mov.b64 $0, $1; // seen x 0 8", "=l,l"(i64 15), !dbg !9
    #dbg_value(!DIArgList(i64 %wide, i64 0), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_div, DW_OP_stack_value), !9)
  call i64 asm sideeffect "mov.b64 $0, 0; // unseen x", "=l"(), !dbg !9
    #dbg_value(!DIArgList(i64 %wide), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 5, DW_OP_plus, DW_OP_stack_value), !9)
  call i64 asm sideeffect "mov.b64 $0, 0; // unseen x", "=l"(), !dbg !9

  ; A piece ends what it overlaps.
    #dbg_value(<2 x i32> <i32 1, i32 2>, !10, !DIExpression(), !9)
    #dbg_value(i16 77, !10, !DIExpression(DW_OP_LLVM_fragment, 16, 16), !9)
  call i64 asm sideeffect "mov.b64 $0, $1; // seen x 2 2", "=l,l"(i64 77), !dbg !9
  call i64 asm sideeffect "mov.b64 $0, $1; // seen x 4 4", "=l,l"(i64 2), !dbg !9
    #dbg_value(i32 poison, !10, !DIExpression(DW_OP_LLVM_fragment, 16, 32), !9)
  call i64 asm sideeffect "mov.b64 $0, 0; // unseen x", "=l"(), !dbg !9

    #dbg_value(i64 %wide, !13, !DIExpression(DW_OP_LLVM_fragment, 2048, 64), !9)
  call i64 asm sideeffect "mov.b64 $0, $1; // seen table 256 8", "=l,l"(i64 3), !dbg !9

  ; In memory, directly and behind a pointer that is stored later.
    #dbg_value(ptr %spill, !10, !DIExpression(DW_OP_deref), !9)
    #dbg_declare(ptr %holder, !11, !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 4), !9)
  store i64 500, ptr %spill
  store ptr %data, ptr %holder
  call i64 asm sideeffect "mov.b64 $0, $1; // seen x 0 8", "=l,l"(i64 500), !dbg !9
  call i64 asm sideeffect "mov.b64 $0, $1; // seen far 0 4", "=l,l"(i64 6), !dbg !9
    #dbg_value(i64 0, !10, !DIExpression(), !9)
  br label %loop

  ; The variable keeps its old value after the register that gave it has a new one.
loop:
  %count = phi i64 [ 1, %entry ], [ %next, %join ]
  %previous = add i64 %count, -1
  call i64 asm sideeffect "mov.b64 $0, $1; // seen x 0 8", "=l,l"(i64 %previous), !dbg !9
  %is_odd = trunc i64 %count to i1
  br i1 %is_odd, label %odd, label %even

odd:
  %double = shl i64 %count, 1
    #dbg_value(i64 %double, !12, !DIExpression(), !9)
    #dbg_value(i64 %count, !10, !DIExpression(), !9)
  br label %join

even:
    #dbg_value(i64 %count, !10, !DIExpression(), !9)
  br label %join

  ; Only one path has set `y`, and the value that is then named does not dominate its record.
join:
  call i64 asm sideeffect "mov.b64 $0, 0; // unseen y", "=l"(), !dbg !9
    #dbg_value(i64 %double, !12, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !9)
  call i64 asm sideeffect "mov.b64 $0, 0; // unseen y", "=l"(), !dbg !9
  %next = add i64 %count, 1
  %again = icmp ult i64 %next, 5
  br i1 %again, label %loop, label %exit

exit:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "records.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "records", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!9 = !DILocation(line: 2, scope: !3)
!10 = !DILocalVariable(name: "x", scope: !3, type: !5)
!11 = !DILocalVariable(name: "far", scope: !3, type: !5)
!12 = !DILocalVariable(name: "y", scope: !3, type: !5)
!13 = !DILocalVariable(name: "table", scope: !3, type: !14)
!14 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, size: 4096, elements: !{!DISubrange(count: 64)})
