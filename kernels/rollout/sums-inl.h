// The sums of outer products over a chunk of stored steps, in tiles that fill the registers.
//
// Row t of the chunk is the regressor s_t = (x_t, η_t), and x_{t+1} follows it in memory. So Σ s s'
// and Σ x_{t+1} s' are together one tall matrix, Σ (s_t, x_{t+1}) s_t', of which the part on and
// below the diagonal is needed. Each entry adds its terms in the order of time, whatever its tile.
#if defined(REGRETTA_ROLLOUT_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_SUMS_INL_H
#undef REGRETTA_ROLLOUT_SUMS_INL_H
#else
#define REGRETTA_ROLLOUT_SUMS_INL_H
#endif

#include <array>
#include <utility>

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

// One part of the pack's lanes, over `steps` rows that lie `stride` apart.
struct StoredSteps {
  const Register* rows;
  int steps;
  int stride;
  int part;
};

namespace sums {

inline constexpr int kMostRows = kScalarTarget ? 3 : kRegisters == 32 ? 6 : 4;
inline constexpr int kMostCols = kScalarTarget ? 2 : kRegisters == 32 ? 4 : 3;

// A tile at the top of its columns starts on the diagonal.
template <int Rows, int Cols, bool Top>
HWY_NOINLINE void Tile(const StoredSteps& stored, int row, int col, Matrix& sums) {
  const std::ptrdiff_t width = sums.cols;
  const int part = stored.part;
  Lanes* HWY_RESTRICT corner = &sums(row, col);
  const auto each = [](auto visit) REGRETTA_INLINE_LAMBDA {
    Unrolled<Rows * Cols>([&](int e) REGRETTA_INLINE_LAMBDA {
      if (!Top || e % Cols <= e / Cols) visit(e / Cols, e % Cols);
    });
  };
  Register sum[Rows][Cols];
  each([&](int i, int j) REGRETTA_INLINE_LAMBDA { sum[i][j] = corner[i * width + j].part[part]; });
  const Register* of_rows = stored.rows + row;
  const Register* of_cols = stored.rows + col;
  int steps = stored.steps;
  do {
    Register left;
    Register right[Cols];
    each([&](int i, int j) REGRETTA_INLINE_LAMBDA {
      if (j == 0) left = InRegister(of_rows[i]);
      if (i == (Top ? j : 0)) right[j] = Top ? left : InRegister(of_cols[j]);
      sum[i][j] = hn::MulAdd(left, right[j], sum[i][j]);
    });
    of_rows += stored.stride;
    of_cols += stored.stride;
  } while (--steps > 0);
  each([&](int i, int j) REGRETTA_INLINE_LAMBDA { corner[i * width + j].part[part] = sum[i][j]; });
}

}  // namespace sums

// Adds the chunk's steps to `sums`, which has a row for each regressor and then one for each state.
inline void AddSums(const StoredSteps& stored, Matrix& sums) {
  using sums::kMostCols, sums::kMostRows;
  static constexpr auto kTiles = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{sums::Tile<K / 2 % kMostRows + 1, K / 2 / kMostRows + 1, K % 2 == 1>...};
  }
  (std::make_integer_sequence<int, 2 * kMostRows * kMostCols>());
  for (int col = 0, width = 0; col < sums.cols; col += width) {
    width = NextTile(sums.cols - col, kMostCols);
    for (int row = col, height = 0; row < sums.rows; row += height) {
      height = NextTile(sums.rows - row, kMostRows);
      kTiles[2 * ((width - 1) * kMostRows + height - 1) + (row == col)](stored, row, col, sums);
    }
  }
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
