#include "engine/model/stable_radius.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "engine/model/decompositions.h"
#include "engine/model/directions.h"
#include "engine/model/normalized_loop.h"

namespace regretta {
namespace {

constexpr double kInfiniteRadius = std::numeric_limits<double>::infinity();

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
  const Eigen::Index columns = form->parameters.cols();
  const std::vector<Plant> rows =
      Subspace(Matrix::Identity(columns, columns), form).FactorChanges(family);
  for (Eigen::Index j = 0; j < columns; ++j) {
    const double of_column = effect(loop.OfRows(rows[j]));
    for (Eigen::Index a = 0; a < family.states(); ++a) {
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
  const auto add = [&](const Vector& v, Eigen::Index limit) {
    if (std::ssize(directions) >= limit) return;
    AddOpposites(space == nullptr ? v : space->Project(v), directions);
  };
  std::vector<int> axes(dimension);
  std::iota(axes.begin(), axes.end(), 0);
  // Single precision, so that round-off does not reorder axes of equal effect.
  const double largest = effects.maxCoeff();
  std::ranges::stable_sort(axes, {},
                           [&](int i) { return -static_cast<float>(effects[i] / largest); });
  const Eigen::Index axis_limit = (std::ssize(directions) + count) / 2;
  for (int k = 0; k < dimension && std::ssize(directions) < axis_limit; ++k) {
    add(Vector::Unit(dimension, axes[k]), axis_limit);
  }
  const std::vector<Vector> scattered =
      dimension == 2 ? SpreadDirections(2, count) : ScatteredDirections(dimension, count);
  for (const Vector& v : scattered) add(v, count);
}

// The fixed sample of true plants and estimates. Plants and gains are in the coordinates of `loop`,
// in which their doublings are accurate.
struct PairSample {
  // Estimates lie in `visible`, or anywhere if it is null.
  PairSample(const Family& family, const Lqr& lqr, const Subspace* visible)
      : loop(family, lqr), large(family.states() > 16) {
    const Vector effects = ParameterEffects(family, loop);
    if (effects.isZero(0)) return;
    // A power of two, so that round-off never reaches the digits of a radius.
    scale = std::exp2(-std::round(std::log2(effects.maxCoeff())));
    // A pair costs nx³ and the test of an estimate nx²·(dim M)², so large families get fewer.
    const Eigen::Index n = family.states();
    int estimate_count = large ? 14 : 30;
    if (visible != nullptr && n * visible->factor().cols() > 32768) estimate_count = 4;
    const int truth_count = n > 32 ? 32 : 96;

    FillDirections(effects, visible, estimate_count, directions);
    const auto moved_estimates = std::ssize(directions);
    // The truths start from the estimates, as a truth opposite its estimate is often the worst.
    FillDirections(effects, nullptr, truth_count, directions);
    for (const Vector& v : directions) truths.push_back(loop.Of(family.Change(v)));
    estimates.push_back(family.Change(Vector::Zero(family.dimension())));
    estimates.insert(estimates.end(), truths.begin(), truths.begin() + moved_estimates);
  }

  NormalizedLoop loop;
  bool large;  // a Riccati equation is so costly that fewer are solved, each on a thread of its own
  double scale = 1;  // the radius at which the strongest parameter changes the plant by about 1
  std::vector<Vector> directions;        // of the truths' θ
  std::vector<Plant> truths, estimates;  // their changes at unit radius
};

// Whether σ_min(L_K) ≥ σ0/2. With L_K0 T orthonormal, σ0 = 1/‖T‖, and the test is that
// (L_K T)'(L_K T) − (σ0/2)² T'T is definite: a well-scaled matrix even where L is not. In Kronecker
// form, one row of the plant has the singular values of all.
class InjectivityTest {
 public:
  InjectivityTest(const Family& family, const Lqr& lqr, const Subspace& visible)
      : nominal_gain_(lqr.K), changes_(visible.FactorChanges(family)) {
    const Matrix inputs = VecColumns(changes_, [](const Plant& change) { return change.B; });
    if (inputs.isZero(0)) return;  // L_K does not depend on K
    const Matrix T = Orthonormalize(Restriction(lqr.K)).T;
    const double half = 1 / (2 * SpectralNorm(T));
    changes_ = Subspace(visible.factor() * T, visible.form()).FactorChanges(family);
    floor_ = Gram(half * T);
    safe_distance_ = half / SpectralNorm(inputs);
  }

  [[nodiscard]] bool Passes(const Matrix& K) const {
    return (K - nominal_gain_).norm() <= safe_distance_ ||
           SpectralNorm(K - nominal_gain_) <= safe_distance_ ||
           Cholesky(Gram(Restriction(K)) - floor_).has_value();
  }

 private:
  [[nodiscard]] Matrix Restriction(const Matrix& K) const {
    return VecColumns(changes_, [&](const Plant& change) { return change.ClosedLoop(K); });
  }

  Matrix nominal_gain_;
  std::vector<Plant> changes_;
  Matrix floor_;
  double safe_distance_ = kInfiniteRadius;  // a gain this near the nominal one cannot fail
};

// An estimate, and the truths that it is paired with.
struct Pairs {
  const Plant* estimate;
  std::vector<const Plant*> truths;
};

// Every estimate with each of the first truths.
std::vector<Pairs> FirstPairs(const PairSample& sample, std::size_t truths) {
  std::vector<const Plant*> first(std::min(truths, sample.truths.size()));
  std::iota(first.begin(), first.end(), sample.truths.data());
  std::vector<Pairs> pairs;
  pairs.reserve(sample.estimates.size());
  for (const Plant& estimate : sample.estimates) pairs.push_back({&estimate, first});
  return pairs;
}

// Calls visit(i, K) with the gain of the estimate of each pairs[i]. A large plant is worth a thread
// for each estimate, while small ones are solved together in SIMD lanes.
void ForEachGain(const PairSample& sample, const std::vector<Pairs>& pairs, double radius,
                 const std::function<void(std::size_t, const std::optional<Matrix>&)>& visit) {
  const auto visit_range = [&](std::size_t first, std::size_t count) {
    const NormalizedLoop& loop = sample.loop;
    std::vector<Plant> plants(count);
    for (std::size_t i = 0; i < count; ++i) {
      const Plant& change = *pairs[first + i].estimate;
      plants[i] = {loop.plant().A + radius * change.A, loop.plant().B + radius * change.B};
    }
    const std::vector<std::optional<Matrix>> gains = OptimalGains(plants, loop.Q(), loop.R());
    for (std::size_t i = 0; i < count; ++i) visit(first + i, gains[i]);
  };
  if (!sample.large) {
    visit_range(0, pairs.size());
  } else {
    tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t i) { visit_range(i, 1); });
  }
}

class RadiusSearch {
 public:
  RadiusSearch(const PairSample& sample, const InjectivityTest* injectivity,
               const RadiusObserver& observer)
      : sample_(sample), injectivity_(injectivity), observer_(observer) {}

  [[nodiscard]] double Run() const {
    constexpr double kFarAway = 1e6;
    constexpr int kMaxRounds = 16;
    // σ_min can dip and recover well inside the family's scale. That shows with any truth, so one
    // is enough until the radius reaches that scale.
    const std::vector<Pairs> probes = FirstPairs(sample_, 1);
    const std::vector<Pairs> all = FirstPairs(sample_, sample_.truths.size());
    double radius = (sample_.large ? 0x1p-3 : 0x1p-12) * sample_.scale;
    while (radius < sample_.scale / 2 && Failing(probes, radius).empty()) radius *= 2;
    std::vector<Pairs> failing = Failing(all, radius);
    while (failing.empty()) {
      radius *= 2;
      if (radius > kFarAway * std::max(1.0, sample_.scale) || std::isinf(radius)) {
        return kInfiniteRadius;
      }
      failing = Failing(all, radius);
    }
    // A pair can pass at one radius and fail at a smaller one, so all are tried again at the
    // result.
    for (int round = 0; round < kMaxRounds && radius > 0 && !failing.empty(); ++round) {
      radius = Bisect(std::move(failing), radius);
      failing = Failing(all, radius);
    }
    return radius;
  }

 private:
  [[nodiscard]] std::vector<Pairs> Failing(std::vector<Pairs> pairs, double radius) const {
    if (observer_) observer_();
    const NormalizedLoop& loop = sample_.loop;
    ForEachGain(sample_, pairs, radius, [&](std::size_t i, const std::optional<Matrix>& K) {
      if (!K || (injectivity_ != nullptr && !injectivity_->Passes(loop.UserGain(*K)))) return;
      const Matrix on_nominal = loop.plant().ClosedLoop(*K);
      std::erase_if(pairs[i].truths, [&](const Plant* change) {
        Matrix G = on_nominal + radius * change->A;
        if (!change->B.isZero(0)) G -= radius * (change->B * (*K));
        return PowersVanish(std::move(G));
      });
    });
    std::erase_if(pairs, [](const Pairs& of_estimate) { return of_estimate.truths.empty(); });
    return pairs;
  }

  // The radius just below `failed` at which the `suspects`, which fail there, all pass. Each
  // failure narrows the suspects, so that the later steps test only a few pairs.
  [[nodiscard]] double Bisect(std::vector<Pairs> suspects, double failed) const {
    constexpr double kPrecision = 5e-4;
    constexpr int kMaxSteps = 128;
    double passed = 0;
    for (int k = 0; k < kMaxSteps && failed - passed > kPrecision * failed; ++k) {
      const double middle = (passed + failed) / 2;
      std::vector<Pairs> failing = Failing(suspects, middle);
      (failing.empty() ? passed : failed) = middle;
      if (!failing.empty()) suspects = std::move(failing);
    }
    return passed;
  }

  const PairSample& sample_;
  const InjectivityTest* injectivity_;
  const RadiusObserver& observer_;
};

}  // namespace

double StableRadius(const Family& family, const Lqr& lqr, const Subspace& visible,
                    const RadiusObserver& observer) {
  const InjectivityTest injectivity(family, lqr, visible);
  return RadiusSearch(PairSample(family, lqr, &visible), &injectivity, observer).Run();
}

double UnrestrictedStableRadius(const Family& family, const Lqr& lqr,
                                const RadiusObserver& observer) {
  return RadiusSearch(PairSample(family, lqr, nullptr), nullptr, observer).Run();
}

double DefaultMatrixRadius(const Family& family, const Lqr& lqr, const Subspace& visible,
                           double radius) {
  if (std::isinf(radius)) return kInfiniteRadius;
  const PairSample sample(family, lqr, &visible);
  std::vector<Plant> changes;
  changes.reserve(sample.directions.size());
  for (const Vector& v : sample.directions) changes.push_back(family.Change(radius * v));
  std::vector<double> distances(sample.estimates.size() + 1, 0.0);  // never empty
  ForEachGain(sample, FirstPairs(sample, 0), radius,
              [&](std::size_t i, const std::optional<Matrix>& gain) {
                if (!gain) return;
                const Matrix K = sample.loop.UserGain(*gain);
                const Matrix on_nominal = family.nominal.B * (lqr.K - K);
                for (const Plant& change : changes) {
                  const Matrix offset = on_nominal + change.ClosedLoop(K);  // G − F0
                  distances[i] = std::max(distances[i], offset.blueNorm());
                }
              });
  // Rounded up to a few bits, for the same value on every platform.
  constexpr int kBits = 12;
  int exponent = 0;
  const double mantissa =
      std::frexp(kMatrixRadiusHeadroom * std::ranges::max(distances), &exponent);
  return std::ldexp(std::ceil(std::ldexp(mantissa, kBits)), exponent - kBits);
}

}  // namespace regretta
