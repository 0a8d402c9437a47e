// The kinds of type and declaration that C++ has.
// AS-LLC: all but _vtable$

namespace shapes {
enum class Shade : u8 { Light = 1, Dark = 200 };
enum Turn { Left = -1, Right = 1 };

struct Base {
  int id;
  __device__ virtual int area() const { return id; }
};

template <class Cell, int Rows, class... Tags> class Grid : public virtual Base {
  Cell cells[Rows][2];

 public:
  static const int rows = Rows;
  unsigned low : 3;
  int high : 7;
  __device__ Cell at(int row) const { return cells[row][0] + low; }
};

inline namespace v2 {
union Bits {
  float real;
  u8 bytes[4];
};
}  // namespace v2

__device__ Turn turn = Left;
}  // namespace shapes

using shapes::turn;
using Reader = int (*)(const char *, ...);
typedef float Quad __attribute__((ext_vector_type(4)));

KERNEL describe(volatile int *__restrict__ out, shapes::Shade shade, Reader reader, const Quad &quad) {
  struct Local {
    decltype(nullptr) nothing;
    int shapes::Base::*field;
    Local *next;
  } local = {nullptr, &shapes::Base::id, nullptr};
  shapes::Grid<float, 3, char, long> grid;
  shapes::Bits bits = {quad.y};
  grid.low = out[1];
  grid.id = out[2];
  out[0] = grid.at(out[3]) + grid.*local.field + bits.bytes[1] + (int)shade + turn + (reader != nullptr);
}
