// Loops along a row of a matrix, written once for both layouts. A Segment is as much of a row as
// one operation takes: an entry of the whole pack, or a vector of a single trajectory's entries.
#pragma once

#include <algorithm>

#include "kernels/algebra/view.h"

#include "kernels/algebra/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

#ifndef REGRETTA_SINGLE_LAYOUT

using Entries = Lanes;

struct Segment {
  static constexpr int kLength = 1;

  [[nodiscard]] HWY_INLINE Entries Load(const auto* row) const { return row[first]; }
  template <class Entry>
  [[nodiscard]] HWY_INLINE Entries Load(const View<Entry>& a, int i) const {
    return a(i, first);
  }
  HWY_INLINE void Store(const Entries& x, Lanes* row) const { row[first] = x; }

  int first;
  int length;
};

#else

HWY_INLINE const double* AsDoubles(const auto* x) { return reinterpret_cast<const double*>(x); }
HWY_INLINE double* AsDoubles(Lanes* x) { return reinterpret_cast<double*>(x); }

struct Entries {
  Entries() = default;
  // NOLINTBEGIN(google-explicit-constructor): formulas mix the three
  HWY_INLINE Entries(hn::Vec<Doubles> values) : vector(values) {}
  HWY_INLINE Entries(const Lanes& x) : vector(hn::Set(Doubles(), x.part[0])) {}
  // NOLINTEND(google-explicit-constructor)

  hn::Vec<Doubles> vector;
};

// clang-format off
HWY_INLINE Entries operator+(const Entries& a, const Entries& b) { return hn::Add(a.vector, b.vector); }
HWY_INLINE Entries operator-(const Entries& a, const Entries& b) { return hn::Sub(a.vector, b.vector); }
HWY_INLINE Entries operator*(const Entries& a, const Entries& b) { return hn::Mul(a.vector, b.vector); }
HWY_INLINE Entries MulAdd(const Entries& a, const Entries& b, const Entries& c) { return hn::MulAdd(a.vector, b.vector, c.vector); }
HWY_INLINE Entries Select(const Mask& where, const Entries& yes, const Entries& no) { return where.part[0] ? yes.vector : no.vector; }
// clang-format on

// The entries of a row must be adjacent. What lies past its end is untouched, and reads as 0.
struct Segment {
  static constexpr int kLength = kVectorWidth;

  [[nodiscard]] HWY_INLINE Entries Load(const auto* row) const {
    return length == kLength ? LoadVector(AsDoubles(row) + first) : LoadMasked(row, Within());
  }
  template <class Entry>
  [[nodiscard]] HWY_INLINE Entries Load(const View<Entry>& a, int i) const {
    return Load(a.data + i * a.row_stride);
  }

  // The same without a branch, where the target has masks.
  [[nodiscard]] HWY_INLINE Entries LoadMasked(const auto* row, hn::Mask<Doubles> within) const {
    const double* from = AsDoubles(row) + first;
    if constexpr (kLength > 2) return hn::MaskedLoad(within, Doubles(), from);
    return length == kLength ? LoadVector(from)
                             : hn::IfThenElseZero(within, hn::Set(Doubles(), *from));
  }

  HWY_INLINE void Store(const Entries& x, Lanes* row) const {
    double* to = AsDoubles(row) + first;
    if (length == kLength) return hn::StoreU(x.vector, Doubles(), to);
    if constexpr (kLength > 2) return hn::BlendedStore(x.vector, Within(), Doubles(), to);
    *to = hn::GetLane(x.vector);
  }

  [[nodiscard]] HWY_INLINE hn::Mask<Doubles> Within() const {
    return hn::FirstN(Doubles(), length);
  }

  int first;
  int length;
};

#endif

// Calls visit(segment) for the columns from `first` up to `end`.
template <class Visit>
HWY_INLINE void AlongRow(int first, int end, Visit visit) {
  for (; first + Segment::kLength <= end; first += Segment::kLength) {
    visit(Segment{first, Segment::kLength});
  }
  if (Segment::kLength > 1 && first < end) visit(Segment{first, end - first});
}

// Whether a Segment can load the rows of a matrix as they lie.
template <class Entry>
bool HasReadableRows(const View<Entry>& a) {
  return !kSingleLayout || a.col_stride == 1 || a.cols == 1;
}

// Entries that someone else owns, to be written row by row.
struct Target {
  [[nodiscard]] HWY_INLINE Lanes* Row(int i) const { return data + i * row_stride; }
  [[nodiscard]] HWY_INLINE Target From(int i, int j) const { return {Row(i) + j, row_stride}; }

  Lanes* data;
  std::ptrdiff_t row_stride;
};

// The height of the next tile, if `left` rows are to be covered by as few tiles as may be, of about
// equal heights.
constexpr int NextTile(unsigned left, unsigned highest) {
  const unsigned tiles = (left + highest - 1) / highest;
  return static_cast<int>(left % highest == 0 ? highest : (left + tiles - 1) / tiles);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
