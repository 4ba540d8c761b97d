// Each learner against its plain restatement, trajectory by trajectory, on the same draws.
#include <gtest/gtest.h>

#include <array>

#include "tests/api/restatement.h"
#include "tests/api/results.h"
#include "tests/kernels/every_kernel.h"

namespace regretta::examples {
namespace {

// The radii are such that each projection acts in some epochs, and not in others.
const std::string kFceKeys = "kind='fce', growth=2, c_rho=0.6, rho_max=0.25, matrix_radius=0.8";
const std::string kPooledKeys = "kind='pooled_fce', growth=1.25, c_rho=0.6, rho_max=0.25";
const std::string kCeKeys = "kind='ce', exploration_std=0.5, exploration_decay=0.25, rho_max=0.3";
const std::string kThompsonKeys = "kind='thompson', growth=1.5, scale=0.7, ridge=20, rho_max=0.3";
const std::string kWarmupKeys = ", warmup={steps=17, exploration_std=0.8}";
const std::array<std::string, 4> kEachLearner{
    kFceKeys + ", first_epoch=20", kPooledKeys + ", first_epoch=20",
    kCeKeys + ", first_epoch=20, growth=2, ridge=3", kThompsonKeys + ", first_epoch=20"};

void ExpectSameErrors(const Dataset& results, const std::vector<restated::Trajectory>& plain,
                      double tolerance) {
  using restated::Trajectory;
  for (const auto& [name, errors] : {std::pair("visible_error_mean", &Trajectory::visible_error),
                                     {"parameter_error_mean", &Trajectory::parameter_error},
                                     {"gain_error_mean", &Trajectory::gain_error}}) {
    ASSERT_EQ(results[name].all().size(), (plain[0].*errors).size());
    for (std::size_t j = 0; j < results.Size("epoch"); ++j) {
      double mean = 0;
      for (const Trajectory& each : plain) mean += (each.*errors)[j] / std::ssize(plain);
      ASSERT_NEAR(ValueOf(results, name, j), mean, tolerance * mean) << name << ' ' << j;
    }
  }
}

// The same family in other units: x' = Dx, and θ'_i = θ_i / size_i.
Study InUnits(Study study, const Vector& units, const Vector& sizes) {
  const Matrix D = units.asDiagonal();
  const Matrix D_inverse = units.cwiseInverse().asDiagonal();
  Family& family = study.system.family;
  const auto convert = [&](Plant& plant, double size) {
    plant = {size * D * plant.A * D_inverse, size * D * plant.B};
  };
  convert(family.nominal, 1);
  for (int i = 0; i < family.dimension(); ++i) convert(family.parameters[i], sizes[i]);
  family.Q = D_inverse * family.Q * D_inverse;
  study.noise.W = D * study.noise.W * D;
  study.system.x0 = D * study.system.x0;
  study.truth = FixedAt(0.05 * Vector::Ones(sizes.size()).cwiseQuotient(sizes.cwiseMax(1)));
  return study;
}

class Restated : public kernels::EveryKernel {
 protected:
  static void ExpectAgreement(const Study& family, const std::string& policy, int trajectories = 3,
                              double tolerance = 1e-9) {
    SCOPED_TRACE(std::to_string(family.system.family.states()) + " states, " + policy);
    Study study = With(family, policy, {150}, trajectories);
    study.sampling.keep_trajectories = true;
    const Dataset results = Results(study, 1, kernel().target);
    ASSERT_EQ(results.Get("simd_target"), kernel().target);
    const Plan plan = MakePlan(study);
    std::vector<restated::Trajectory> plain;
    double cost_regret = 0;
    for (int i = 0; i < trajectories; ++i) {
      const double loss = plain.emplace_back(restated::Simulate(plan, kernel(), i)).loss;
      ASSERT_NEAR(ValueOf(results, "bellman_loss", i), loss, tolerance * loss) << i;
      cost_regret += plain.back().cost_regret / trajectories;
    }
    EXPECT_NEAR(ValueOf(results, "cost_regret_mean"), cost_regret,
                tolerance * std::abs(cost_regret));
    ExpectSameErrors(results, plain, tolerance);
  }
};

TEST_P(Restated, EveryLearnerAgreesInEveryLane) {
  for (const std::string& learner : kEachLearner) ExpectAgreement(Dense(3, 2, 3, 1), learner, 19);
}

TEST_P(Restated, EveryLearnerAgreesAtEverySize) {
  for (const int n : {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 17}) {
    const Study study = Dense(n, 1 + n / 3, std::min(n, 4), 1);
    for (const std::string& learner : kEachLearner) ExpectAgreement(study, learner, 2);
  }
}

TEST_P(Restated, LearnersAgreeOnALargePlant) {
  const Study study = Dense(33, 5, 2);
  ExpectAgreement(study, "kind='fce', first_epoch=50, growth=2, rho_max=0.3, matrix_radius=inf", 1);
  ExpectAgreement(study, kCeKeys + ", first_epoch=50, growth=2, ridge=3", 1);
}

TEST_P(Restated, EveryLearnerAgreesWithMoreInputsThanStates) {
  for (const std::string& learner : kEachLearner) ExpectAgreement(Dense(2, 5, 3, 2), learner);
}

TEST_P(Restated, FceAgreesUnderEveryLaw) {
  for (const Law law : {Law::kUniform, Law::kLaplace, Law::kRademacher, Law::kStudentT}) {
    Study study = Dense(3, 1, 2, 1);
    study.noise.law = law;
    study.noise.degrees = law == Law::kStudentT ? 3 : 0;
    ExpectAgreement(study, kEachLearner[0] + kWarmupKeys);
  }
}

TEST_P(Restated, SingularSumsTakeThePseudoInverse) {
  for (const std::string first : {", first_epoch=1", ", first_epoch=2", ", first_epoch=3"}) {
    ExpectAgreement(Dense(6, 2, 3, 1), kFceKeys + first, 19, 1e-7);
    ExpectAgreement(Dense(6, 2, 3, 1), kPooledKeys + first, 3, 1e-7);
  }
  Study discrete = Paper();
  discrete.noise.law = Law::kRademacher;
  discrete.truth = FixedAt(VectorOf({0.1, 0}));
  ExpectAgreement(discrete, kFceKeys + ", first_epoch=3", 19);
}

TEST_P(Restated, FceAgreesAsRemark3AndWithExplorationOrAWarmUp) {
  const Study study = Dense(4, 2, 3, 1);
  const std::string explores = ", exploration_std=0.3, exploration_decay=0.1";
  ExpectAgreement(study, "kind='fce', growth=2, fixed_radius=0.375, matrix_radius=0.7");
  ExpectAgreement(study, kEachLearner[0] + explores);
  ExpectAgreement(study, kEachLearner[0] + kWarmupKeys);
  ExpectAgreement(study, kEachLearner[1] + explores + kWarmupKeys);
}

TEST_P(Restated, CeAgreesUnpooledOnLinearEpochsAndWithoutARidge) {
  const Study study = Dense(3, 2, 3, 2);
  ExpectAgreement(study, kCeKeys + ", first_epoch=12, growth=2, ridge=1, pool=false");
  ExpectAgreement(study, kCeKeys + ", first_epoch=9, growth='linear', ridge=1");
  ExpectAgreement(study, kCeKeys + ", first_epoch=9, growth=1.7, ridge=0" + kWarmupKeys);
  ExpectAgreement(study, kEachLearner[3] + kWarmupKeys);
}

TEST_P(Restated, EveryLearnerAgreesWhenWholeColumnsAreUnknown) {
  for (Study study :
       {UnknownColumns(1, 1, 0, 2), UnknownColumns(3, 2, 0, 5), UnknownColumns(3, 2, 0, 3),
        UnknownColumns(3, 2, 3, 2), UnknownColumns(2, 3, 2, 3), UnknownColumns(5, 2, 3, 3)}) {
    ASSERT_GT(MakePlan(With(study, "kind='nominal'", {1})).nominal.basis.row_space.rows, 0);
    for (int k = 0; k < 3; ++k) ExpectAgreement(study, kEachLearner[k]);
    study.noise.W = Matrix(Vector(study.noise.W.diagonal()).asDiagonal());
    ExpectAgreement(study, kEachLearner[3]);
  }
}

// With its true plant as matrices, so that no ball is the prior.
Study AsMatrices(Study study) {
  study.truth = {{},
                 {},
                 0,
                 study.system.family.At(study.truth.radii[0] *
                                        std::get<1>(study.truth.directions)[0].normalized())};
  return study;
}

Study WithDiagonalNoise(Study study) {
  study.noise.W = Matrix(Vector(study.noise.W.diagonal()).asDiagonal());
  return study;
}

TEST_P(Restated, LearnersAgreeUnderEachKindOfPrior) {
  const std::string timetable = ", first_epoch=10, growth=1.5, rho_max=inf";
  for (const auto& [n, m] : {std::pair(1, 1), {2, 3}, {3, 1}, {5, 2}}) {
    const Study entries = AsMatrices(UnknownColumns(n, m, 0, n + m));
    std::vector<Study> studies{entries, WithDiagonalNoise(entries), entries,
                               WithDiagonalNoise(entries), AsMatrices(Dense(n, m, 1, 1))};
    for (Study& stated : std::span(studies).subspan(2)) {
      stated.system.deviations = Vector::LinSpaced(stated.system.family.dimension(), 0.05, 0.3);
    }
    for (const Study& study : studies) {
      for (const char* keys : {"kind='dual'", "kind='thompson', scale=0.7", "kind='dual', ridge=9",
                               "kind='ce', exploration_std=0.3, exploration_decay=0"}) {
        ExpectAgreement(study, keys + timetable, 2, 1e-7);
      }
    }
  }
}

TEST_P(Restated, DualAgreesWithoutAModel) {
  for (const int n : {1, 3, 9}) {
    Study study = AsMatrices(WithDiagonalNoise(UnknownColumns(n, 2, 0, n + 2)));
    Family& family = study.system.family;
    study.system.gain = 0.8 * restated::IterateRiccati(family, Vector::Zero(family.dimension())).K;
    study.system.has_model = false;
    family.nominal = {0 * family.nominal.A, 0 * family.nominal.B};
    const std::string keys = "kind='dual', first_epoch=24, growth=1.25, rho_max=inf";
    ExpectAgreement(study, keys, 2, 1e-6);
    ExpectAgreement(study, keys + ", warmup={steps=900, exploration_std=1}", 2, 1e-6);
  }
}

TEST_P(Restated, OptimisticPoliciesAgreeAtSeveralSizes) {
  const std::string shared = ", first_epoch=30, growth=2, ridge=20, rho_max=0.3";
  for (const auto& [n, m] : {std::pair(1, 1), {2, 3}, {4, 2}, {7, 3}}) {
    Study study = UnknownColumns(n, m, 0, n + m);
    Family& family = study.system.family;
    family.parameters.clear();
    family.unknown = Unknown::kAB;
    study.system.gain = restated::IterateRiccati(family, Vector::Zero(family.dimension())).K;
    ExpectAgreement(study, "kind='irlqr', g1=1, g2=0.05" + shared, 2);
    ExpectAgreement(study, "kind='ofu', ellipsoid=0.5" + shared, 1, 1e-6);
    // The kernel meets LagLQ's constraint to 1e-4.
    ExpectAgreement(study, "kind='laglq', beta=0.5, penalty=1" + shared, 1, 1e-3);
  }
}

// Negating a parameter hides the Kronecker structure, and changes no law.
TEST(ThompsonSampling, HasOneLawWithOrWithoutTheKroneckerStructure) {
  Study study = With(UnknownColumns(2, 1, 0, 3), kEachLearner[3], {150}, 8000);
  study.truth.radii = {0};
  study.noise.W << 1, 0.4, 0.4, 0.2;
  const Dataset kronecker = Results(study);
  study.system.family.parameters[0].A *= -1;
  const Dataset dense = Results(study);
  EXPECT_TRUE(
      Agree(EstimateOf(kronecker, "bellman_loss"), EstimateOf(dense, "bellman_loss"), 0.015));
  EXPECT_TRUE(Agree(EstimateOf(kronecker, "parameter_error", 3),
                    EstimateOf(dense, "parameter_error", 3), 0.015));
}

TEST_P(Restated, EveryLearnerAgreesWithRedundantParameters) {
  Study study = Dense(3, 2, 2, 1);
  Family& family = study.system.family;
  family.parameters.push_back(family.Change(VectorOf({1, -2, 0.5})));
  family.parameters.push_back(family.Change(Vector::Zero(4)));
  study.truth = FixedAt(VectorOf({0.05, -0.02, 0.03, 0.02, 0.04}));
  for (const std::string& learner : kEachLearner) ExpectAgreement(study, learner);
  ExpectAgreement(study, kCeKeys + ", first_epoch=20, growth=2, ridge=0");
}

// The first epoch shows nothing of the invisible part, so the answer is that of least norm.
TEST_P(Restated, CeAgreesWithNeitherARidgeNorExploration) {
  for (const Study& study : {Dense(3, 2, 2, 2), UnknownColumns(3, 2, 0, 5)}) {
    ExpectAgreement(study,
                    "kind='ce', first_epoch=75, growth=2, exploration_std=0, ridge=0, "
                    "rho_max=0.3");
  }
}

TEST_P(Restated, EveryLearnerAgreesWithBadlyScaledStates) {
  const Study study = InUnits(Dense(3, 2, 3, 1), VectorOf({1e-3, 1, 1e3}), Vector::Ones(4));
  ExpectAgreement(study, "kind='fce', first_epoch=20, growth=2, rho_max=0.3, matrix_radius=inf", 19,
                  1e-6);
  for (int k = 1; k < 4; ++k) ExpectAgreement(study, kEachLearner[k], 3, 1e-6);
}

TEST_P(Restated, EveryLearnerAgreesWithBadlyScaledParameters) {
  for (const int invisible : {0, 1}) {
    const Study study = InUnits(Dense(3, 2, 4 - invisible, invisible), Vector::Ones(3),
                                VectorOf({1e-4, 1, 1e4, 1}));
    for (const std::string& learner : kEachLearner) ExpectAgreement(study, learner, 3, 1e-6);
  }
}

INSTANTIATE_TEST_SUITE_P(On, Restated, kernels::KernelIndices(), kernels::TargetName);

}  // namespace
}  // namespace regretta::examples
