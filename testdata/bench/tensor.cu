// A product of half matrices on tensor cores, in which a warp computes 32 by 32 elements.

// BENCH: tensor --grid 64,16 --block 32,4 f16[4194304] f16[4194304] f32[4194304] i32=2048

constexpr int ROW_MAJOR = 0, COLUMN_MAJOR = 1;

KERNEL tensor(const u16 *a, const u16 *b, float *c, int n) {
  int row = (blockIdx.y * blockDim.y + threadIdx.y) * 32, column = blockIdx.x * 32;
  float sums[2][2][8] = {};
  for (int k = 0; k < n; k += 16) {
    int left[2][8], right[2][8];
    for (int i = 0; i < 2; i++) {
      __hmma_m16n16k16_ld_a(left[i], (const int *)&a[(row + 16 * i) * n + k], n, ROW_MAJOR);
      __hmma_m16n16k16_ld_b(right[i], (const int *)&b[(column + 16 * i) * n + k], n, COLUMN_MAJOR);
    }
    for (int i = 0; i < 2; i++)
      for (int j = 0; j < 2; j++)
        __hmma_m16n16k16_mma_f32f32(sums[i][j], left[i], right[j], sums[i][j], 2 * ROW_MAJOR + COLUMN_MAJOR, 0);
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) __hmma_m16n16k16_st_c_f32(&c[(row + 16 * i) * n + column + 16 * j], sums[i][j], n, ROW_MAJOR);
}
