; NaNs, signed zeros and subnormals through comparisons, arithmetic and conversions.

; LAUNCH: compare --block 5 f32[]=nan,1,nan,-0,1e-45 f32[]=1,nan,nan,0,0 i8[5]
; EXPECT: 2 = 0x6c 0x6c 0x6c 0x05 0x72
; LAUNCH: extremes --block 5 f64[]=nan,1,-0,0,-inf f64[]=1,nan,0,-0,5e-324 f64[20]
; LAUNCH: tiny --block 4 f32[]=1e-45,1.1754942e-38,-3e-39,6e-8 f32[16]
; LAUNCH: saturate --block 6 f32[]=nan,inf,-inf,-0.9,255.9,3e9 i32[24]
; EXPECT: 1 = 0 0 0 0  2147483647 -1 127 255  -2147483648 0 -128 0  0 0 0 0  255 255 127 255  2147483647 3000000000

define ptx_kernel void @compare(ptr %left, ptr %right, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a.at = getelementptr float, ptr %left, i32 %thread
  %b.at = getelementptr float, ptr %right, i32 %thread
  %a = load float, ptr %a.at
  %b = load float, ptr %b.at
  %oeq = fcmp oeq float %a, %b
  %one = fcmp one float %a, %b
  %ule = fcmp ule float %a, %b
  %uno = fcmp uno float %a, %b
  %ogt = fcmp ogt float %a, %b
  %une = fcmp une float %a, %b
  %ole = fcmp ole float %a, %b
  %not.ole = xor i1 %ole, true
  %v0 = insertelement <8 x i1> zeroinitializer, i1 %oeq, i32 0
  %v1 = insertelement <8 x i1> %v0, i1 %one, i32 1
  %v2 = insertelement <8 x i1> %v1, i1 %ule, i32 2
  %v3 = insertelement <8 x i1> %v2, i1 %uno, i32 3
  %v4 = insertelement <8 x i1> %v3, i1 %ogt, i32 4
  %v5 = insertelement <8 x i1> %v4, i1 %une, i32 5
  %v6 = insertelement <8 x i1> %v5, i1 %not.ole, i32 6
  %bits = bitcast <8 x i1> %v6 to i8
  %at = getelementptr i8, ptr %out, i32 %thread
  store i8 %bits, ptr %at
  ret void
}

define ptx_kernel void @extremes(ptr %left, ptr %right, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a.at = getelementptr double, ptr %left, i32 %thread
  %b.at = getelementptr double, ptr %right, i32 %thread
  %a = load double, ptr %a.at
  %b = load double, ptr %b.at
  %minimum = call double @llvm.minimum.f64(double %a, double %b)
  %maximum = call double @llvm.maximum.f64(double %a, double %b)
  %number = call double @llvm.minimumnum.f64(double %a, double %b)
  %less = fcmp olt double %a, %b
  %chosen = select i1 %less, double %a, double %b
  %v0 = insertelement <4 x double> poison, double %minimum, i32 0
  %v1 = insertelement <4 x double> %v0, double %maximum, i32 1
  %v2 = insertelement <4 x double> %v1, double %number, i32 2
  %v3 = insertelement <4 x double> %v2, double %chosen, i32 3
  %at = getelementptr <4 x double>, ptr %out, i32 %thread
  store <4 x double> %v3, ptr %at
  ret void
}

define ptx_kernel void @tiny(ptr %in, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x.at = getelementptr float, ptr %in, i32 %thread
  %x = load float, ptr %x.at
  %halved = fmul float %x, 0.5
  %root = call float @llvm.sqrt.f32(float %x)
  %floor = call float @llvm.floor.f32(float %x)
  %half = fptrunc float %x to half
  %doubled = fadd half %half, %half
  %back = fpext half %doubled to float
  %v0 = insertelement <4 x float> poison, float %halved, i32 0
  %v1 = insertelement <4 x float> %v0, float %root, i32 1
  %v2 = insertelement <4 x float> %v1, float %floor, i32 2
  %v3 = insertelement <4 x float> %v2, float %back, i32 3
  %at = getelementptr <4 x float>, ptr %out, i32 %thread
  store <4 x float> %v3, ptr %at
  ret void
}

define ptx_kernel void @saturate(ptr %in, ptr %out) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x.at = getelementptr float, ptr %in, i32 %thread
  %x = load float, ptr %x.at
  %s32 = call i32 @llvm.fptosi.sat.i32.f32(float %x)
  %u32 = call i32 @llvm.fptoui.sat.i32.f32(float %x)
  %s8 = call i8 @llvm.fptosi.sat.i8.f32(float %x)
  %u8 = call i8 @llvm.fptoui.sat.i8.f32(float %x)
  %s8.wide = sext i8 %s8 to i32
  %u8.wide = zext i8 %u8 to i32
  %v0 = insertelement <4 x i32> poison, i32 %s32, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %u32, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %s8.wide, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %u8.wide, i32 3
  %at = getelementptr <4 x i32>, ptr %out, i32 %thread
  store <4 x i32> %v3, ptr %at
  ret void
}
