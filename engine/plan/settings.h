// A policy with every default chosen. docs/study-file.md lists the rules.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "engine/plan/epochs.h"
#include "engine/plan/nominal.h"
#include "engine/study/study.h"

namespace regretta {

struct Settings {
  const kernels::LearnerKind* kind = nullptr;
  std::shared_ptr<const kernels::ExternalPolicy> external;
  Matrix gain;  // of the first epoch
  Schedule schedule;
  kernels::Tuning tuning;
  kernels::Epoch warmup;
  Matrix warmup_gain;
  std::optional<double> fixed_radius;   // of Remark 3
  std::optional<double> stable_radius;  // if rho_max was taken from it

  [[nodiscard]] bool learns() const { return kind != nullptr || external != nullptr; }
  [[nodiscard]] bool explores() const { return schedule.exploration_std > 0; }
  [[nodiscard]] bool Is(std::string_view name) const {
    return kind != nullptr && kind->name == name;
  }
  [[nodiscard]] bool Takes(std::string_view key) const;
};

// The sampled radii of a family. They are costly, so each is found when first asked for, and once.
class SampledRadii {
 public:
  SampledRadii(const Family& family, const Nominal& nominal) : family_(family), nominal_(nominal) {}

  double Stable(kernels::LearnerKind::Estimates estimates);
  double MatrixBall(double radius);

 private:
  const Family& family_;
  const Nominal& nominal_;
  std::map<kernels::LearnerKind::Estimates, double> stable_;
  std::map<double, double> matrix_ball_;
};

// The settings of a policy for one truth radius and horizon. They depend on no other cell.
[[nodiscard]] Settings ResolveSettings(const Study& study, const Nominal& nominal,
                                       const Policy& policy, double radius, std::int64_t horizon,
                                       SampledRadii& sampled);

}  // namespace regretta
