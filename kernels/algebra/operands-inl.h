// What the tiles of a matrix product are asked for, in either layout.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace product {

enum class Formula : std::uint8_t {
  kProduct,     // C = AB
  kSum,         // C = S + AB
  kDifference,  // C = S − AB
  // The rows of C follow those of B, and are solved for: T C = S − A₁B, where A = [A₁ T]. T is
  // lower triangular, and its diagonal is held as reciprocals.
  kSubstitution,
};

template <class EntryA, class EntryB>
struct Operands {
  View<EntryA> a;
  View<EntryB> b;
  Target c;
  Formula formula = Formula::kProduct;
  View<EntryA> start = {};  // S, which may be C itself
  bool upper = false;       // the entries below the diagonal may be left out

  // How many columns of A are multiplied with B, in the tile that starts at that row.
  [[nodiscard]] int Inner(int row) const {
    return formula == Formula::kSubstitution ? a.cols - a.rows + row : a.cols;
  }

  // S − AB is formed as −(−S + AB), by an exclusive or with this. One inner loop then serves all.
  [[nodiscard]] HWY_INLINE hn::Vec<Doubles> Sign() const {
    return hn::Set(Doubles(), formula >= Formula::kDifference ? -0.0 : 0.0);
  }
};

void Tiled(const Operands<Lanes, Lanes>& operands);
void Tiled(const Operands<double, Lanes>& operands);

#ifdef REGRETTA_SINGLE_LAYOUT

// A Lanes is one double here, so one copy of the code serves constants too.
template <class Entry>
HWY_INLINE View<Lanes> AsLanes(const View<Entry>& a) {
  return {reinterpret_cast<const Lanes*>(a.data), a.rows, a.cols, a.row_stride, a.col_stride};
}

Matrix Multiply(View<Lanes> a, View<Lanes> b, bool symmetric);

template <bool Symmetric, class EntryA, class EntryB>
HWY_INLINE Matrix Multiply(const View<EntryA>& a, const View<EntryB>& b) {
  return Multiply(AsLanes(a), AsLanes(b), Symmetric);
}

#else

// Each inner size up to this has code of its own.
inline constexpr int kShortInner = kScalarTarget ? 0 : 6;

template <class EntryA, class EntryB>
struct Products {
  using Function = Matrix (*)(const View<EntryA>&, const View<EntryB>&);
  using Table = std::array<std::array<Function, kShortInner + 1>, 2>;

  static const Table kByInner;  // for a general product, and for a symmetric one
};

extern template struct Products<Lanes, Lanes>;
extern template struct Products<double, Lanes>;
extern template struct Products<Lanes, double>;

template <bool Symmetric, class EntryA, class EntryB>
HWY_INLINE Matrix Multiply(const View<EntryA>& a, const View<EntryB>& b) {
  return Products<EntryA, EntryB>::kByInner[Symmetric][std::min(a.cols - 1, kShortInner)](a, b);
}

#endif

}  // namespace product

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
