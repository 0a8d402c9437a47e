; Tokens at the edges of the forms that our short cut lexes. Each comes twice, since LLVM lexes the first of a form.
; RUN: ll2ptx opt -S %s | tail -n +3 > ours.ll && opt-22 -S %s | tail -n +3 | diff ours.ll -
; RUN: head -c -1 %s | tr '\n' '\r' | ll2ptx opt -S | tail -n +3 | diff ours.ll -
; LLC-FAILS: it takes no name with a quote
; LLC-ERROR: Symbol name with unsupported characters
; LAUNCH: edges i64[6]
; EXPECT: 0 = -1 -128 -129 999999999999999999 9223372036854775807 255
target triple = "nvptx64-nvidia-cuda"

@wide = global [4 x i128] [i128 1, i128 18446744073709551616, i128 2, i128 -18446744073709551616]
@small = global [8 x i8] [i8 0, i8 007, i8 -0, i8 -1, i8 -2, i8 -128, i8 127, i8 255]
@hex = global [4 x i16] [i16 u0xff, i16 u0xff, i16 s0xff, i16 s0xff]
@floats = global [4 x double] [double 1.0, double -1.5e+1, double 0x3FF0000000000000, double 2.]
@"quoted" = global [2 x i8] c"ab"
@"with\22escape" = global [2 x i8] c"a\00"
@-a$b.c_9 = global ptr @"quoted"
@0 = global ptr @-a$b.c_9

declare cc10 void @first(ptr dereferenceable_or_null(4)) memory(argmem: read)
declare cc10 void @second(ptr dereferenceable_or_null(4)) memory(argmem:read)

define ptx_kernel void @edges(ptr %out) {
entry:
  br label %add
add:
  %0 = add i64 0, -1;no space
  br label %"store"
"store":
  br label %1
1:
  br label %"2-a"
2-a:
  %"a b" = insertelement <6 x i64> <i64 0,i64 -128,i64 -129,i64 999999999999999999,i64 9223372036854775807,i64 u0xff>, i64 %0, i32 0
  store <6 x i64> %"a b", ptr %out, align 8, !own.kind !0, !own\2Eother !{}
  ret void
}

!types = !{!1, !2}
!0 = !{!"text", !"", !{}, i1 true}
!1 = !DIDerivedType(tag: DW_TAG_member, name: "a", baseType: null, flags: DIFlagPublic|DIFlagArtificial)
!2 = !DIDerivedType(tag: DW_TAG_typedef, name:"b", baseType:!1, flags:DIFlagPrivate | DIFlagVector)
