#include <cstdio>

extern "C" __global__ void hypotenuse(int n, float *a, const float *b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = rintf(hypotf(a[i], b[i]));
}

int main() {
  float *sides;
  if (cudaMallocManaged(&sides, 2 * sizeof(float)) != cudaSuccess) return 1;
  sides[0] = 3, sides[1] = 4;
  hypotenuse<<<1, 32>>>(1, sides, sides + 1);
  cudaDeviceSynchronize();
  printf("%g\n", sides[0]);
}
