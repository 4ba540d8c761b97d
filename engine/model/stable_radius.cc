#include "engine/model/stable_radius.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "engine/model/decompositions.h"
#include "engine/model/pair_sample.h"

namespace regretta {
namespace {

constexpr double kInfiniteRadius = std::numeric_limits<double>::infinity();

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
  int estimate;
  std::vector<int> truths;
};

// Every estimate with each of the first truths.
std::vector<Pairs> FirstPairs(const PairSample& sample, int truths) {
  std::vector<int> first(std::min(truths, sample.truths()));
  std::iota(first.begin(), first.end(), 0);
  std::vector<Pairs> pairs;
  pairs.reserve(sample.estimates());
  for (int estimate = 0; estimate < sample.estimates(); ++estimate)
    pairs.push_back({estimate, first});
  return pairs;
}

// Calls visit(i, K) with the gain of the estimate of each pairs[i]. A large plant is worth a thread
// for each estimate, while small ones are solved together in SIMD lanes.
void ForEachGain(const PairSample& sample, const std::vector<Pairs>& pairs, double radius,
                 const std::function<void(std::size_t, const std::optional<Matrix>&)>& visit) {
  const auto visit_range = [&](std::size_t first, std::size_t count) {
    std::vector<int> estimates(count);
    for (std::size_t i = 0; i < count; ++i) estimates[i] = pairs[first + i].estimate;
    const std::vector<std::optional<Matrix>> gains = sample.Gains(estimates, radius);
    for (std::size_t i = 0; i < count; ++i) visit(first + i, gains[i]);
  };
  if (!sample.IsLarge()) {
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
    const std::vector<Pairs> all = FirstPairs(sample_, sample_.truths());
    double radius = (sample_.IsLarge() ? 0x1p-3 : 0x1p-12) * sample_.scale();
    while (radius < sample_.scale() / 2 && Failing(probes, radius).empty()) radius *= 2;
    std::vector<Pairs> failing = Failing(all, radius);
    while (failing.empty()) {
      radius *= 2;
      if (radius > kFarAway * std::max(1.0, sample_.scale()) || std::isinf(radius)) {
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
    const NormalizedLoop& loop = sample_.loop();
    ForEachGain(sample_, pairs, radius, [&](std::size_t i, const std::optional<Matrix>& K) {
      if (!K || (injectivity_ != nullptr && !injectivity_->Passes(loop.UserGain(*K)))) return;
      const Matrix on_nominal = loop.plant().ClosedLoop(*K);
      std::erase_if(pairs[i].truths, [&](int truth) {
        const Plant& change = sample_.TruthChange(truth);
        Matrix G = on_nominal + radius * change.A;
        if (!change.B.isZero(0)) G -= radius * (change.B * (*K));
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
  std::vector<Plant> changes(sample.truths());
  for (int t = 0; t < sample.truths(); ++t)
    changes[t] = family.Change(radius * sample.TruthDirection(t));
  std::vector<double> distances(std::max(sample.estimates(), 1), 0.0);
  ForEachGain(sample, FirstPairs(sample, 0), radius,
              [&](std::size_t i, const std::optional<Matrix>& gain) {
                if (!gain) return;
                const Matrix K = sample.loop().UserGain(*gain);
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
