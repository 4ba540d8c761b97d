#include "engine/plan/prediction.h"

#include <limits>
#include <map>

#include "engine/model/slopes.h"

namespace regretta {
namespace {

bool HasFormula(const Plan& plan, const Cell& cell) {
  const Settings& settings = plan.CourseOf(cell).settings;
  return plan.study.sampling.horizons.size() > 1 && plan.study.noise.law != Law::kRecorded &&
         plan.nominal.structure.regime == Regime::kLogarithmic &&
         (settings.Is("fce") || settings.Is("pooled_fce")) && !settings.explores() &&
         settings.schedule.growth > 1 &&
         (plan.study.truth.decay >= 0.25 ||
          HiddenNorm(plan.nominal.structure, plan.TruthOf(cell).theta) == 0);
}

// The slopes at the plant that the truth tends to.
Slopes LimitSlopes(const Plan& plan, const TruePlant* fixed) {
  Family family = plan.study.system.family;
  if (fixed != nullptr) family.nominal = fixed->plant;
  return PredictSlopes(family, fixed != nullptr ? fixed->lqr : plan.nominal.lqr,
                       plan.nominal.structure.visible, plan.study.noise.W);
}

}  // namespace

std::vector<double> PredictedSlopes(const Plan& plan) {
  const double decay = plan.study.truth.decay;
  std::map<const TruePlant*, Slopes> known;
  std::vector<double> predicted;
  for (std::size_t c = 0; c < plan.cells.size(); c += plan.study.sampling.horizons.size()) {
    const Cell& cell = plan.cells[c];
    if (!HasFormula(plan, cell)) {
      predicted.push_back(std::numeric_limits<double>::quiet_NaN());
      continue;
    }
    const TruePlant* fixed = decay == 0 ? &plan.TruthOf(cell) : nullptr;
    if (!known.contains(fixed)) known[fixed] = LimitSlopes(plan, fixed);
    const Settings& settings = plan.CourseOf(cell).settings;
    const double growth = settings.schedule.growth.value_or(0);
    double slope = settings.Is("fce") ? known[fixed].Fce(growth) : known[fixed].PooledFce(growth);
    // A policy that is told the truth's radius r pays for log(T r²) only.
    if (settings.fixed_radius != plan.CourseOf(plan.cells[c + 1]).settings.fixed_radius) {
      slope *= std::max(0.0, 1 - 2 * decay);
    }
    predicted.push_back(slope);
  }
  return predicted;
}

}  // namespace regretta
