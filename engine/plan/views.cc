#include "engine/plan/views.h"

namespace regretta {

kernels::Constant Numbers::Keep(const Matrix& X) {
  return ViewOf(transposes_->emplace_back(X.transpose())).T();
}

Vector RowByRow(const Matrix& X) { return Vec(X.transpose()); }

}  // namespace regretta
