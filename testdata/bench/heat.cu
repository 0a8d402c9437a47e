// A seven-point stencil in which each thread walks up one column of a cube.

// BENCH: heat --grid 8,32 --block 32,8 f64[16777216] f64[16777216] i32=256 f64=0.1
// LAUNCH: heat --block 6,6 f64[216]=random f64[216] i32=6 f64=0.1

KERNEL heat(const double *__restrict__ from, double *__restrict__ to, int n, double rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
  double below = from[y * n + x], here = from[(n + y) * n + x];
  for (int z = 1; z < n - 1; z++) {
    int at = (z * n + y) * n + x;
    double above = from[at + n * n];
    to[at] = here + rate * (from[at - 1] + from[at + 1] + from[at - n] + from[at + n] + below + above - 6 * here);
    below = here, here = above;
  }
}
