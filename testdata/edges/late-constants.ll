; A comparison of wide constants folds only once it is split, after its users were built around an unknown bit.

; LAUNCH: kernel i128[]=5,0x7ffffffffffffffffffffffffffffff0
; EXPECT: 0 = 37 0x7fffffffffffffffffffffffffffffff

define ptx_kernel void @kernel(ptr %data) {
  %pair = load <2 x i128>, ptr %data
  %raised = call <2 x i128> @llvm.ssub.sat(<2 x i128> %pair, <2 x i128> splat (i128 -32))
  store <2 x i128> %raised, ptr %data
  ret void
}
