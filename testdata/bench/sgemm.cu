// A matrix product in which a block computes 64 by 64 elements, and a thread 4 by 4 in registers.

// BENCH: sgemm --grid 32,32 --block 16,16 f32[4194304] f32[4194304] f32[4194304] i32=2048

KERNEL sgemm(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int n) {
  alignas(16) __shared__ float left[16][64], right[16][64];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 64 + y * 4, column = blockIdx.x * 64 + x * 4;
  float sums[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    for (int i = 0; i < 4; i++) {
      left[x][y * 4 + i] = a[(row + i) * n + start + x];
      right[y][x * 4 + i] = b[(start + y) * n + column + i];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += left[k][y * 4 + i] * right[k][x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(row + i) * n + column + j] = sums[i][j];
}
