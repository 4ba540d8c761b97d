// Properties of random families. The seed is fixed unless RC_PARAMS names another.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <cstdlib>

#include "engine/model/decompositions.h"
#include "engine/model/regime.h"
#include "engine/model/sensitivity.h"
#include "tests/model/examples.h"

namespace regretta::examples {
namespace {

class FixedSeed : public testing::Environment {
  void SetUp() override { setenv("RC_PARAMS", "seed=1 max_success=200", /*overwrite=*/0); }
};
const auto* const kFixedSeed = testing::AddGlobalTestEnvironment(new FixedSeed);

// A number from `low` to `high`, which shrinks toward `low`.
int Between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

RandomMatrices DrawSource() { return RandomMatrices(Between(0, 1 << 30)); }

// Singular values between 0.5 and 1.5 keep every rank far from the tolerances.
Matrix WellConditioned(RandomMatrices& random, int n) {
  const Vector values = 1 + 0.5 * random(n, 1).array();
  return OrthonormalBasis(random(n, n)) * values.asDiagonal() * OrthonormalBasis(random(n, n));
}

// Without parameters, and with an A of rank `states − nullity`.
Family RandomFamily(RandomMatrices& random, int states, int inputs, int nullity) {
  const int rank = states - nullity;
  const Matrix A = 0.7 * WellConditioned(random, states).leftCols(rank) *
                   OrthonormalBasis(random(states, states)).topRows(rank);
  return {{A, random(states, inputs)},
          {},
          Gram(WellConditioned(random, states)),
          Gram(WellConditioned(random, inputs))};
}

// A family whose structure is known by construction, on a plant whose A has nullity 2.
struct Constructed {
  Family family;
  Regime regime = Regime::kBounded;
  int invisible = 0;
  int redundant = 0;
};

Constructed Construct(RandomMatrices& random) {
  const int n = Between(3, 5);
  const int m = Between(1, 2);
  const int visible = Between(0, 2);
  const int harmless = Between(0, 2);
  const int harmful = Between(0, 1);
  const int redundant = visible + harmless + harmful > 0 ? Between(0, 1) : 0;
  Family family = RandomFamily(random, n, m, 2);
  const Lqr lqr = Solved(family);
  const Matrix directions =
      RightSvd((lqr.P * lqr.F).transpose()).V;  // B[v]'PF = 0 along the last two
  const auto add_invisible = [&](const Matrix& B) { family.parameters.push_back({B * lqr.K, B}); };
  for (int i = 0; i < visible; ++i) family.parameters.push_back({random(n, n), random(n, m)});
  for (int i = 0; i < harmless; ++i) add_invisible(directions.col(n - 1 - i) * random(1, m));
  for (int i = 0; i < harmful; ++i) add_invisible(directions.col(0) * random(1, m));
  if (redundant > 0) family.parameters.push_back(family.Change(random(family.dimension(), 1)));

  Regime regime = visible > 0 ? Regime::kLogarithmic : Regime::kBounded;
  if (harmful > 0) regime = Regime::kSqrt;
  return {family, regime, harmless + harmful + redundant, redundant};
}

// New coordinates for the states and inputs, and new units for those and for the parameters.
Family Disguised(Family family, RandomMatrices& random) {
  const auto unit = [&] { return std::pow(10, 6 * random.Number()); };
  const auto coordinates = [&](int n) {
    Matrix T = WellConditioned(random, n);
    Matrix inverse = Solve(T, Identity(n));
    for (int i = 0; i < n; ++i) {
      const double scale = unit();
      T.row(i) *= scale;
      inverse.col(i) /= scale;
    }
    return std::pair(T, inverse);
  };
  const auto x = coordinates(family.states());
  const auto u = coordinates(family.inputs());
  const auto moved = [&](const Plant& plant, double scale) -> Plant {
    return {scale * x.first * plant.A * x.second, scale * x.first * plant.B * u.second};
  };
  family.nominal = moved(family.nominal, 1);
  for (Plant& change : family.parameters) change = moved(change, unit());
  family.Q = x.second.transpose() * family.Q * x.second;
  family.R = u.second.transpose() * family.R * u.second;
  return family;
}

RC_GTEST_PROP(Property, RegimeIgnoresCoordinatesAndParameterScales, ()) {
  RandomMatrices random = DrawSource();
  const Constructed known = Construct(random);
  for (const Family& family : {known.family, Disguised(known.family, random)}) {
    const Structure structure = AnalyzeStructure(family, Solved(family), std::nullopt);
    RC_ASSERT(NameOf(structure.regime) == NameOf(known.regime));
    RC_ASSERT(structure.invisible_dimension() == known.invisible);
    RC_ASSERT(structure.redundant_space.dimension() == known.redundant);
  }
}

RC_GTEST_PROP(Property, DerivativesAgreeWithFiniteDifferences, ()) {
  RandomMatrices random = DrawSource();
  const int n = Between(1, 6);
  Family family = RandomFamily(random, n, Between(1, 3), Between(0, n - 1));
  family.parameters = {{random(n, n), random(n, family.inputs())}};
  const Lqr lqr = Solved(family);
  const auto [DP, DK] = ParameterSensitivities(family, lqr).front();

  const double step = 1e-6 / (1 + DP.norm() / lqr.P.norm() + DK.norm());
  const Lqr above = Solved(family.At(Scalar(step)), family.Q, family.R);
  const Lqr below = Solved(family.At(Scalar(-step)), family.Q, family.R);
  RC_ASSERT(((above.K - below.K) / (2 * step) - DK).norm() <= 1e-6 * (1 + DK.norm()));
  RC_ASSERT(((above.P - below.P) / (2 * step) - DP).norm() <= 1e-6 * (lqr.P.norm() + DP.norm()));
}

RC_GTEST_PROP(Property, RiccatiResidualIsRoundOffAndTheLoopIsStable, ()) {
  RandomMatrices random = DrawSource();
  const int n = Between(1, 8);
  Family family = RandomFamily(random, n, Between(1, 3), Between(0, n));
  family.nominal.A *= Between(1, 3);
  family.R *= std::pow(10, Between(-14, 14));
  const auto [P, S, K, F] = Solved(family);
  const Matrix residual = family.Q + K.transpose() * family.R * K + F.transpose() * P * F - P;
  const Matrix gradient = family.R * K - family.nominal.B.transpose() * P * F;
  RC_ASSERT(residual.norm() <= 1e-14 * P.norm() * (1 + F.squaredNorm()));
  RC_ASSERT(gradient.norm() <= 1e-14 * P.norm() * (1 + F.norm()));
  RC_ASSERT(SpectralRadius(F) < 1);
}

RC_GTEST_PROP(Property, Corollary2sBoundIsAttainedAndCannotBeExceeded, ()) {
  RandomMatrices random = DrawSource();
  const int n = Between(1, 5);
  const int m = Between(1, 2);
  const int nullity = Between(0, n - 1);
  Family family = RandomFamily(random, n, m, nullity);
  const Lqr lqr = Solved(family);
  RC_ASSERT(DimensionBound(family, lqr, kRankTolerance) == m * nullity);

  const Matrix directions = RightSvd((lqr.P * lqr.F).transpose()).V;
  for (int i = 0; i <= m * nullity; ++i) {
    const Structure within = AnalyzeStructure(family, lqr, std::nullopt);
    RC_ASSERT(within.controller_identifiable);
    RC_ASSERT(within.hidden_space.dimension() == i);
    const Matrix B =
        i < m * nullity ? directions.col(n - 1 - i / m) * Identity(m).row(i % m) : random(n, m);
    family.parameters.push_back({B * lqr.K, B});
  }
  RC_ASSERT(!AnalyzeStructure(family, lqr, std::nullopt).controller_identifiable);
}

}  // namespace
}  // namespace regretta::examples
