#include "engine/model/stable_radius.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "engine/model/decompositions.h"
#include "engine/model/directions.h"
#include "engine/model/sensitivity.h"
#include "engine/model/whitening.h"

namespace regretta {
namespace {

using Eigen::Index;

constexpr double kInfiniteRadius = std::numeric_limits<double>::infinity();

// Whether σ_min(L_K) ≥ σ0/2. With L_K0 T orthonormal, σ0 = 1/‖T‖, and the test is that
// (L_K T)'(L_K T) − (σ0/2)² T'T is definite: a well-scaled matrix even where L is not.
class InjectivityTest {
 public:
  InjectivityTest(const Family& family, const Lqr& lqr, const Matrix& visible)
      : nominal_gain_(lqr.K), changes_(ChangesAlong(family, visible)) {
    Matrix inputs(family.nominal.B.size(), visible.cols());
    for (Index i = 0; i < inputs.cols(); ++i) inputs.col(i) = changes_[i].B.reshaped();
    if (inputs.isZero(0)) return;  // L_K does not depend on K
    const Matrix T = Orthonormalize(Restriction(lqr.K)).T;
    const double half = 1 / (2 * SpectralNorm(T));
    changes_ = ChangesAlong(family, visible * T);
    floor_ = Gram(half * T);
    safe_distance_ = half / SpectralNorm(inputs);
  }

  [[nodiscard]] bool Passes(const Matrix& K) const {
    return SpectralNorm(K - nominal_gain_) <= safe_distance_ ||
           Cholesky(Gram(Restriction(K)) - floor_).has_value();
  }

 private:
  [[nodiscard]] Matrix Restriction(const Matrix& K) const {
    Matrix L(K.cols() * K.cols(), std::ssize(changes_));
    for (Index i = 0; i < L.cols(); ++i) {
      L.col(i) = Matrix(changes_[i].A - changes_[i].B * K).reshaped();
    }
    return L;
  }

  Matrix nominal_gain_;
  std::vector<Plant> changes_;
  Matrix floor_;
  double safe_distance_ = kInfiniteRadius;  // a gain this near the nominal one cannot fail
};

// How much one unit of each parameter can move the closed loop, free of the units of the states.
Vector ParameterEffects(const Family& family, const Lqr& lqr) {
  const Whitening white(family, lqr);
  Vector effects(family.dimension());
  for (int i = 0; i < family.dimension(); ++i) {
    const Plant change = white.Of(family.parameters[i]);
    effects[i] = change.A.blueNorm() + white.amplification() * change.B.blueNorm();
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

// Fills `directions` up to `count`, within the span of `basis` if there is one: half of them along
// the axes of largest effect, and the rest scattered.
void FillDirections(const Vector& effects, const Matrix* basis, int count,
                    std::vector<Vector>& directions) {
  const auto dimension = static_cast<int>(effects.size());
  const auto add = [&](const Vector& v, Index limit) {
    if (std::ssize(directions) >= limit) return;
    AddOpposites(basis == nullptr ? v : Vector(*basis * (basis->transpose() * v)), directions);
  };
  std::vector<int> axes(dimension);
  std::iota(axes.begin(), axes.end(), 0);
  // Single precision, so that round-off does not reorder axes of equal effect.
  const Eigen::VectorXf ranks = (effects / effects.maxCoeff()).cast<float>();
  std::ranges::stable_sort(axes, [&](int i, int k) { return ranks[i] > ranks[k]; });
  const Index axis_limit = (std::ssize(directions) + count) / 2;
  for (const int axis : axes) add(Vector::Unit(dimension, axis), axis_limit);
  const std::vector<Vector> scattered =
      dimension == 2 ? SpreadDirections(2, count) : ScatteredDirections(dimension, count);
  for (const Vector& v : scattered) add(v, count);
}

struct SampledPair {
  int estimate;
  int truth;
};

// The sampled pairs at unit radius. Estimate 0 is the nominal plant.
class PairSample {
 public:
  // Estimates lie in the span of `visible`, or anywhere if it is null.
  PairSample(const Family& family, const Lqr& lqr, const Matrix* visible)
      : family_(family), lqr_(lqr) {
    const Vector effects = ParameterEffects(family, lqr);
    if (effects.isZero(0)) return;
    // A power of two, so that round-off never reaches the digits of a radius.
    scale_ = std::exp2(-std::round(std::log2(effects.maxCoeff())));
    // A pair costs nx³ and the test of an estimate nx²·(dim M)², so large families get fewer.
    const Index n = family.states();
    int estimate_count = n > 16 ? 14 : 30;
    if (visible != nullptr && n * visible->cols() > 32768) estimate_count = 4;
    const int truth_count = n > 32 ? 32 : 96;

    std::vector<Vector> directions;
    FillDirections(effects, visible, estimate_count, directions);
    estimates_.push_back(family.Change(Vector::Zero(family.dimension())));
    for (const Vector& v : directions) estimates_.push_back(family.Change(v));
    // The truths start from the estimates, as a truth opposite its estimate is often the worst.
    FillDirections(effects, nullptr, truth_count, directions);
    for (const Vector& v : directions) truths_.push_back(family.Change(v));
    for (int e = 0; e < std::ssize(estimates_); ++e) {
      for (int t = 0; t < std::ssize(truths_); ++t) pairs_.push_back({e, t});
    }
  }

  [[nodiscard]] const std::vector<SampledPair>& pairs() const { return pairs_; }
  // The radius at which the strongest parameter changes the whitened plant by about 1.
  [[nodiscard]] double scale() const { return scale_; }

  // The gain of each estimate that occurs in `pairs`, which are in the order of their estimates.
  [[nodiscard]] std::vector<std::optional<Matrix>> Gains(const std::vector<SampledPair>& pairs,
                                                         double radius) const {
    std::vector<int> used{0};
    std::vector<Plant> plants;
    for (const SampledPair& pair : pairs) {
      if (pair.estimate == used.back()) continue;
      used.push_back(pair.estimate);
      plants.push_back(Moved(estimates_[pair.estimate], radius));
    }
    std::vector<std::optional<Matrix>> solved = OptimalGains(plants, family_.Q, family_.R);
    std::vector<std::optional<Matrix>> gains(estimates_.size());
    if (!gains.empty()) gains[0] = lqr_.K;
    for (std::size_t i = 0; i < solved.size(); ++i) gains[used[i + 1]] = std::move(solved[i]);
    return gains;
  }

  [[nodiscard]] Matrix ClosedLoop(int truth, const Matrix& K, double radius) const {
    const Plant plant = Moved(truths_[truth], radius);
    return plant.A - plant.B * K;
  }

 private:
  [[nodiscard]] Plant Moved(const Plant& change, double radius) const {
    return {family_.nominal.A + radius * change.A, family_.nominal.B + radius * change.B};
  }

  const Family& family_;
  const Lqr& lqr_;
  double scale_ = 1;
  std::vector<Plant> estimates_;
  std::vector<Plant> truths_;
  std::vector<SampledPair> pairs_;
};

std::vector<SampledPair> FailingPairs(const PairSample& sample, const InjectivityTest* injectivity,
                                      const std::vector<SampledPair>& pairs, double radius) {
  const std::vector<std::optional<Matrix>> gains = sample.Gains(pairs, radius);
  std::vector<SampledPair> failing;
  for (auto first = pairs.begin(); first != pairs.end();) {
    const int estimate = first->estimate;
    const auto last = std::find_if(
        first, pairs.end(), [&](const SampledPair& pair) { return pair.estimate != estimate; });
    const std::optional<Matrix>& K = gains[estimate];
    std::vector<bool> stable(last - first, false);
    if (K && (injectivity == nullptr || injectivity->Passes(*K))) {
      std::vector<Matrix> loops;
      for (auto pair = first; pair != last; ++pair) {
        loops.push_back(sample.ClosedLoop(pair->truth, *K, radius));
      }
      stable = AreStable(loops);
    }
    for (std::size_t i = 0; first != last; ++first, ++i) {
      if (!stable[i]) failing.push_back(*first);
    }
  }
  return failing;
}

// The radius just below `failed` at which the `suspects`, which fail there, all pass. Each failure
// narrows the suspects, so that the later steps test only a few pairs.
double BisectRadius(const PairSample& sample, const InjectivityTest* injectivity,
                    std::vector<SampledPair> suspects, double failed) {
  constexpr double kPrecision = 5e-4;
  constexpr int kMaxSteps = 128;
  double passed = 0;
  for (int k = 0; k < kMaxSteps && failed - passed > kPrecision * failed; ++k) {
    const double middle = (passed + failed) / 2;
    std::vector<SampledPair> failing = FailingPairs(sample, injectivity, suspects, middle);
    (failing.empty() ? passed : failed) = middle;
    if (!failing.empty()) suspects = std::move(failing);
  }
  return passed;
}

double SearchRadius(const PairSample& sample, const InjectivityTest* injectivity) {
  constexpr double kFarAway = 1e6;
  constexpr int kMaxRounds = 16;
  constexpr double kFirstRadius = 0x1p-12;
  // σ_min can dip and recover well inside the family's scale. That shows with any truth, so one is
  // enough until the radius reaches that scale.
  std::vector<SampledPair> probes = sample.pairs();
  std::erase_if(probes, [](const SampledPair& pair) { return pair.truth != 0; });
  double radius = kFirstRadius * sample.scale();
  while (radius < sample.scale() / 2 && FailingPairs(sample, injectivity, probes, radius).empty()) {
    radius *= 2;
  }
  std::vector<SampledPair> failing = FailingPairs(sample, injectivity, sample.pairs(), radius);
  while (failing.empty()) {
    radius *= 2;
    if (radius > kFarAway * std::max(1.0, sample.scale()) || std::isinf(radius)) {
      return kInfiniteRadius;
    }
    failing = FailingPairs(sample, injectivity, sample.pairs(), radius);
  }
  // A pair can pass at one radius and fail at a smaller one, so all are tried again at the result.
  for (int round = 0; round < kMaxRounds && radius > 0 && !failing.empty(); ++round) {
    radius = BisectRadius(sample, injectivity, std::move(failing), radius);
    failing = FailingPairs(sample, injectivity, sample.pairs(), radius);
  }
  return radius;
}

}  // namespace

double StableRadius(const Family& family, const Lqr& lqr, const Matrix& visible) {
  const InjectivityTest injectivity(family, lqr, visible);
  return SearchRadius(PairSample(family, lqr, &visible), &injectivity);
}

double UnrestrictedStableRadius(const Family& family, const Lqr& lqr) {
  return SearchRadius(PairSample(family, lqr, nullptr), nullptr);
}

double DefaultMatrixRadius(const Family& family, const Lqr& lqr, const Matrix& visible,
                           double radius) {
  constexpr double kHeadroom = 1.05;
  if (std::isinf(radius)) return kInfiniteRadius;
  const PairSample sample(family, lqr, &visible);
  const std::vector<std::optional<Matrix>> gains = sample.Gains(sample.pairs(), radius);
  double farthest = 0;
  for (const auto [estimate, truth] : sample.pairs()) {
    if (const std::optional<Matrix>& K = gains[estimate]) {
      farthest = std::max(farthest, (sample.ClosedLoop(truth, *K, radius) - lqr.F).blueNorm());
    }
  }
  // Rounded up to a few bits, for the same value on every platform.
  constexpr int kBits = 12;
  int exponent = 0;
  const double mantissa = std::frexp(kHeadroom * farthest, &exponent);
  return std::ldexp(std::ceil(std::ldexp(mantissa, kBits)), exponent - kBits);
}

}  // namespace regretta
