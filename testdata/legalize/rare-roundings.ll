; Operands that random ones seldom hit: where rounding twice shows, and where an estimated quotient falls short.

; LAUNCH: scale f32[]=0x3f00000b i32=-128
; EXPECT: 0 = 0x00100001
; LAUNCH: fuse f16[]=1.03125,1.015625,0x0001
; EXPECT: 0 = 0x3c31
; LAUNCH: digits i128[]=0x80a40d2642f132cafc2c63efecf80000,0
; EXPECT: 0 = 0xed4ce98ecfb2c00b 0
; LAUNCH: digits i128[]=0x7d950e11de65eab8ff921e7106180005,0
; EXPECT: 0 = 0xe7a889f5c11099ff 5

define ptx_kernel void @scale(ptr %value, i32 %power) {
  %x = load float, ptr %value
  %scaled = call float @llvm.ldexp.f32.i32(float %x, i32 %power)
  store float %scaled, ptr %value
  ret void
}

define ptx_kernel void @fuse(ptr %terms) {
  %all = load [3 x half], ptr %terms
  %a = extractvalue [3 x half] %all, 0
  %b = extractvalue [3 x half] %all, 1
  %c = extractvalue [3 x half] %all, 2
  %sum = call half @llvm.fma.f16(half %a, half %b, half %c)
  store half %sum, ptr %terms
  ret void
}

define ptx_kernel void @digits(ptr %number) {
  %x = load i128, ptr %number
  %upper = udiv i128 %x, 10000000000000000000
  %lower = urem i128 %x, 10000000000000000000
  %second = getelementptr i128, ptr %number, i32 1
  store i128 %upper, ptr %number
  store i128 %lower, ptr %second
  ret void
}
