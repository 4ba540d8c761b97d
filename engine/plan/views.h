// Between Eigen's matrices and the kernel's views.
#pragma once

#include <list>
#include <memory>

#include "engine/model/decompositions.h"
#include "engine/study/stacked.h"

namespace regretta {

// Owns matrices that the kernel reads through views. Copies share them, so a view is good for as
// long as any copy lives.
class Numbers {
 public:
  // Row by row, as the kernel reads fastest.
  kernels::Constant Keep(const Matrix& X);

 private:
  std::shared_ptr<std::list<Matrix>> transposes_ = std::make_shared<std::list<Matrix>>();
};

// A view that Keep has given, or one whose entries lie in the same order, as Eigen sees it.
inline Eigen::Map<const RowMajorMatrix> MapOf(kernels::Constant X) {
  return {X.data, X.rows, X.cols};
}

// The entries in the order of the kernel's Vec().
[[nodiscard]] Vector RowByRow(const Matrix& X);

}  // namespace regretta
