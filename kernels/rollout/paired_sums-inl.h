// The sums of outer products in the single layout. They take the steps in pairs, which saves a
// third of the multiply-adds.
//
// Let the regressors a and b follow one another, and lead to the state c. With P = (a + b)(a + b)'
// and N = (a − b)(a − b)', which are symmetric,
//   a a' + b b' = (P + N)/2   and   b a' + c b' = (P − N)/2 + (c − a) b',
// where the second is meant for the rows that belong to states.
#if defined(REGRETTA_ROLLOUT_PAIRED_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_PAIRED_SUMS_INL_H
#undef REGRETTA_ROLLOUT_PAIRED_SUMS_INL_H
#else
#define REGRETTA_ROLLOUT_PAIRED_SUMS_INL_H
#endif

#include "kernels/algebra/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

class PairedSums {
 public:
  PairedSums(int states, int width)
      : P_(Matrix::Zero(width, width)),
        N_(Matrix::Zero(width, width)),
        rest_(Matrix::Zero(states, width)) {}

  // Rows 1 to `steps` hold the next regressors, and the row after them a state. Each row is a whole
  // number of vectors. All of them are overwritten, and so is row 0.
  void Add(Matrix& rows, int steps) {
    const int first = 1 - unpaired_.rows;
    const int count = steps + unpaired_.rows;
    rows.Place(0, 0, unpaired_);
    unpaired_ = Matrix(rows.Block(steps, 0, count % 2, P_.cols));
    if (count > 1) AddPairs(rows.From(first, 0), count / 2);
  }

  // Σ s_t s_t'.
  [[nodiscard]] Matrix Gram() const {
    Matrix gram = 0.5 * (P_ + N_);
    if (unpaired_.rows > 0) {
      AddProduct(gram, unpaired_.T(), unpaired_, gram.From(0, 0), Shape::kSymmetric);
    }
    gram.Mirror();
    return gram;
  }

  // Σ x_{t+1} s_t', given the last state.
  [[nodiscard]] Matrix Cross(const Matrix& x) const {
    Matrix both_ways = 0.5 * (P_ - N_);
    both_ways.Mirror();
    Matrix cross = both_ways.Rows(0, rest_.rows) + rest_;
    if (unpaired_.rows > 0) AddProduct(cross, x, unpaired_, cross.From(0, 0));
    return cross;
  }

 private:
  void AddPairs(const Target rows, int pairs) {
    const int stride = static_cast<int>(rows.row_stride);
    Matrix mixed(2 * pairs, stride);  // a + b and a − b
    for (int k = 0; k < 2 * pairs; k += 2) {
      Lanes* const pair = rows.Row(k);
      Lanes* const sum = &mixed(k, 0);
      for (int j = 0; j < stride; j += kVectorWidth) {
        const Segment s{j, kVectorWidth};
        const Entries a = s.Load(pair);
        const Entries b = s.Load(pair + stride);
        s.Store(a + b, sum);
        s.Store(a - b, sum + stride);
        s.Store(s.Load(pair + 2 * stride) - a, pair);
      }
    }
    const auto every_other = [&](const Lanes* first, int cols) HWY_ATTR {
      return View<Lanes>{first, pairs, cols, 2 * rows.row_stride, 1};
    };
    const View<Lanes> sums = every_other(&mixed(0, 0), P_.cols);
    const View<Lanes> differences = every_other(&mixed(1, 0), P_.cols);
    AddProduct(P_, sums.T(), sums, P_.From(0, 0), Shape::kSymmetric);
    AddProduct(N_, differences.T(), differences, N_.From(0, 0), Shape::kSymmetric);
    AddProduct(rest_, every_other(rows.Row(0), rest_.rows).T(), every_other(rows.Row(1), P_.cols),
               rest_.From(0, 0));
  }

  Matrix P_;         // summed, on and above the diagonal
  Matrix N_;         // likewise
  Matrix rest_;      // Σ (c − a) b'
  Matrix unpaired_;  // the last regressor, as a row, if it waits for the next
};

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
