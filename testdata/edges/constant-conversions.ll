; Float constants at the ends of an integer type's range, which are converted at compile time.

; LAUNCH: kernel i64[6]
; EXPECT: 0 = -1 0 -128 127 0 -1

define ptx_kernel void @kernel(ptr %out) {
entry:
  %bit = fptosi float -1.5 to i1
  %no.bit = call i1 @llvm.fptosi.sat(float 1.0)
  %least = call i8 @llvm.fptosi.sat(float -129.0)
  %most = call i8 @llvm.fptosi.sat(float 128.0)
  %none = call i64 @llvm.fptoui.sat(double -1.0)
  %all = call i64 @llvm.fptoui.sat(double 0x43F0000000000000)
  %0 = sext i1 %bit to i64
  %1 = sext i1 %no.bit to i64
  %2 = sext i8 %least to i64
  %3 = sext i8 %most to i64
  %v0 = insertvalue [6 x i64] poison, i64 %0, 0
  %v1 = insertvalue [6 x i64] %v0, i64 %1, 1
  %v2 = insertvalue [6 x i64] %v1, i64 %2, 2
  %v3 = insertvalue [6 x i64] %v2, i64 %3, 3
  %v4 = insertvalue [6 x i64] %v3, i64 %none, 4
  %v5 = insertvalue [6 x i64] %v4, i64 %all, 5
  store [6 x i64] %v5, ptr %out
  ret void
}
