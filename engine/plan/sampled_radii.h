#pragma once

#include <memory>

#include "engine/plan/for_each.h"
#include "engine/plan/nominal.h"
#include "kernels/policies/kind.h"

namespace regretta {

// The sampled radii of a family. They are costly, so each is found when it is first asked for, and
// once. Any thread may ask. They have four digits, so that they can be typed back.
class SampledRadii {
 public:
  SampledRadii(const Family& family, const Nominal& nominal, const PlanObserver& observer);
  ~SampledRadii();

  double Stable(kernels::LearnerKind::Estimates estimates);
  double MatrixBall(double radius);

 private:
  struct Cache;

  const Family& family_;
  const Nominal& nominal_;
  const PlanObserver& observer_;
  std::unique_ptr<Cache> cache_;
};

// Rounded to four digits, so that a default is the same on every machine.
[[nodiscard]] double FourDigits(double x);

}  // namespace regretta
