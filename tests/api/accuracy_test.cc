// Losses on plants that are fast-sampled, badly scaled or far from normal.
#include <gtest/gtest.h>

#include "engine/model/wide_matrix.h"
#include "engine/plan/plan.h"
#include "tests/api/results.h"

namespace regretta::examples {
namespace {

// dx = (Ax + Bu) dt + B dw under a zero-order hold, with the input's gain 20% above the nominal
// one. The series are summed at a step short enough for them to settle quickly.
Study Sampled(const Matrix& A, const Matrix& B, double dt) {
  constexpr int kTerms = 24;
  const Eigen::Index n = A.rows();
  std::vector<Matrix> terms{Matrix::Identity(n, n)};  // (A dt)^k / k!
  while (terms.size() < kTerms)
    terms.emplace_back(terms.back() * A * (dt / static_cast<double>(terms.size())));
  Study study;
  Plant plant{Matrix::Zero(n, n), Matrix::Zero(n, B.cols())};
  study.noise.W = Matrix::Zero(n, n);
  for (int i = 0; i < kTerms; ++i) {
    plant.A += terms[i];
    plant.B += terms[i] * B * (dt / (i + 1));
    for (int j = 0; j < kTerms; ++j)
      study.noise.W += terms[i] * B * Matrix(terms[j] * B).transpose() * (dt / (i + j + 1));
  }
  study.system.family = {plant,
                         {{Matrix::Zero(n, n), plant.B}},
                         Matrix::Identity(n, n),
                         Matrix::Identity(B.cols(), B.cols())};
  study.truth = FixedAt(VectorOf({0.2}));
  return study;
}

Study TripleIntegrator(double hertz) {
  return Sampled(Matrix{{0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, VectorOf({0, 0, 1}), 1 / hertz);
}

// The Bellman loss of nominal feedback over 2^doublings steps, in double-double arithmetic.
double WideLoss(const Study& study, int doublings) {
  const Family& family = study.system.family;
  const Plant truth = family.At(VectorOf({0.2}));
  const Matrix K0 = std::get<Lqr>(SolveLqr(family.nominal, family.Q, family.R)).K;
  const Lqr best = std::get<Lqr>(SolveLqr(truth, family.Q, family.R));
  WideMatrix power = Widened(truth.A) - Widened(truth.B) * Widened(K0);
  WideMatrix covariance = Widened(study.noise.W);
  WideMatrix sum = Widened(0 * study.noise.W);
  for (int k = 0; k < doublings; ++k) {
    sum += power * sum * power.transpose() + dd_real(std::ldexp(1, k)) * covariance;
    covariance += power * covariance * power.transpose();
    power = power * power;
  }
  const WideMatrix gap = Widened(K0 - best.K);
  return (best.S * Rounded(gap * sum * gap.transpose())).trace();
}

double HeldLoss(const Study& study, std::int64_t horizon) {
  const Dataset results = Results(With(study, "kind='nominal'", {horizon}));
  EXPECT_EQ(CountOf(results, "unstable_epochs"), 0);
  return ValueOf(results, "bellman_loss_mean");
}

// The value is from 80-digit arithmetic.
TEST(FastSampling, LeavesTheLossOfATripleIntegratorRight) {
  EXPECT_NEAR(HeldLoss(TripleIntegrator(100), 65536), 623.9679349828, 1e-6);
}

TEST(FastSampling, LeavesTheLossOfRandomPlantsRightFrom10HzTo20kHz) {
  Dice dice(2027);
  for (const double hertz : {10, 100, 1000, 5000, 20'000}) {
    for (int n = 2; n <= 5; ++n) {
      const Study study = Sampled(3 * dice(n, n), dice(n, 1 + n / 4), 1 / hertz);
      const double expected = WideLoss(study, 20);
      EXPECT_NEAR(HeldLoss(study, 1 << 20), expected, 1e-7 * expected)
          << n << " states at " << hertz << " Hz";
    }
  }
}

// A fourth-order lag at 100 Hz, with Q = C'C. The value is from 80-digit arithmetic.
TEST(CompanionForm, LeavesTheLossRight) {
  Study study = Sampled(Matrix::Zero(4, 4), VectorOf({1, 0, 0, 0}), 1);
  Family& family = study.system.family;
  family.nominal.A << 3.901483479756756, -5.7078521751924605, 3.7112058851480647,
      -0.9048374180359608, Matrix::Identity(3, 4);
  const Vector C = VectorOf({1.668072301643526e-19, 1.798609409626757e-18, 1.7629895171667445e-18,
                             1.5709486580708543e-19});
  family.Q = C * C.transpose() / C(0);
  study.noise.W.setIdentity();
  EXPECT_NEAR(HeldLoss(study, 65536), 1.3109454258e-4, 1e-10);
}

// The value is that of Algorithm 1 in NumPy, with least squares by QR on the states themselves.
// Sums formed where W = I lose so many digits that FCE's estimate stalls, and its loss comes out as
// 417.
TEST(FastSampling, LeavesTheLossOfFceRightOverLongEpochs) {
  const Study study = With(TripleIntegrator(200),
                           "kind='fce', rho_max=0.6768, matrix_radius=0.03149", {65536}, 1024);
  EXPECT_TRUE(Agree(EstimateOf(Results(study), "bellman_loss"), {376.2, 2.2}, 0.02));
}

TEST(FastSampling, LeavesSteppingTheReducedEstimatorAndLeapsInAgreement) {
  Study study = With(TripleIntegrator(200),
                     "kind='fce', first_epoch=512, rho_max=0.3, matrix_radius=inf", {8192}, 1000);
  const Dataset plain = Results(study);
  EXPECT_EQ(CountOf(plain, "unstable_epochs"), 0);
  EXPECT_TRUE(Agree(EstimateOf(plain, "realized_regret"), EstimateOf(plain, "cost_regret"), 10));
  EXPECT_TRUE(Agree(EstimateOf(ReducedResults(study), "regret"), EstimateOf(plain, "regret"), 0.2));

  // Nominal feedback, as a learner that cannot move, leapt through epochs of 2^24 steps.
  const double held = HeldLoss(study, std::int64_t{1} << 26);
  study = With(study, "kind='fce', first_epoch=16777216, growth=1, rho_max=1e-12, matrix_radius=1",
               {1 << 26}, 16);
  study.sampling.leap_after = 1024;
  EXPECT_NEAR(ValueOf(Results(study), "bellman_loss_mean"), held, 1e-3 * held);
}

// The sums of a simulated epoch must hold the slow states and the fast ones at once.
TEST(FastSampling, LetsALearnerFindTheTruthAt20kHz) {
  const Study study =
      With(TripleIntegrator(20'000),
           "kind='ce', first_epoch=20000, exploration_std=30, rho_max=0.5", {200'000}, 16);
  const Dataset results = Results(study);
  EXPECT_LT(ValueOf(results, "final_parameter_error_mean"), 0.03);
  EXPECT_EQ(CountOf(results, "riccati_failures"), 0);
}

// A stable plant whose modes have time constants from 1 to 1,000 steps. Q weighs one output, and
// the noise enters along one direction. A cascade ends in that output.
// The one parameter changes the time constants and the input matrix.
Study StiffWithOneOutput(int n, int m, bool cascade, Dice& dice) {
  const auto powers_of_ten = [&](double middle, double spread) {
    const Vector exponents = dice(n, 1).normalized() * spread;
    return Vector(exponents.unaryExpr([&](double e) { return std::pow(10, middle + e); }));
  };
  const Matrix identity = Matrix::Identity(n, n);
  const Vector rates = powers_of_ten(-1.5, 1.5);
  Matrix mixing = identity + 0.5 * dice(n, n);
  if (cascade) mixing = Matrix(mixing.triangularView<Eigen::Lower>());
  const auto decay = [&](const Vector& shares) -> Matrix {
    return -mixing * shares.asDiagonal() * Solve(mixing, identity);
  };
  const Matrix output = cascade ? Matrix(identity.bottomRows(1)) : dice(1, n);
  const Matrix B = 0.1 * dice(n, m);
  Study study;
  study.system.family = {
      {identity + decay(rates), B},
      {{decay(rates.cwiseProduct(Vector(dice(n, 1)))), B.cwiseProduct(dice(n, m))}},
      Gram(output),
      Matrix::Identity(m, m)};
  study.noise.W = Gram(dice(1, n));
  study.truth = FixedAt(VectorOf({0.2}));
  return study;
}

// The same study, with each state multiplied by a factor of up to 10^±6.
Study InOtherUnits(Study study, Dice& dice) {
  Family& family = study.system.family;
  const Vector exponents = 6 * dice(family.states(), 1).normalized();
  const Matrix T = exponents.unaryExpr([](double e) { return std::pow(10, e); }).asDiagonal();
  const Matrix inverse = T.diagonal().cwiseInverse().asDiagonal();
  for (Plant* plant : {&family.nominal, &family.parameters.front()}) {
    *plant = {T * plant->A * inverse, T * plant->B};
  }
  family.Q = inverse * family.Q * inverse;
  study.noise.W = T * study.noise.W * T;
  return study;
}

TEST(OutputWeights, LeaveTheLossOfStiffPlantsRightInAnyUnits) {
  Dice dice(20);
  for (int trial = 0; trial < 40; ++trial) {
    const Study study = StiffWithOneOutput(3 + trial % 10, 1 + trial % 3, trial % 4 < 2, dice);
    const double expected = WideLoss(study, 12);
    EXPECT_NEAR(HeldLoss(study, 1 << 12), expected, 1e-8 * expected) << trial;
    EXPECT_NEAR(HeldLoss(InOtherUnits(study, dice), 1 << 12), expected, 1e-8 * expected) << trial;
  }
}

// A DC servo at 1 kHz, with the states angle, speed, current and the angle's integral. Only the
// last has a weight, which leaves P singular to 16 digits.
Study IntegralServo() {
  const Plant nominal{Matrix{{1, 0.000999030567238509, 4.5500395718932436e-05, 0},
                             {0, 0.9974410520819424, 0.07145429448356823, 0},
                             {0, -0.026065260210774495, 0.17867336671319412, 0},
                             {-0.001, -4.997372389306989e-07, -1.7068505547975074e-08, 1}},
                      VectorOf({4.876715870850021e-05, 0.13000113062552127, 1.364739352819764,
                                -1.309416924305531e-08})};
  const Plant truth{Matrix{{1, 0.0009994278558068978, 2.3810928415114255e-05, 0},
                           {0, 0.9985609632570418, 0.03398014757059625, 0},
                           {0, -0.02014245283083234, 0.06807067026870761, 0},
                           {-0.001, -4.998401266853258e-07, -9.363620307183686e-09, 1}},
                    VectorOf({3.344150109708459e-05, 0.08503903005397946, 1.2407316281044882,
                              -9.247412845682126e-09})};
  Study study;
  study.system.family = {nominal,
                         {{5 * (truth.A - nominal.A), 5 * (truth.B - nominal.B)}},
                         VectorOf({0, 0, 0, 1}).asDiagonal(),
                         Matrix::Identity(1, 1)};
  study.noise.W = VectorOf({1e-8, 0.0025, 1e-4, 1e-14}).asDiagonal();
  study.truth = FixedAt(VectorOf({0.2}));
  return study;
}

// The value is from the covariance recursion, with SciPy's gains.
TEST(OutputWeights, LeaveTheLossOfAServoWithIntegralActionRight) {
  EXPECT_NEAR(HeldLoss(IntegralServo(), 1000), 0.1950866, 1e-7);
}

TEST(OutputWeights, LetLearnersBeatTheNominalGain) {
  const double held = HeldLoss(IntegralServo(), 20'000);
  for (const char* policy : {"kind='ce'", "kind='pooled_fce'", "kind='dual'"}) {
    const Dataset results = Results(With(IntegralServo(), policy, {20'000}, 32));
    EXPECT_LT(ValueOf(results, "bellman_loss_mean"), held / 4) << policy;
    EXPECT_EQ(CountOf(results, "riccati_failures"), 0) << policy;
  }
}

TEST(OutputWeights, LeaveIndependentParametersIndependent) {
  Family family = IntegralServo().system.family;
  const Matrix A = family.nominal.A - Matrix::Identity(4, 4);
  family.parameters.push_back({A, 0 * family.nominal.B});
  family.parameters.push_back({0 * A, family.nominal.B});
  const Lqr lqr = std::get<Lqr>(SolveLqr(family.nominal, family.Q, family.R));
  const Structure structure = AnalyzeStructure(family, lqr, std::nullopt);
  EXPECT_EQ(structure.invisible_dimension(), 0);
  EXPECT_FALSE(structure.borderline.has_value());
}

TEST(SelfCheck, CatchesCoordinatesThatShrinkADirectionTooFar) {
  const Plan plan = MakePlan(With(IntegralServo(), "kind='nominal'", {1000}));
  const Vector x = plan.nominal.W_root.rowwise().sum();
  TruePlant truth = plan.truths.front();
  EXPECT_LT(HeldLossError(truth, plan.nominal.first_gain, x), 1e-10);

  // Where P = I.
  const Matrix root = ForgivingCholesky(truth.lqr.P);
  truth.frame =
      Frame(plan.study, plan.nominal, {root.transpose(), InvertLower(root).transpose(), {}});
  truth.frame.Write(truth.frame.coordinates().Of(truth.plant), truth.lqr, truth.coordinates,
                    truth.rows.data());
  EXPECT_GT(HeldLossError(truth, plan.nominal.first_gain, x), 1e-5);
}

TEST(SingularNoise, IsTheLimitOfDefiniteNoise) {
  Study study = With(Dense(3, 2, 3), "kind='nominal'", {2000}, 600);
  study.noise.W = Gram(Dice(5)(1, 3));
  const double exact = ValueOf(Results(study), "bellman_loss_mean");
  study.sampling.keep_trajectories = true;
  EXPECT_TRUE(Agree(EstimateOf(Results(study), "bellman_loss"), {exact, 0}, 0.01));
  study.sampling.keep_trajectories = false;
  study.noise.W += 1e-11 * Matrix::Identity(3, 3);
  EXPECT_NEAR(ValueOf(Results(study), "bellman_loss_mean"), exact, 1e-8 * exact);
}

// The equations without noise show these parameters exactly, and a pseudo-inverse would drop them.
TEST(SingularNoise, LetsAWeightedLearnerUseTheEquationsWithoutNoise) {
  for (const char* policy : {"kind='thompson'", "kind='dual'"}) {
    Study study = With(Dense(3, 2, 3), policy, {200}, 16);
    study.noise.W = Gram(Dice(5)(1, 3));
    EXPECT_LT(ValueOf(Results(study), "final_parameter_error_mean"), 1e-3) << policy;
  }
}

}  // namespace
}  // namespace regretta::examples
