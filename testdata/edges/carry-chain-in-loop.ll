; A wide sum writes its low word before it reads its high one, so those two cannot share the loop's register.

; LAUNCH: kernel i64[]=5,1 i32=3

define ptx_kernel void @kernel(ptr %data, i32 %n) {
entry:
  %addend = load i128, ptr %data
  br label %loop
loop:
  %word = phi i64 [ 7, %entry ], [ %low, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = insertelement <2 x i64> poison, i64 %word, i32 0
  %words = shufflevector <2 x i64> %first, <2 x i64> poison, <2 x i32> zeroinitializer
  %wide = bitcast <2 x i64> %words to i128
  %sum = add i128 %wide, %addend
  store i128 %sum, ptr %data
  %low = trunc i128 %sum to i64
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
