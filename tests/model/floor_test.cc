#include "engine/model/floor.h"

#include <cmath>
#include <limits>

#include "tests/model/examples.h"

namespace regretta::examples {
namespace {

struct FloorCase {
  Family family{{Matrix{{0.9, 0.3}, {-0.2, 1.1}}, Column({0.2, 1})},
                {},
                Identity(2),
                Scalar(1),
                Unknown::kAB};
  SmoothNoise noise{Matrix{{1, 0.3}, {0.3, 0.25}}};
  Vector x0 = Vector::Zero(2);
  Knowledge knowledge{Column({0.1, 0.2, 0, 0.05, 0.3, 0.1})};

  [[nodiscard]] auto Outcome(const std::vector<std::int64_t>& horizons) const {
    return LossFloor(family, Solved(family), noise, x0, knowledge, horizons);
  }
  [[nodiscard]] Matrix At(const std::vector<std::int64_t>& horizons = {1, 10, 1000,
                                                                       1'000'000}) const {
    return Column(std::get<std::vector<double>>(Outcome(horizons)));
  }
};

testing::AssertionResult EachNear(const Matrix& actual, const Matrix& expected, double tolerance) {
  return Near(actual.cwiseQuotient(expected), Vector::Ones(expected.size()), tolerance);
}

FloorCase AfterWarmupAlone() {
  FloorCase problem;
  problem.knowledge = {Vector::Constant(6, std::numeric_limits<double>::infinity()), 21, 0.5,
                       Matrix{{0, 0.8}}};
  return problem;
}

FloorCase InPaperFamily(std::vector<Plant> parameters) {
  const Vector deviations = Vector::Constant(std::ssize(parameters), 0.1);
  return {PaperFamily(std::move(parameters)), {0.2 * Identity(2)}, Vector::Zero(2), {deviations}};
}

// The values are from a dense NumPy restatement, by the midpoint rule in strides of t/20.
TEST(Floor, HasTheValuesOfAPlainRestatement) {
  FloorCase problem;
  EXPECT_TRUE(EachNear(problem.At(), Column({0.68571, 5.1111, 133.71, 5628.6}), 3e-3));
  problem.noise.W = Diagonal({1, 0.25});
  EXPECT_TRUE(EachNear(problem.At(), Column({0.66001, 5.0272, 137.08, 6510.5}), 3e-3));
  EXPECT_TRUE(EachNear(AfterWarmupAlone().At(), Column({0.98837, 8.4172, 191.32, 6719.7}), 3e-3));
}

TEST(Floor, IsTheSameByRowsAsWithAllParametersTogether) {
  for (const Matrix& W : {Diagonal({1, 0.25}), FloorCase().noise.W}) {
    FloorCase rows;
    rows.noise.W = W;
    rows.knowledge.deviations = Column({0.1, 0.2, 0.1, 0.2, 0.3, 0.3});
    FloorCase together = rows;
    together.family.unknown = Unknown::kListed;
    for (int i = 0; i < 6; ++i)
      together.family.parameters.push_back(rows.family.Change(2 * Vector::Unit(6, i)));
    together.knowledge.deviations /= 2;
    EXPECT_EQ(CoupledParameters(rows.family, W, rows.knowledge.deviations), 3);
    EXPECT_EQ(CoupledParameters(together.family, W, together.knowledge.deviations), 6);
    EXPECT_TRUE(EachNear(rows.At(), together.At(), 1e-6));
  }
}

TEST(Floor, IsFreeOfUnitsUpToTheLongestHorizon) {
  const std::vector<std::int64_t> horizons{1, 1000, std::int64_t{1} << 50};
  FloorCase problem = AfterWarmupAlone();
  problem.x0 = Column({3, -1});
  const Matrix to = Diagonal({1e-5, 1e4});
  const Matrix from = Diagonal({1e5, 1e-4});
  constexpr double kInput = 1e3;
  constexpr double kCost = 1e-9;
  FloorCase other = problem;
  other.family.nominal = {to * problem.family.nominal.A * from,
                          to * problem.family.nominal.B / kInput};
  other.family.Q = kCost * from * from;
  other.family.R *= kCost / (kInput * kInput);
  other.noise.W = to * problem.noise.W * to;
  other.x0 = to * problem.x0;
  other.knowledge.warmup_exploration_std *= kInput;
  other.knowledge.warmup_gain = kInput * problem.knowledge.warmup_gain * from;
  EXPECT_TRUE(EachNear(other.At(horizons) / kCost, problem.At(horizons), 1e-6));
}

TEST(Floor, GrowsAsTheRegimeSays) {
  const std::vector<std::int64_t> horizons{std::int64_t{1} << 48, std::int64_t{1} << 50};
  EXPECT_TRUE(InPaperFamily({Harmless()}).At(horizons).isZero(0));

  // tr(H I⁻¹) of the paper's family.
  const Matrix logarithmic = InPaperFamily({Visible(), Harmless()}).At(horizons);
  EXPECT_NEAR((logarithmic(1) - logarithmic(0)) / std::log(4), 0.114778, 3e-4);

  for (const FloorCase& harmful : {InPaperFamily({Harmful()}), AfterWarmupAlone()}) {
    const Matrix root = harmful.At(horizons);
    EXPECT_NEAR(root(1) / root(0), 2, 5e-3);
  }
}

TEST(Floor, DoesNotDependOnTheOtherHorizons) {
  EXPECT_EQ(FloorCase().At({777})(0), FloorCase().At({5, 776, 777, 100'000})(2));
}

TEST(Floor, FallsWithMoreTellingNoiseAndWithAFarStart) {
  const double usual = FloorCase().At({100})(0);
  FloorCase laplace;
  laplace.noise.j = 2;
  EXPECT_LT(laplace.At({100})(0), 0.9 * usual);
  FloorCase far;
  far.x0 = Column({30, 0});
  EXPECT_LT(far.At({100})(0), 0.9 * usual);
}

TEST(Floor, NeedsAPriorOrAWarmupThatShowsEveryParameter) {
  FloorCase quiet = AfterWarmupAlone();
  quiet.knowledge.warmup_exploration_std = 0;
  EXPECT_EQ(std::get<FloorFailure>(quiet.Outcome({10})), FloorFailure::kUninformed);
  FloorCase none = AfterWarmupAlone();
  none.knowledge.warmup_steps = 0;
  EXPECT_EQ(std::get<FloorFailure>(none.Outcome({10})), FloorFailure::kUninformed);
}

}  // namespace
}  // namespace regretta::examples
