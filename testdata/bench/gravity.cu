// The pull of every body on every other, with tiles of bodies in shared memory.

// BENCH: gravity --grid 256 --block 128 f32[131072] f32[131072] i32=32768
// LAUNCH: gravity --grid 2 --block 4 f32[32]=random f32[32] i32=8

struct alignas(16) Body {
  float x, y, z, mass;
};

KERNEL gravity(const Body *bodies, Body *pulls, int count) {
  __shared__ Body tile[128];
  Body self = bodies[thread_index()], pull = {};
  for (int start = 0; start < count; start += blockDim.x) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int at = 0; at < blockDim.x; at++) {
      float x = tile[at].x - self.x, y = tile[at].y - self.y, z = tile[at].z - self.z;
      float square = x * x + y * y + z * z + 0.01f, weight = tile[at].mass / (square * __builtin_sqrtf(square));
      pull.x += weight * x, pull.y += weight * y, pull.z += weight * z;
    }
    __syncthreads();
  }
  pulls[thread_index()] = pull;
}
