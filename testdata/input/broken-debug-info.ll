; Debug information that is broken or of another version is dropped with a warning, as in LLVM.
; RUN: opt -S %s 2>&1 | FileCheck %s -DCAUSE='invalid debug information'
; RUN: sed '/^!4/s/i32 3/i32 2/' %s | opt -S 2>&1 | FileCheck %s -DCAUSE='debug information of version 2'
; CHECK: warning: ignoring [[CAUSE]]
; CHECK: define void @f() {
; CHECK-NEXT: ret void{{$}}
define void @f() !dbg !2 {
  ret void, !dbg !3
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition)
!3 = !DILocation(line: 1, scope: !2)
!4 = !{i32 2, !"Debug Info Version", i32 3}
