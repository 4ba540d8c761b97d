#pragma once

#include <deque>
#include <memory>

#include "engine/plan/views.h"
#include "engine/study/stacked.h"

namespace regretta {

// Owns matrices that the kernel reads through views. Copies share them, so a view is good for as
// long as any copy lives.
class Numbers {
 public:
  // Row by row, as the kernel reads fastest.
  kernels::Constant Keep(RowMajorMatrix X) { return ViewOf(kept_->emplace_back(std::move(X))); }

 private:
  std::shared_ptr<std::deque<RowMajorMatrix>> kept_ =
      std::make_shared<std::deque<RowMajorMatrix>>();
};

// A view that Keep has given, or one whose entries lie in the same order, as Eigen sees it.
inline Eigen::Map<const RowMajorMatrix> MapOf(kernels::Constant X) {
  return {X.data, X.rows, X.cols};
}

}  // namespace regretta
