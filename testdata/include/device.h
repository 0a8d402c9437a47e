// The little of CUDA that the project's kernels use, so that clang compiles them without CUDA's headers.

#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))
#define KERNEL extern "C" __attribute__((global)) void

#include <__clang_cuda_builtin_vars.h>

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

constexpr u32 FULL_WARP = ~0u;

__device__ inline u32 thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline u32 thread_count() { return gridDim.x * blockDim.x; }
__device__ inline u32 shuffle_up(u32 value, u32 by) { return __nvvm_shfl_sync_up_i32(FULL_WARP, value, by, 0); }
__device__ inline u32 shuffle_down(u32 value, u32 by) { return __nvvm_shfl_sync_down_i32(FULL_WARP, value, by, 31); }
__device__ inline u32 shuffle_xor(u32 value, u32 by) { return __nvvm_shfl_sync_bfly_i32(FULL_WARP, value, by, 31); }
__device__ inline u32 ballot(bool vote) { return __nvvm_vote_ballot_sync(FULL_WARP, vote); }

template <class T> __device__ T atomic_add(T *sum, T value) { return __atomic_fetch_add(sum, value, __ATOMIC_RELAXED); }
