#include "engine/model/pair_sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/model/directions.h"

namespace regretta {
namespace {

using Eigen::Index;

// How much one unit of each parameter can move the closed loop, free of the units of the states.
Vector ParameterEffects(const Family& family, const NormalizedLoop& loop) {
  const auto effect = [&](const Plant& change) {
    return change.A.blueNorm() + loop.amplification() * change.B.blueNorm();
  };
  Vector effects(family.dimension());
  const std::optional<KroneckerForm> form = KroneckerFormOf(family);
  if (!form) {
    for (int i = 0; i < family.dimension(); ++i) effects[i] = effect(loop.Of(family.parameters[i]));
    return effects;
  }
  const Index columns = form->parameters.cols();
  const std::vector<Plant> rows =
      Subspace(Matrix::Identity(columns, columns), form).FactorChanges(family);
  for (Index j = 0; j < columns; ++j) {
    const double of_column = effect(loop.OfRows(rows[j]));
    for (Index a = 0; a < family.states(); ++a) {
      effects[form->parameters(a, j)] = loop.states().to.col(a).blueNorm() * of_column;
    }
  }
  return effects;
}

// Adds ±v as unit vectors, unless v is nearly zero or parallel to one that is there.
void AddOpposites(const Vector& v, std::vector<Vector>& directions) {
  constexpr double kNearlyZero = 1e-6;
  if (v.norm() < kNearlyZero) return;
  const Vector unit = v.normalized();
  const auto is_same = [&](const Vector& other) { return (other - unit).norm() < kNearlyZero; };
  if (std::ranges::any_of(directions, is_same)) return;
  directions.push_back(unit);
  directions.emplace_back(-unit);
}

// Fills `directions` up to `count`, within `space` if there is one: half of them along
// the axes of largest effect, and the rest scattered.
void FillDirections(const Vector& effects, const Subspace* space, int count,
                    std::vector<Vector>& directions) {
  const auto dimension = static_cast<int>(effects.size());
  const auto add = [&](const Vector& v, Index limit) {
    if (std::ssize(directions) >= limit) return;
    AddOpposites(space == nullptr ? v : space->Project(v), directions);
  };
  std::vector<int> axes(dimension);
  std::iota(axes.begin(), axes.end(), 0);
  // Single precision, so that round-off does not reorder axes of equal effect.
  const double largest = effects.maxCoeff();
  std::ranges::stable_sort(axes, {},
                           [&](int i) { return -static_cast<float>(effects[i] / largest); });
  const Index axis_limit = (std::ssize(directions) + count) / 2;
  for (int k = 0; k < dimension && std::ssize(directions) < axis_limit; ++k) {
    add(Vector::Unit(dimension, axes[k]), axis_limit);
  }
  const std::vector<Vector> scattered =
      dimension == 2 ? SpreadDirections(2, count) : ScatteredDirections(dimension, count);
  for (const Vector& v : scattered) add(v, count);
}

}  // namespace

PairSample::PairSample(const Family& family, const Lqr& lqr, const Subspace* visible)
    : loop_(family, lqr) {
  const Vector effects = ParameterEffects(family, loop_);
  if (effects.isZero(0)) return;
  // A power of two, so that round-off never reaches the digits of a radius.
  scale_ = std::exp2(-std::round(std::log2(effects.maxCoeff())));
  // A pair costs nx³ and the test of an estimate nx²·(dim M)², so large families get fewer.
  const Index n = family.states();
  int estimate_count = IsLarge() ? 14 : 30;
  if (visible != nullptr && n * visible->factor().cols() > 32768) estimate_count = 4;
  const int truth_count = n > 32 ? 32 : 96;

  FillDirections(effects, visible, estimate_count, directions_);
  const auto moved_estimates = std::ssize(directions_);
  // The truths start from the estimates, as a truth opposite its estimate is often the worst.
  FillDirections(effects, nullptr, truth_count, directions_);
  for (const Vector& v : directions_) truths_.push_back(loop_.Of(family.Change(v)));
  estimates_.push_back(family.Change(Vector::Zero(family.dimension())));
  estimates_.insert(estimates_.end(), truths_.begin(), truths_.begin() + moved_estimates);
}

std::vector<std::optional<Matrix>> PairSample::Gains(const std::vector<int>& estimates,
                                                     double radius) const {
  std::vector<Plant> plants;
  plants.reserve(estimates.size());
  for (const int estimate : estimates) {
    plants.push_back({loop_.plant().A + radius * estimates_[estimate].A,
                      loop_.plant().B + radius * estimates_[estimate].B});
  }
  return OptimalGains(plants, loop_.Q(), loop_.R());
}

}  // namespace regretta
