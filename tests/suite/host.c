// Lets a kernel run on the host: one pthread for each of a block's threads, and one block at a time, so that a
// plain global variable serves as shared memory. host.rs renames `llvm.nvvm.*` to the `host.*` functions here.

#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define INTRINSIC(result, name, spelling, ...) result name(__VA_ARGS__) __asm__("host." spelling); result name(__VA_ARGS__)

enum { WARP = 32, MAX_THREADS = 1024 };
typedef struct { uint32_t x, y, z; } Dim;

static Dim nctaid, ntid, ctaid;
static _Thread_local Dim tid;
static _Thread_local uint32_t rank;
static void (*kernel)(void);
static pthread_barrier_t block_barrier, warp_barriers[MAX_THREADS / WARP];
static uint32_t posted[MAX_THREADS];

#define AXIS(name, axis) INTRINSIC(uint32_t, name##axis, "read.ptx.sreg." #name "." #axis, void) { return name.axis; }
#define AXES(name) AXIS(name, x) AXIS(name, y) AXIS(name, z)
AXES(tid) AXES(ntid) AXES(ctaid) AXES(nctaid)
INTRINSIC(uint32_t, lane, "read.ptx.sreg.laneid", void) { return rank % WARP; }

INTRINSIC(void, sync_block, "barrier.cta.sync.aligned.all", uint32_t id) { pthread_barrier_wait(&block_barrier); }
INTRINSIC(void, sync_warp, "bar.warp.sync", uint32_t mask) { pthread_barrier_wait(&warp_barriers[rank / WARP]); }

// What lane `from` passes as `value`. Only whole warps may take part.
static uint32_t exchange(uint32_t value, uint32_t from) {
  posted[rank] = value;
  sync_warp(-1);
  value = from < WARP ? posted[rank - lane() + from] : value;
  sync_warp(-1);
  return value;
}

#define SHUFFLE(mode, from)                                                                                   \
  INTRINSIC(uint32_t, mode, "shfl.sync." #mode ".i32", uint32_t mask, uint32_t value, uint32_t by, uint32_t c) { \
    return exchange(value, from);                                                                             \
  }
SHUFFLE(idx, by % WARP) SHUFFLE(up, lane() - by) SHUFFLE(down, lane() + by) SHUFFLE(bfly, lane() ^ by)

INTRINSIC(uint32_t, ballot, "vote.ballot.sync", uint32_t mask, uint8_t vote) {
  uint32_t votes = (uint32_t)(vote & 1) << lane();
  for (uint32_t step = 1; step < WARP; step *= 2) votes |= exchange(votes, lane() ^ step);
  return votes;
}

// a * b + c rounded to odd, which can be rounded again to a narrower type without harm.
INTRINSIC(double, fma_to_odd, "fma.to.odd", double a, double b, double c) {
  feclearexcept(FE_INEXACT);
  fesetround(FE_TOWARDZERO);
  union { double value; uint64_t bits; } result = {fma(a, b, c)};
  result.bits |= fetestexcept(FE_INEXACT) != 0;
  fesetround(FE_TONEAREST);
  return result.value;
}

static void *run_thread(void *index) {
  rank = (uintptr_t)index;
  tid = (Dim){rank % ntid.x, rank / ntid.x % ntid.y, rank / ntid.x / ntid.y};
  kernel();
  return NULL;
}

static void run_block(uint32_t count) {
  pthread_t threads[MAX_THREADS];
  pthread_barrier_init(&block_barrier, NULL, count);
  for (uint32_t warp = 0; warp * WARP < count; warp++) pthread_barrier_init(&warp_barriers[warp], NULL, WARP);
  for (uintptr_t index = 1; index < count; index++) pthread_create(&threads[index], NULL, run_thread, (void *)index);
  run_thread(0);
  for (uint32_t index = 1; index < count; index++) pthread_join(threads[index], NULL);
}

// Runs `call` over a grid, then prints `arguments`. A process of its own gives each launch fresh module variables.
INTRINSIC(void, launch, "launch", void (*call)(void), const Dim shape[2], const char *arguments, size_t size) {
  int status;
  if (fork() == 0) {
    alarm(60);
    kernel = call, nctaid = shape[0], ntid = shape[1];
    for (ctaid.z = 0; ctaid.z < nctaid.z; ctaid.z++)
      for (ctaid.y = 0; ctaid.y < nctaid.y; ctaid.y++)
        for (ctaid.x = 0; ctaid.x < nctaid.x; ctaid.x++) run_block(ntid.x * ntid.y * ntid.z);
    _exit(write(STDOUT_FILENO, arguments, size) != (ssize_t)size);
  }
  if (wait(&status) < 0 || status != 0) exit(1);
}
