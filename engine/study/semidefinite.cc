#include "engine/study/semidefinite.h"

#include "engine/model/assumptions.h"
#include "engine/model/decompositions.h"

namespace regretta::study {

bool MakeSemidefinite(Matrix& X) {
  if (IsPositiveSemidefinite(X)) return true;
  const Vector size = X.diagonal().cwiseSqrt();
  const Matrix sizes = size * size.transpose();
  // This also fails for a NaN, and so for a negative entry on the diagonal.
  if (!(X.array().abs() <= (1 + kSingleRoundOff) * sizes.array()).all()) return false;
  const Matrix scaled = (sizes.array() > 0).select(X.array() / sizes.array(), 0);
  if (!scaled.allFinite()) return false;
  const auto [values, vectors] = DecomposeSymmetric(scaled);
  if (values[0] < -kSingleRoundOff) return false;
  const Matrix root = vectors * values.cwiseMax(0).cwiseSqrt().asDiagonal();
  X = Gram(root.transpose()).cwiseProduct(sizes);
  return true;
}

}  // namespace regretta::study
