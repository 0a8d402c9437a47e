// Each variable is where its entry says, in every kind of memory and through loops, branches and inlined calls.
// WATCH: watched
// AS-LLC: all

#define SEEN_AT(name, offset, value)                                                                         \
  do {                                                                                                       \
    u64 copy;                                                                                                \
    asm volatile("mov.b64 %0, %1; // seen " #name " %2 %3"                                                   \
                 : "=l"(copy)                                                                                \
                 : "l"((u64)(value)), "n"(offset), "n"(sizeof(value)));                                      \
  } while (0)
#define SEEN(name) SEEN_AT(name, 0, name)
#define SEEN_FIELD(name, field) SEEN_AT(name, __builtin_offsetof(decltype(name), field), name.field)

struct Mixed {
  char tag;
  int count;
  i64 total;
};

namespace tables {
__device__ int launches = 41;
__constant__ short steps[2] = {5, -6};
}  // namespace tables

__device__ inline __attribute__((always_inline)) int cube(int side) {
  int square = side * side;
  SEEN(side);
  SEEN(square);
  return square * side;
}

__device__ __noinline__ i64 weigh(Mixed parcel, int extra) {
  SEEN_FIELD(parcel, count);
  SEEN(extra);
  return parcel.total * parcel.count + extra;
}

__device__ __noinline__ void fill(int *cells, int first) { cells[0] = first, cells[1] = first + 1, cells[2] = 7; }

KERNEL watched(int *data) {
  static __shared__ int board[4];
  SEEN(data);
  bool is_odd = data[0] & 1;
  signed char small = -data[1];
  u16 half = data[2] * 1000;
  float ratio = data[3] / 7.0f;
  unsigned __int128 wide = (unsigned __int128)data[4] << 70 | data[5];
  SEEN(is_odd);
  SEEN(small);
  SEEN(half);
  SEEN_AT(ratio, 0, __builtin_bit_cast(u32, ratio));
  SEEN_AT(wide, 0, (u64)wide);
  SEEN_AT(wide, 8, (u64)(wide >> 64));

  int sum = 0;
  for (int round = 0; round < data[1]; round++) {
    int before = sum;
    if (data[round] & 1) {
      int sum = cube(data[round]);
      SEEN(sum);
      board[round & 3] = sum;
    } else {
      sum += round;
    }
    SEEN(round);
    SEEN(before);
    SEEN(sum);
  }

  Mixed mixed = {(char)data[6], sum, data[7]};
  SEEN_FIELD(mixed, count);
  SEEN_FIELD(mixed, total);
  int cells[3];
  fill(cells, sum);
  SEEN_AT(cells, 4, cells[1]);

  using namespace tables;
  SEEN(launches);
  SEEN_AT(steps, 2, steps[1]);
  SEEN_AT(board, 8, board[2]);
  data[0] = weigh(mixed, cells[2]) + board[data[0] & 2];
}
