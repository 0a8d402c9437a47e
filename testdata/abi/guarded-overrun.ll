; Unrolling can leave reads outside a byval object behind a test that always fails.
; NO-HOST: the answers are stated

define i32 @first_or_far(ptr byval(i32) %object, i1 %is_far) noinline {
  %first = load i32, ptr %object
  br i1 %is_far, label %far, label %near
far:
  %before = getelementptr i32, ptr %object, i32 -1
  %never = load i32, ptr %before
  ret i32 %never
near:
  ret i32 %first
}

; LAUNCH: kernel i32[]=7
; EXPECT: 0 = 7
define ptx_kernel void @kernel(ptr %out) {
  %value = call i32 @first_or_far(ptr byval(i32) %out, i1 false)
  store i32 %value, ptr %out
  ret void
}
