// The prior: what it holds fixed, what the data may overrule, and that units do not matter.
#include <gtest/gtest.h>

#include "tests/api/results.h"

namespace regretta::examples {
namespace {

Study AllUnknown(const Matrix& W) {
  Study study = Dense(static_cast<int>(W.rows()), 2, 1);
  Family& family = study.system.family;
  family.parameters.clear();
  family.unknown = Unknown::kAB;
  study.noise.W = W;
  study.truth = {{}, {}, 0, Plant{0.85 * family.nominal.A, 1.2 * family.nominal.B}};
  return study;
}

// The states are multiplied by x, the inputs by u, and the first named parameter's change by 1e4.
Study InOtherUnits(Study study) {
  const Vector x = VectorOf({1e-3, 7, 300});
  const Vector u = VectorOf({50, 0.02});
  const auto convert = [](Matrix& X, const Vector& rows, const Vector& columns) {
    X = rows.asDiagonal() * X * columns.cwiseInverse().asDiagonal();
  };
  Family& family = study.system.family;
  std::vector<Plant*> plants{&family.nominal, &study.truth.plant.value()};
  for (Plant& parameter : family.parameters) plants.push_back(&parameter);
  for (Plant* plant : plants) {
    const double size = plants.size() > 2 && plant == plants[2] ? 1e4 : 1;
    convert(plant->A, size * x, x);
    convert(plant->B, size * x, u);
  }
  convert(family.Q, x.cwiseInverse(), x);
  convert(family.R, u.cwiseInverse(), u);
  convert(study.noise.W, x, x.cwiseInverse());
  if (study.system.gain) convert(*study.system.gain, u, x);
  study.system.x0 = x.asDiagonal() * study.system.x0;
  return study;
}

double LossOf(const Study& study, const std::string& policy, std::int64_t horizon = 2000) {
  return ValueOf(Results(With(study, policy, {horizon}, 16)), "bellman_loss_mean");
}

// A default deviation of the input noise is rounded to four digits, hence the tolerance.
void ExpectFreeOfUnits(const Study& study, const std::string& policy) {
  EXPECT_NEAR(LossOf(InOtherUnits(study), policy) / LossOf(study, policy), 1, 0.02) << policy;
}

TEST(TheDefaultPrior, IsFreeOfUnits) {
  Study named = Dense(3, 2, 3, 1);
  named.truth = {{}, {}, 0, named.system.family.At(VectorOf({0.1, -0.1, 0.05, 0.1}))};
  for (const Study& study :
       {named, AllUnknown(named.noise.W), AllUnknown(Matrix::Identity(3, 3))}) {
    for (const std::string kind : {"dual", "thompson", "pooled_fce", "ce"}) {
      ExpectFreeOfUnits(study, "kind='" + kind + "'");
    }
    ExpectFreeOfUnits(study, "kind='dual', warmup={}");
  }
}

TEST(TheDefaultPrior, IsFreeOfUnitsWithoutAModel) {
  Study study = AllUnknown(Dense(3, 2, 1).noise.W);
  Family& family = study.system.family;
  study.system.gain = std::get<Lqr>(SolveLqr(family.nominal, family.Q, family.R)).K;
  study.system.has_model = false;
  family.nominal = {0 * family.nominal.A, 0 * family.nominal.B};
  for (const char* policy : {"kind='dual'", "kind='ce', warmup={}", "kind='thompson', warmup={}"}) {
    ExpectFreeOfUnits(study, policy);
  }
}

// All but three entries of [A B], out of order, in units of their own and under unequal noises.
Study ListedEntries(int n) {
  Study study = AllUnknown(Vector::LinSpaced(n, 0.1, 3).asDiagonal());
  Family& family = study.system.family;
  family.unknown = Unknown::kListed;
  for (int k = 3; k < n * (n + 2); ++k) {
    Matrix change = Matrix::Zero(n, n + 2);
    change(k * 7 % change.size()) = k % 2 == 0 ? 0.1 * k : -1;
    family.parameters.push_back(Plant::Split(change, n));
  }
  study.truth.plant = family.At(Vector::LinSpaced(family.dimension(), -0.02, 0.01));
  return study;
}

// An entry of 1e-100 changes no number, but its parameter is no longer a single entry.
Study SolvedTogether(Study study) {
  study.system.family.parameters[0].A(0, 0) = 1e-100;
  return study;
}

TEST(ListedEntries, GiveTheSameLossByRowsAsTogether) {
  for (const Study& study : {ListedEntries(3), ListedEntries(8)}) {
    for (const char* policy : {"kind='dual'", "kind='dual', ridge=30", "kind='ce'"}) {
      EXPECT_NEAR(LossOf(study, policy, 200) / LossOf(SolvedTogether(study), policy, 200), 1, 1e-6)
          << policy;
    }
  }
}

// The two forms take other normals for a draw, so only the means agree.
TEST(ListedEntries, AreDrawnAsWidelyByRowsAsTogether) {
  const auto error = [](const Study& study) {
    return ValueOf(Results(With(study, "kind='thompson'", {50}, 1024)),
                   "final_parameter_error_mean");
  };
  EXPECT_NEAR(error(ListedEntries(3)) / error(SolvedTogether(ListedEntries(3))), 1, 0.1);
}

// The model misses a coupling altogether.
Study WithAWrongZero(const std::string& uncertainty) {
  return ParseStudy(R"(
truth = {A = [[0.9, 0.3], [0, 0.7]]}
study = {horizons = 1}
system = {A = [0.9, 0.7], B = 1, Q = 1, R = 1, unknown = "AB")" +
                        uncertainty + "}",
                    "zero");
}

TEST(TheDefaultPrior, LetsTheDataOverruleAZero) {
  const Study study = WithAWrongZero("");
  const double held = LossOf(study, "kind='nominal'", 50000);
  for (const std::string kind : {"dual", "thompson", "pooled_fce", "ce"}) {
    EXPECT_LT(LossOf(study, "kind='" + kind + "'", 50000), 0.2 * held) << kind;
  }
}

TEST(AStatedPrior, KeepsWhatItCallsKnownUnlessARidgeReplacesIt) {
  Study study = WithAWrongZero(", uncertainty = 0");
  study.sampling.keep_trajectories = true;  // so that the held gain meets the same noise
  for (const double correlation : {0.0, 0.5}) {
    study.noise.W = Matrix{{1, correlation}, {correlation, 1}};
    const double held = LossOf(study, "kind='nominal'");
    for (const std::string kind :
         {"'dual'", "'thompson'", "'pooled_fce'", "'ce', exploration_std=0"}) {
      EXPECT_NEAR(LossOf(study, "kind=" + kind) / held, 1, 1e-6) << kind;
      EXPECT_LT(LossOf(study, "ridge=100, kind=" + kind), 0.7 * held) << kind;
    }
  }
}

}  // namespace
}  // namespace regretta::examples
