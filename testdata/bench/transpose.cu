// A transpose through padded tiles of shared memory.

// BENCH: transpose --grid 128,128 --block 32,8 f32[16777216] f32[16777216] i32=4096
// LAUNCH: transpose --block 32,8 f32[1024]=iota f32[1024] i32=32

KERNEL transpose(const float *from, float *to, int n) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int row = 0; row < 32; row += 8) tile[y + row][x] = from[(top + y + row) * n + left + x];
  __syncthreads();
  for (int row = 0; row < 32; row += 8) to[(left + y + row) * n + top + x] = tile[x][y + row];
}
