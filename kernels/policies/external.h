// A policy that lives outside the kernel, and decides for one trajectory at a time on plain
// doubles.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/algebra/view.h"
#include "kernels/noise/seed.h"

namespace regretta::kernels {

// An epoch's sums, with z = (x, u).
struct ExternalSums {
  int epoch = 0;
  std::int64_t steps = 0;
  Constant zz;  // Σ z z'
  Constant xz;  // Σ x_next z'
  Constant xx;  // Σ x_next x_next'
};

// The views must stay valid until the agent's next call.
struct ExternalDecision {
  Constant gain;
  Constant estimate;  // a column, in the model's basis
  double exploration_std = 0;
};

class ExternalAgent {
 public:
  virtual ~ExternalAgent() = default;
  virtual ExternalDecision Start() = 0;
  virtual ExternalDecision Update(const ExternalSums& sums) = 0;
};

class ExternalPolicy {
 public:
  virtual ~ExternalPolicy() = default;
  // The agent of the trajectory whose own draws are `stream`.
  [[nodiscard]] virtual std::unique_ptr<ExternalAgent> Spawn(const StreamName& stream) const = 0;
};

}  // namespace regretta::kernels
