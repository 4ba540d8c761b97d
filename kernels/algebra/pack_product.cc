// The tiles of a matrix product in the pack layout.
#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace product {

inline constexpr int kSide = kScalarTarget ? 2 : kRegisters == 32 ? 4 : 3;

// A place in a matrix, from some part of the pack on. Its strides are in bytes, which keeps the
// compiler from scaling them anew for each entry of a tile.
template <class Entry>
class Cursor {
 public:
  HWY_INLINE Cursor(const View<Entry>& a, int row, int col, int part)
      : at_(reinterpret_cast<const char*>(&a(row, col)) + part * kPartSize),
        down_(a.row_stride * sizeof(Entry)),
        right_(a.col_stride * sizeof(Entry)) {}

  [[nodiscard]] HWY_INLINE Register Load(int i, int j, int part) const {
    const auto* entry =
        reinterpret_cast<const double*>(at_ + i * down_ + j * right_ + part * kPartSize);
    return kPartSize > 0 ? reg::Load(entry) : reg::Set(*entry);
  }
  HWY_INLINE void MoveDown() { at_ += down_; }
  HWY_INLINE void MoveRight() { at_ += right_; }

 private:
  static constexpr std::ptrdiff_t kPartSize = std::is_same_v<Entry, Lanes> ? sizeof(Register) : 0;

  const char* at_;
  std::ptrdiff_t down_;
  std::ptrdiff_t right_;
};

// How many parts of the pack a tile of that size has registers for.
constexpr int PartsAtOnce(int rows, int cols) {
  return (2 * rows + 1) * cols + 2 <= kRegisters ? 2 : 1;
}

// The entries from (row, col) on, in the parts from `first` on. A triangle lies on the diagonal of
// a symmetric product. A new symmetric product is stored on both sides of the diagonal.
template <int Rows, int Cols, bool Triangle, class EntryA, class EntryB>
HWY_NOINLINE void Tile(const Operands<EntryA, EntryB>& operands, int row, int col, int first) {
  constexpr int kAtOnce = PartsAtOnce(Rows, Cols);
  constexpr bool kMaySubstitute = !Triangle && std::is_same_v<EntryA, Lanes>;
  const Formula formula = std::is_same_v<EntryB, Lanes> ? operands.formula : Formula::kProduct;
  const auto each = [](auto visit) REGRETTA_INLINE_LAMBDA {
    Unrolled<kAtOnce * Rows * Cols>([&](int e) REGRETTA_INLINE_LAMBDA {
      const int i = e / Cols % Rows;
      const int j = e % Cols;
      if (!Triangle || i <= j) visit(i, j, e / (Rows * Cols));
    });
  };

  Register sum[Rows][Cols][kAtOnce];
  if (formula == Formula::kProduct) {
    each([&](int i, int j, int p) REGRETTA_INLINE_LAMBDA { sum[i][j][p] = reg::Set(0); });
  } else {
    const Register sign = operands.Sign();
    const Cursor start(operands.start, row, col, first);
    each([&](int i, int j, int p)
             REGRETTA_INLINE_LAMBDA { sum[i][j][p] = hn::Xor(sign, start.Load(i, j, p)); });
  }
  Cursor a(operands.a, row, 0, first);
  Cursor b(operands.b, 0, col, first);
  for (int k = operands.Inner(row); k > 0; --k, a.MoveRight(), b.MoveDown()) {
    Register left;
    Register right[Cols];
    each([&](int i, int j, int p) REGRETTA_INLINE_LAMBDA {
      if (j == (Triangle ? i : 0)) left = InRegister(a.Load(i, 0, p));
      if (i == 0) right[j] = InRegister(b.Load(0, j, p));
      sum[i][j][p] = hn::MulAdd(left, right[j], sum[i][j][p]);
    });
  }
  if (formula == Formula::kDifference) {
    each([&](int i, int j, int p) REGRETTA_INLINE_LAMBDA { sum[i][j][p] = hn::Neg(sum[i][j][p]); });
  } else if (kMaySubstitute && formula == Formula::kSubstitution) {
    Unrolled<Rows>([&](int k) REGRETTA_INLINE_LAMBDA {
      each([&](int i, int j, int p) REGRETTA_INLINE_LAMBDA {
        if (i == k) sum[i][j][p] = sum[i][j][p] * hn::Neg(a.Load(i, 0, p));
        if (i > k) sum[i][j][p] = hn::MulAdd(a.Load(i, 0, p), sum[k][j][p], sum[i][j][p]);
      });
      a.MoveRight();
    });
  }
  const std::ptrdiff_t stride = operands.c.row_stride * kParts;
  const auto corner = [&](int i, int j)
                          REGRETTA_INLINE_LAMBDA { return &operands.c.Row(i)[j].part[first]; };
  Register* const c = corner(row, col);
  Register* const across =
      operands.upper && formula == Formula::kProduct ? corner(col, row) : nullptr;
  each([&](int i, int j, int p)
           REGRETTA_INLINE_LAMBDA { (c + i * stride)[j * kParts + p] = sum[i][j][p]; });
  if (across == nullptr) return;
  each([&](int i, int j, int p)
           REGRETTA_INLINE_LAMBDA { (across + j * stride)[i * kParts + p] = sum[i][j][p]; });
}

template <class EntryA, class EntryB>
HWY_INLINE void ByTiles(const Operands<EntryA, EntryB>& operands) {
  // By height, and then by width. A width of 0 stands for the triangle.
  static constexpr auto kTiles = []<int... K>(std::integer_sequence<int, K...>) {
    constexpr int kWidths = kSide + 1;
    return std::array{Tile < K / kWidths + 1, K % kWidths == 0 ? K / kWidths + 1 : K % kWidths,
                      K % kWidths == 0, EntryA, EntryB > ...};
  }
  (std::make_integer_sequence<int, kSide*(kSide + 1)>());
  for (int i = 0, height = 0; i < operands.a.rows; i += height) {
    height = NextTile(operands.a.rows - i, kSide);
    for (int j = operands.upper ? i : 0, width = 0; j < operands.b.cols; j += width) {
      const bool triangle = operands.upper && j == i;
      width = triangle ? height : NextTile(operands.b.cols - j, kSide);
      const auto tile = kTiles[(height - 1) * (kSide + 1) + (triangle ? 0 : width)];
      for (int part = 0; part < kParts; part += PartsAtOnce(height, width))
        tile(operands, i, j, part);
    }
  }
}

// A short row of A stays in registers while the columns of B go by.
template <int Inner, bool Symmetric, class EntryA, class EntryB>
HWY_NOINLINE Matrix Short(const View<EntryA>& left, const View<EntryB>& right) {
  constexpr int kAtOnce = std::min(kParts, Inner <= 3 ? 4 : 2);
  const View<EntryA> a = left;
  const View<EntryB> b = right;
  Matrix c(a.rows, b.cols);
  Lanes* const entries = c.begin();
  for (int i = 0; i < a.rows; ++i) {
    for (int first = 0; first < kParts; first += kAtOnce) {
      Register row[Inner][kAtOnce];
      for (int e = 0; e < Inner * kAtOnce; ++e) {
        row[e / kAtOnce][e % kAtOnce] = InRegister(Part(a(i, e / kAtOnce), first + e % kAtOnce));
      }
      for (int j = Symmetric ? i : 0; j < b.cols; ++j) {
        for (int p = 0; p < kAtOnce; ++p) {
          Register sum = hn::Mul(row[0][p], Part(b(0, j), first + p));
          for (int k = 1; k < Inner; ++k) {
            sum = hn::MulAdd(row[k][p], Part(b(k, j), first + p), sum);
          }
          entries[i * b.cols + j].part[first + p] = sum;
          if (Symmetric) entries[j * b.cols + i].part[first + p] = sum;
        }
      }
    }
  }
  return c;
}

template <bool Symmetric, class EntryA, class EntryB>
HWY_NOINLINE Matrix Long(const View<EntryA>& a, const View<EntryB>& b) {
  Matrix c(a.rows, b.cols);
  ByTiles<EntryA, EntryB>({.a = a, .b = b, .c = c.From(0, 0), .upper = Symmetric});
  return c;
}

template <bool Symmetric, class EntryA, class EntryB, int... K>
constexpr auto ByInner(std::integer_sequence<int, K...> /*sizes*/) {
  return std::array{Short<K + 1, Symmetric, EntryA, EntryB>..., Long<Symmetric, EntryA, EntryB>};
}

template <class EntryA, class EntryB>
constinit const typename Products<EntryA, EntryB>::Table Products<EntryA, EntryB>::kByInner{
    ByInner<false, EntryA, EntryB>(std::make_integer_sequence<int, kShortInner>()),
    ByInner<true, EntryA, EntryB>(std::make_integer_sequence<int, kShortInner>())};

template struct Products<Lanes, Lanes>;
template struct Products<double, Lanes>;
template struct Products<Lanes, double>;

void Tiled(const Operands<Lanes, Lanes>& operands) { ByTiles(operands); }
void Tiled(const Operands<double, Lanes>& operands) { ByTiles(operands); }

}  // namespace product

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
