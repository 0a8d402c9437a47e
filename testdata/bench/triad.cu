// Streaming: a = b + scale * c, four elements at a time.

// BENCH: triad --grid 4096 --block 256 f32[33554432] f32[33554432] f32[33554432] f32=3 i32=8388608
// LAUNCH: triad --grid 2 --block 4 f32[80] f32[80]=random f32[80]=random f32=3 i32=20

struct alignas(16) Quad {
  float lanes[4];
};

KERNEL triad(Quad *__restrict__ a, const Quad *__restrict__ b, const Quad *__restrict__ c, float scale, int count) {
  for (int at = thread_index(); at < count; at += thread_count())
    for (int lane = 0; lane < 4; lane++) a[at].lanes[lane] = b[at].lanes[lane] + scale * c[at].lanes[lane];
}
