; Two compile units in two languages, with a Rust enum, a split global and a constant.
; AS-LLC: all
; RUN: ll2ptx -mcpu=sm_80 < %s | FileCheck %s --check-prefixes=FULL,LINES
; RUN: ll2ptx -mtriple=nvptx-nvidia-cuda -mcpu=sm_30 < %s | FileCheck %s --check-prefix=NARROW
; RUN: ll2ptx -mcpu=sm_80 --debug-info=lines < %s | FileCheck %s --check-prefix=LINES --implicit-check-not=debug
; RUN: ll2ptx -mcpu=sm_80 --debug-info=none < %s | FileCheck %s --check-prefix=NONE --implicit-check-not={debug,.loc,.file}
; FULL: .target sm_80, debug
; LINES: .loc [[RUST:[0-9]]] 8 5
; LINES: .loc [[C:[0-9]]] 3 2
; LINES-DAG: .file [[RUST]] "/src/choice.rs"
; LINES-DAG: .file [[C]] "/src/pair.c"
; FULL: .section .debug_info
; NARROW: .section .debug_info
; NARROW-NOT: .b64
; NONE: .target sm_80{{$}}

; Scopes that are in themselves get past LLVM's verifier.
; RUN: sed '/^!12 =/s/scope: null/scope: !12/; s/^!12 = /&distinct /' %s | ll2ptx -mcpu=sm_80 -o %t.ptx 2>&1 | FileCheck %s --check-prefix=CYCLE
; RUN: FileCheck %s --check-prefix=LINES --implicit-check-not=debug < %t.ptx
; CYCLE: warning: ignoring invalid debug information but for its lines

@pair.0 = internal addrspace(1) global i32 1, !dbg !30
@pair.1 = internal addrspace(1) global i32 2, !dbg !31

define i64 @choose(i64 %choice) !dbg !10 {
    #dbg_value(i64 %choice, !19, !DIExpression(), !9)
  %payload = lshr i64 %choice, 32, !dbg !9
  ret i64 %payload, !dbg !9
}

define i32 @second() !dbg !22 {
  %value = load i32, ptr addrspace(1) @pair.1, !dbg !23
  ret i32 %value, !dbg !23
}

!llvm.dbg.cu = !{!0, !20}
!llvm.module.flags = !{!2}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "u32", size: 32, encoding: DW_ATE_unsigned)

!0 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !1, emissionKind: FullDebug, nameTableKind: None)
!1 = !DIFile(filename: "choice.rs", directory: "/src")
!9 = !DILocation(line: 8, column: 5, scope: !10)
!10 = distinct !DISubprogram(name: "choose", scope: !12, file: !1, line: 7, type: !11, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DISubroutineType(types: !{!3, !13})
!12 = !DINamespace(name: "größe", scope: null)
!13 = !DICompositeType(tag: DW_TAG_structure_type, name: "Choice", scope: !12, size: 64, elements: !{!14})
!14 = !DICompositeType(tag: DW_TAG_variant_part, scope: !13, size: 64, elements: !{!16, !17}, discriminator: !15)
!15 = !DIDerivedType(tag: DW_TAG_member, scope: !13, baseType: !3, size: 32, flags: DIFlagArtificial)
!16 = !DIDerivedType(tag: DW_TAG_member, name: "Left", scope: !14, baseType: !3, size: 32, offset: 32, extraData: i32 0)
!17 = !DIDerivedType(tag: DW_TAG_member, name: "Right", scope: !14, baseType: !3, size: 32, offset: 32, extraData: i32 9)
!19 = !DILocalVariable(name: "choice", arg: 1, scope: !10, file: !1, line: 7, type: !13)

!20 = distinct !DICompileUnit(language: DW_LANG_C11, file: !21, emissionKind: FullDebug, globals: !{!30, !31, !32}, nameTableKind: None)
!21 = !DIFile(filename: "pair.c", directory: "/src")
!22 = distinct !DISubprogram(name: "second", file: !21, line: 2, type: !24, spFlags: DISPFlagDefinition, unit: !20)
!23 = !DILocation(line: 3, column: 2, scope: !22)
!24 = !DISubroutineType(types: !{!28})
!25 = !DICompositeType(tag: DW_TAG_array_type, baseType: !28, size: 64, elements: !{!DISubrange(count: 2)})
!26 = distinct !DIGlobalVariable(name: "pair", scope: !20, file: !21, line: 1, type: !25, isLocal: false, isDefinition: true)
!27 = distinct !DIGlobalVariable(name: "limit", scope: !20, file: !21, line: 1, type: !28, isLocal: true, isDefinition: true)
!28 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!30 = !DIGlobalVariableExpression(var: !26, expr: !DIExpression(DW_OP_LLVM_fragment, 0, 32))
!31 = !DIGlobalVariableExpression(var: !26, expr: !DIExpression(DW_OP_LLVM_fragment, 32, 32))
!32 = !DIGlobalVariableExpression(var: !27, expr: !DIExpression(DW_OP_constu, 12, DW_OP_stack_value))
