// Continuous plants sampled at 10 Hz to 20 kHz, against textbook formulas in extended precision.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "engine/model/decompositions.h"
#include "engine/model/horizon.h"
#include "engine/model/information.h"
#include "engine/model/sensitivity.h"
#include "engine/model/stable_radius.h"
#include "tests/model/examples.h"

namespace regretta::examples {
namespace {

using Long = long double;
using LongMatrix = Eigen::Matrix<Long, Eigen::Dynamic, Eigen::Dynamic, 0, 4, 4>;

LongMatrix Lengthened(const Matrix& X) { return X.cast<Long>(); }

// A family with one input whose gain is unknown, and integer matrices that move it without rounding
// to coordinates in which it is benign.
struct SampledPlant {
  Family family;
  Matrix W;
  Matrix to;
  Matrix from;
};

SampledPlant WithUnknownGain(const Plant& plant, const Matrix& Q, const Matrix& W) {
  const Matrix I = Identity(plant.A.rows());
  return {{plant, {{0 * I, plant.B}}, Q, Scalar(1)}, W, I, I};
}

// A chain of integrators with random feedback, noise at its input, and states in random units.
SampledPlant Physical(RandomMatrices& random, int n, double dt) {
  Matrix flow = Matrix::Zero(n, n);
  flow.diagonal(1).setOnes();
  flow.bottomRows(1) = random(1, n);
  Plant plant{Identity(n), Matrix::Zero(n, 1)};
  Matrix W = Matrix::Zero(n, n);
  std::vector<Vector> responses;
  Matrix term = Identity(n);
  for (int k = 0; k < 14; ++k) {
    responses.emplace_back(term.rightCols(1));
    plant.B += responses.back() * dt / (k + 1);
    term = term * flow * dt / (k + 1);
    plant.A += term;
  }
  for (int i = 0; i < 14; ++i) {
    for (int k = 0; k < 14; ++k) W += responses[i] * responses[k].transpose() * dt / (i + k + 1);
  }
  const Vector units = (14 * random(n, 1)).array().exp();
  const Matrix T = units.asDiagonal();
  const Matrix inverse = units.cwiseInverse().asDiagonal();
  return WithUnknownGain({T * plant.A * inverse, T * plant.B}, inverse * inverse,
                         Symmetrized(T * W * T));
}

// Lags in series, whose states are successive outputs. Their differences are the benign states.
SampledPlant Companion(RandomMatrices& random, int n, double dt) {
  Vector polynomial = Vector::Unit(n + 1, 0);  // from the constant term up
  for (int k = 0; k < n; ++k) {
    const Vector before = polynomial;
    polynomial *= -std::exp(-(2 + random.Number()) * dt);
    polynomial.tail(n) += before.head(n);
  }
  Plant plant{Matrix::Zero(n, n), 10 * std::pow(dt, n) * Vector::Unit(n, n - 1)};
  plant.A.diagonal(1).setOnes();
  plant.A.bottomRows(1) = -polynomial.head(n).transpose();
  SampledPlant sampled = WithUnknownGain(plant, Gram(Identity(n).topRows(1)), Identity(n));
  for (int i = 1; i < n; ++i) {
    for (int k = 0; k < i; ++k) {
      sampled.from(i, k) = sampled.from(i - 1, k) + (k > 0 ? sampled.from(i - 1, k - 1) : 0);
      sampled.to(i, k) = (i - k) % 2 == 0 ? sampled.from(i, k) : -sampled.from(i, k);
    }
  }
  return sampled;
}

LongMatrix LongLyapunov(LongMatrix F, LongMatrix X) {
  for (int k = 0; k < 40; ++k) {
    X += F * X * F.transpose();
    F = F * F;
  }
  return X;
}

// The regulator at θ in the benign coordinates, by policy iteration.
struct Reference {
  Reference(const SampledPlant& sampled, double theta)
      : to(Lengthened(sampled.to)),
        from(Lengthened(sampled.from)),
        A(to * Lengthened(sampled.family.nominal.A) * from),
        B((1 + theta) * to * Lengthened(sampled.family.nominal.B)),
        Q(from.transpose() * Lengthened(sampled.family.Q) * from),
        W(to * Lengthened(sampled.W) * to.transpose()),
        K(Lengthened(Solved(sampled.family.CentredOn(sampled.family.At(Scalar(theta)))).K) * from) {
    for (int k = 0; k < 6; ++k) {
      F = A - B * K;
      P = LongLyapunov(F.transpose(), Q + K.transpose() * K);
      K = GreedyGain(P);
    }
  }

  [[nodiscard]] Long S(const LongMatrix& X) const { return 1 + (B.transpose() * X * B).trace(); }
  [[nodiscard]] LongMatrix GreedyGain(const LongMatrix& X) const {
    return B.transpose() * X * A / S(X);
  }

  [[nodiscard]] LongMatrix DK() const {
    const LongMatrix Z = -B * K;
    const LongMatrix half = Z.transpose() * P * F;
    const LongMatrix DP = LongLyapunov(F.transpose(), half + half.transpose());
    return B.transpose() * (P * F + DP * F + P * Z) / S(P);
  }

  [[nodiscard]] Long Offset(int horizon) const {
    LongMatrix X = 0 * P;
    Long sum = 0;
    for (int h = 0; h < horizon; ++h) {
      sum += ((P - X) * W).trace();
      const LongMatrix gain = GreedyGain(X);
      const LongMatrix loop = A - B * gain;
      X = Q + gain.transpose() * gain + loop.transpose() * X * loop;
    }
    return sum;
  }

  [[nodiscard]] bool IsStabilizedBy(const LongMatrix& gain) const {
    LongMatrix power = A - B * gain;
    for (int k = 0; k < 40; ++k) power = power * power;
    return power.norm() < 1;
  }

  LongMatrix to, from, A, B, Q, W, K, F, P;
};

class SampledPlants : public testing::TestWithParam<double> {
 protected:
  void SetUp() override {
    if (std::numeric_limits<Long>::digits < 64) GTEST_SKIP() << "long double is too short";
  }

  // Doubles cannot hold the poles of a companion form of order 4 above 1 kHz.
  template <class Check>
  void ForEachPlant(Check check) const {
    RandomMatrices random(static_cast<std::uint64_t>(GetParam()));
    for (int n = 2; n <= 4; ++n) {
      for (const bool companion : {false, true}) {
        if (companion && n == 4 && GetParam() > 1000) continue;
        SCOPED_TRACE(testing::Message() << n << (companion ? " states, companion" : " states"));
        const SampledPlant sampled = (companion ? Companion : Physical)(random, n, 1 / GetParam());
        check(sampled, Solved(sampled.family), Reference(sampled, 0));
      }
    }
  }
};

double RelativeError(Long value, Long expected) {
  return static_cast<double>(std::abs(value / expected - 1));
}

double RelativeError(const Matrix& X, const LongMatrix& expected) {
  return static_cast<double>((Lengthened(X).cwiseQuotient(expected).array() - 1).abs().maxCoeff());
}

TEST_P(SampledPlants, GainsAndTheirDerivativesAreAccurate) {
  ForEachPlant([](const SampledPlant& sampled, const Lqr& lqr, const Reference& exact) {
    const Family& family = sampled.family;
    EXPECT_LT(RelativeError(lqr.K, exact.K * exact.to), 1e-12);
    EXPECT_LT(RelativeError(OptimalGains({family.nominal}, family.Q, family.R).front().value(),
                            exact.K * exact.to),
              1e-9);
    EXPECT_LT(RelativeError(ParameterSensitivities(family, lqr).front().DK, exact.DK() * exact.to),
              1e-9);
  });
}

TEST_P(SampledPlants, TheOptimalLoopIsAContractionInItsCoordinates) {
  ForEachPlant([](const SampledPlant& sampled, const Lqr& lqr, const Reference& exact) {
    const NormalizedLoop loop(sampled.family, lqr);
    EXPECT_LT(SpectralNorm(loop.lqr().F), 1.001);
    const Matrix W = loop.states().Covariance(sampled.W);
    EXPECT_LT(RelativeError((loop.lqr().P * W).trace(), (exact.P * exact.W).trace()), 1e-9);
  });
}

TEST_P(SampledPlants, LyapunovEquationsAreAccurateInAnyCoordinates) {
  ForEachPlant([](const SampledPlant& sampled, const Lqr& lqr, const Reference& exact) {
    const LongMatrix Sigma = LongLyapunov(exact.to * Lengthened(lqr.F) * exact.from, exact.W);
    EXPECT_LT(RelativeError(SolveLyapunov(lqr.F, sampled.W).value().diagonal(),
                            (exact.from * Sigma * exact.from.transpose()).diagonal()),
              1e-9);
  });
}

TEST_P(SampledPlants, SlopesAreAccurate) {
  ForEachPlant([](const SampledPlant& sampled, const Lqr& lqr, const Reference& exact) {
    const Matrix& B = sampled.family.nominal.B;
    const LongMatrix Sigma = LongLyapunov(exact.F, exact.W);
    const Long H = exact.S(exact.P) * (exact.DK() * Sigma * exact.DK().transpose()).trace();
    const Long I = (B.transpose() * SolvePositiveDefinite(sampled.W, B)).trace() *
                   (exact.K * Sigma * exact.K.transpose()).trace();
    const Slopes slopes = PredictSlopes(sampled.family, lqr, Subspace(Scalar(1)), sampled.W);
    EXPECT_LT(RelativeError(slopes.trace_hi, H / I), 1e-8);
    EXPECT_GE(slopes.trace_hc, slopes.trace_hi);
  });
}

TEST_P(SampledPlants, HorizonOffsetsAreAccurate) {
  ForEachPlant([](const SampledPlant& sampled, const Lqr& lqr, const Reference& exact) {
    const Family& family = sampled.family;
    const std::vector<std::int64_t> horizons{100, 3001};
    const std::vector<double> offsets =
        HorizonOffsets(family.nominal, family.Q, family.R, lqr, sampled.W,
                       Vector::Zero(family.states()), horizons);
    EXPECT_LT(RelativeError(offsets[0], exact.Offset(100)), 1e-9);
    EXPECT_LT(RelativeError(offsets[1], exact.Offset(3001)), 1e-9);
  });
}

TEST_P(SampledPlants, TheStableRadiusIsWhereAPairTurnsUnstable) {
  ForEachPlant([](const SampledPlant& sampled, const Lqr& lqr, const Reference& nominal) {
    const auto all_stable = [&](double radius) {
      const Reference weak(sampled, -radius);
      const Reference strong(sampled, radius);
      return weak.IsStabilizedBy(strong.K) && strong.IsStabilizedBy(weak.K) &&
             weak.IsStabilizedBy(nominal.K) && strong.IsStabilizedBy(nominal.K);
    };
    const double radius = UnrestrictedStableRadius(sampled.family, lqr);
    EXPECT_TRUE(all_stable(0.999 * radius)) << radius;
    EXPECT_FALSE(all_stable(1.001 * radius)) << radius;
  });
}

INSTANTIATE_TEST_SUITE_P(Hertz, SampledPlants, testing::Values(10, 100, 1000, 5000, 20000));

}  // namespace
}  // namespace regretta::examples
