#include "kernels/algebra/matrix-inl.h"

#include "kernels/algebra/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace entrywise {

// Whether the entries follow one another in memory, so that one loop can take them all.
template <class Entry>
bool IsContiguous(const View<Entry>& a) {
  return (a.col_stride == 1 || a.cols == 1) && (a.row_stride == a.cols || a.rows == 1);
}

// Calls visit(x, y) with views of A and B whose rows a Segment can load: one long row, if it can
// be.
template <class EntryA, class EntryB, class Visit>
HWY_INLINE void WithRows(const View<EntryA>& a, const View<EntryB>& b, Visit visit) {
  assert(a.rows == b.rows && a.cols == b.cols);
  const int size = a.rows * a.cols;
  if (IsContiguous(a) && IsContiguous(b)) return visit(a.Reshaped(1, size), b.Reshaped(1, size));
  if constexpr (kSingleLayout) {
    if (!HasReadableRows(a) || !HasReadableRows(b)) {
      return visit(Matrix(a).Reshaped(1, size), Matrix(b).Reshaped(1, size));
    }
  }
  visit(a, b);
}

// A sum of many products. It keeps several partial sums, so that none waits for the one before.
// Their number and order are the same on every target.
class ProductSum {
 public:
  HWY_INLINE ProductSum() {
    Unrolled<kSegments>([&](int k) REGRETTA_INLINE_LAMBDA { sums_[k] = Lanes(0); });
  }

  // Adds a_ij · b_ij for every j.
  HWY_INLINE void AddRow(const auto& a, const auto& b, int i) {
    int j = 0;
    for (; j + kPartialSums <= a.cols; j += kPartialSums) {
      for (int k = 0; k < kSegments; ++k) Add(a, b, i, {j + k * kLength, kLength}, sums_[k]);
    }
    for (int k = 0; k < kSegments; ++k, j += kLength) {
      if (j < a.cols) Add(a, b, i, {j, std::min(a.cols - j, kLength)}, sums_[k]);
    }
  }

  HWY_INLINE Lanes Total() {
    for (int half = kSegments / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) sums_[k] = sums_[k] + sums_[k + half];
    }
    Lanes sums[kLength];
    Segment{0, kLength}.Store(sums_[0], sums);
    for (int half = kLength / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) sums[k] = sums[k] + sums[k + half];
    }
    return sums[0];
  }

 private:
  static constexpr int kPartialSums = kSingleLayout ? 32 : 2;
  static constexpr int kLength = Segment::kLength;
  static constexpr int kSegments = kPartialSums / kLength;

  HWY_INLINE static void Add(const auto& a, const auto& b, int i, Segment s, Entries& sum) {
    sum = MulAdd(s.Load(a, i), s.Load(b, i), sum);
  }

  Entries sums_[kSegments];
};

}  // namespace entrywise

template <class Entry>
HWY_NOINLINE void Copy(const View<Entry>& source, const Target target) {
  const View<Entry> a = entrywise::IsContiguous(source) && target.row_stride == source.cols
                            ? source.Reshaped(1, source.rows * source.cols)
                            : source;
#ifdef REGRETTA_SINGLE_LAYOUT
  if (!HasReadableRows(a)) {
    return CopyByColumns({AsDoubles(a.data), a.rows, a.cols, a.row_stride, a.col_stride}, target);
  }
#endif
  for (int i = 0; i < a.rows; ++i) {
    AlongRow(0, a.cols,
             [&](Segment s) REGRETTA_INLINE_LAMBDA { s.Store(s.Load(a, i), target.Row(i)); });
  }
}

void Matrix::Mirror() {
  const Target a = From(0, 0);
  const int n = rows;
#ifdef REGRETTA_SINGLE_LAYOUT
  if (MirrorBySquares(a, n)) return;
#endif
  for (int i = 1; i < n; ++i) {
    for (int j = 0; j < i; ++j) a.Row(i)[j] = a.Row(j)[i];
  }
}

template <class EntryA, class EntryB, class Formula>
HWY_NOINLINE Matrix Entrywise(const View<EntryA>& a, const View<EntryB>& b, const Formula formula) {
  Matrix result(a.rows, a.cols);
  entrywise::WithRows(a, b, [&](const auto x, const auto y) REGRETTA_INLINE_LAMBDA {
    Lanes* row = result.begin();
    for (int i = 0; i < x.rows; ++i, row += x.cols) {
      AlongRow(0, x.cols, [&](Segment s) REGRETTA_INLINE_LAMBDA {
        s.Store(formula(s.Load(x, i), s.Load(y, i)), row);
      });
    }
  });
  return result;
}

template <class EntryA, class EntryB>
HWY_NOINLINE Lanes Dot(const View<EntryA>& a, const View<EntryB>& b) {
  entrywise::ProductSum sum;
  entrywise::WithRows(a, b, [&](const auto x, const auto y) REGRETTA_INLINE_LAMBDA {
    for (int i = 0; i < x.rows; ++i) sum.AddRow(x, y, i);
  });
  return sum.Total();
}

// The entries are a trajectory's own, or constants.
#define REGRETTA_FOR_PAIR(A, B)                                                    \
  template Matrix Entrywise(const View<A>&, const View<B>&, formulas::Sum);        \
  template Matrix Entrywise(const View<A>&, const View<B>&, formulas::Difference); \
  template Matrix Entrywise(const View<A>&, const View<B>&, formulas::Choice);     \
  template Lanes Dot(const View<A>&, const View<B>&);
REGRETTA_FOR_PAIR(Lanes, Lanes)
REGRETTA_FOR_PAIR(double, Lanes)
REGRETTA_FOR_PAIR(Lanes, double)
REGRETTA_FOR_PAIR(double, double)
#undef REGRETTA_FOR_PAIR
template Matrix Entrywise(const View<Lanes>&, const View<Lanes>&, formulas::Multiple);
template Matrix Entrywise(const Constant&, const Constant&, formulas::Multiple);
template void Copy(const View<Lanes>&, Target);
template void Copy(const Constant&, Target);

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
