// What the tiles of a matrix product are asked for, in either layout.
#if defined(REGRETTA_ALGEBRA_OPERANDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_OPERANDS_INL_H
#undef REGRETTA_ALGEBRA_OPERANDS_INL_H
#else
#define REGRETTA_ALGEBRA_OPERANDS_INL_H
#endif

#include <cstdint>

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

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

}  // namespace product

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
