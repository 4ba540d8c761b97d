// Each way of writing a study gives the values that it means.
#include <filesystem>

#include "tests/study/sample.h"

namespace regretta {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Horizons = std::vector<std::int64_t>;

Rows DirectionsOf(const Study& study) {
  Rows rows;
  for (const Vector& v : std::get<std::vector<Vector>>(study.truth.directions)) {
    rows.emplace_back(v.data(), v.data() + v.size());
  }
  return rows;
}

TEST(StudyForms, EveryShippedStudyReads) {
  int count = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(REGRETTA_SOURCE_DIR "/configs")) {
    if (entry.path().extension() != ".toml") continue;
    EXPECT_THAT(RefusalOf([&] { ReadStudy(entry.path()); }), IsEmpty());
    ++count;
  }
  EXPECT_GE(count, 10);
}

TEST(StudyForms, KeysLeftOutTakeTheirDefaults) {
  const Study study = ParseStudy(
      Sample({{"W", ""}, {"name = \"nu", ""}, {"directions", ""}, {"trajectories", ""}}), "s.toml");
  EXPECT_EQ(RowsOf(study.system.x0), (Rows{{0}, {0}}));
  EXPECT_EQ(RowsOf(study.noise.W), (Rows{{1, 0}, {0, 1}}));
  EXPECT_EQ(RowsOf(study.system.family.parameters[0].B), (Rows{{0}, {0}}));
  EXPECT_THAT(study.system.parameter_names, ElementsAre("mu", "theta2"));
  EXPECT_TRUE(std::holds_alternative<Truth::Axes>(study.truth.directions));
  EXPECT_EQ(study.sampling.trajectories, 10000);
  EXPECT_EQ(study.policies[0].name, "fce");
  EXPECT_FALSE(study.policies[0].c_rho);
}

TEST(StudyForms, AllSpellingsOfAMatrixAgree) {
  for (const char* line : {
           "A = [[0.6, -1], [0, 0.1]]",
           "A = [[0.6, \u22121],\u00A0[0, 1e\u22121]]",
           "A = '[0.6 -1; 0 0.1]'",
           "A = '0.6, -1; 0, .1;'",
           "A = '[+6e-1,\t\u22121.;0 0.1];'",
           "A = \"[0.6 0; -1 0.1]'\"",
           "A = '''[\r\n0.6 -1  % first; row\r\n0 ... goes on\r\n 0.1;\r\n]'''",
       }) {
    EXPECT_EQ(RowsOf(Read("A = [[0.6", line).system.family.nominal.A), (Rows{{0.6, -1}, {0, 0.1}}))
        << line;
  }
}

TEST(StudyForms, AFlatListIsADiagonalAColumnOrARow) {
  const Study study = ParseStudy(Sample({{"A = [[0.6", "A = [0.6, 0.1]"},
                                         {"B = [[1]", "B = [1, 2]\nx0 = [3, 4]"},
                                         {"kind", "kind = 'fixed'\ngain = [0.3, 0.1]"}}),
                                 "s.toml");
  EXPECT_EQ(RowsOf(study.system.family.nominal.A), (Rows{{0.6, 0}, {0, 0.1}}));
  EXPECT_EQ(RowsOf(study.system.family.nominal.B), (Rows{{1}, {2}}));
  EXPECT_EQ(RowsOf(study.system.x0), (Rows{{3}, {4}}));
  EXPECT_EQ(RowsOf(*study.policies[0].gain), (Rows{{0.3, 0.1}}));
}

TEST(StudyForms, ANumberTakesItsSizeFromThePlant) {
  const auto family = [](const std::string& plant) {
    return ParseStudy("[system]\nQ = 2\nR = 3\nx0 = 0\n" + plant, "s.toml", Needs::kSystem)
        .system.family;
  };
  EXPECT_EQ(RowsOf(family("A = 0.5\nB = 1").Q), (Rows{{2}}));
  EXPECT_EQ(RowsOf(family("A = 0.5\nB = [1, 0]").nominal.A), (Rows{{0.5, 0}, {0, 0.5}}));
  EXPECT_EQ(RowsOf(family("A = [0.5, 0]\nB = 4").nominal.B), (Rows{{4, 0}, {0, 4}}));
  EXPECT_EQ(RowsOf(family("A = 0.5\nB = [[1, 1]]").R), (Rows{{3, 0}, {0, 3}}));
  EXPECT_EQ(RowsOf(*Read("kind", "kind = 'fixed'\ngain = 0").policies[0].gain), (Rows{{0, 0}}));
}

TEST(StudyForms, AnInvisibleParameterHasAEqualToBTimesTheNominalGain) {
  EXPECT_THAT(RowsOf(ParseStudy(Sample({}), "s.toml").system.family.parameters[1].A),
              ElementsAre(ElementsAre(0, 0), ElementsAre(DoubleNear(0.3, 1e-15), 0)));
}

TEST(StudyForms, UnknownMakesAParameterOfEachEntryRowByRow) {
  const auto system = [](const std::string& unknown) {
    const std::string plant = "[system]\nA = 0.5\nB = [1, 0]\nQ = 1\nR = 1\nparameter = []\n";
    return ParseStudy(plant + "unknown = '" + unknown + "'", "s.toml", Needs::kSystem).system;
  };
  const System both = system("AB");
  EXPECT_THAT(both.parameter_names,
              ElementsAre("A[1,1]", "A[1,2]", "A[2,1]", "A[2,2]", "B[1,1]", "B[2,1]"));
  EXPECT_EQ(RowsOf(both.family.Parameter(1).A), (Rows{{0, 1}, {0, 0}}));
  EXPECT_EQ(RowsOf(both.family.Parameter(5).A), (Rows{{0, 0}, {0, 0}}));
  EXPECT_EQ(RowsOf(both.family.Parameter(5).B), (Rows{{0}, {1}}));
  EXPECT_EQ(system("A").family.dimension(), 4);
  EXPECT_THAT(system("B").parameter_names, ElementsAre("B[1,1]", "B[2,1]"));
}

TEST(StudyForms, ThetaIsOneDirectionWithItsNormAsTheRadius) {
  const Study study = Read(kSampleTruth, "theta = [3, -4]");
  EXPECT_EQ(DirectionsOf(study), (Rows{{3, -4}}));
  EXPECT_THAT(study.truth.radii, ElementsAre(5));
  EXPECT_EQ(study.truth.decay, 0);
  for (const char* zero : {"theta = [0, 0]", "theta = 0"}) {
    const Study nominal = Read(kSampleTruth, zero);
    EXPECT_EQ(DirectionsOf(nominal), (Rows{{1, 0}}));
    EXPECT_THAT(nominal.truth.radii, ElementsAre(0));
  }
}

TEST(StudyForms, DirectionsAreListedCountedOrNamed) {
  EXPECT_EQ(DirectionsOf(Read("directions", "directions = [1, 2]")), (Rows{{1, 2}}));
  EXPECT_EQ(DirectionsOf(Read("directions", "directions = '[1 2; 3 4]'")), (Rows{{1, 2}, {3, 4}}));
  EXPECT_EQ(std::get<Truth::Spread>(Read("directions", "directions = 24").truth.directions).count,
            24);
  using enum Truth::Subspace;
  for (const auto& [line, subspace] : {std::pair{"directions = 'visible'", kVisible},
                                       std::pair{"directions = 'invisible'", kInvisible},
                                       std::pair{"directions = 'harmful'", kHarmful}}) {
    EXPECT_EQ(std::get<Truth::Subspace>(Read("directions", line).truth.directions), subspace);
  }
}

TEST(StudyForms, WithOneParameterAFlatListHoldsSeveralDirections) {
  const std::string text =
      "[system]\nA = 0.5\nB = 1\nQ = 1\nR = 1\nunknown = 'A'\n[truth]\ndirections = [1, -1]";
  EXPECT_EQ(DirectionsOf(ParseStudy(text, "s.toml", Needs::kSystem)), (Rows{{1}, {-1}}));
}

TEST(StudyForms, HorizonsComeOutIncreasing) {
  for (const auto& [line, horizons] : std::vector<std::pair<const char*, Horizons>>{
           {"horizons = 1e6", {1000000}},
           {"horizons = [8, 2, 8, 4.0]", {2, 4, 8}},
           {"horizons = { from = 512, to = 4095 }", {512, 1024, 2048}},
           {"horizons = { from = 1e2, to = 1e3, factor = 3.16227766 }", {100, 316, 1000}},
           {"horizons = { from = 1, to = 3, factor = 1.1 }", {1, 2, 3}},
           {"horizons = { from = 50, to = 220, step = 50 }", {50, 100, 150, 200}},
           {"horizons = { from = 1, to = 3, step = 1 }", {1, 2, 3}},
           {"horizons = 1_125_899_906_842_624", {std::int64_t{1} << 50}},
       }) {
    EXPECT_EQ(Read("horizons", line).sampling.horizons, horizons) << line;
  }
}

TEST(StudyForms, EachKeyOfTheStudyTableReachesItsField) {
  const Sampling sampling = Read("trajectories",
                                 "trajectories = 1e6\nseed = 9007199254740993\nleap_after = 64\n"
                                 "relative_stderr = 0.01\nestimator = 'reduced'")
                                .sampling;
  EXPECT_EQ(sampling.trajectories, 1000000);
  EXPECT_EQ(sampling.seed, 9007199254740993U);
  EXPECT_EQ(sampling.leap_after, 64);
  EXPECT_EQ(sampling.relative_stderr, 0.01);
  EXPECT_EQ(sampling.estimator, Estimator::kReduced);
  EXPECT_TRUE(Read("trajectories", "keep_trajectories = true").sampling.keep_trajectories);
}

TEST(StudyForms, EachKeyOfAPolicyReachesItsField) {
  const std::vector<Policy> policies = Read("kind", R"(kind = "FCE"
first_epoch = 16
growth = 1.5
c_rho = 2
rho_max = 3
matrix_radius = inf
[[policy]]
kind = "ce"
growth = "linear"
exploration_std = 4
exploration_decay = 5
pool = false
ridge = 6
warmup = { steps = 7, exploration_std = 8, gain = [9, 10] }
[[policy]]
kind = "thompson"
scale = 11
warmup = {}
[[policy]]
kind = "fce"
name = "Remark 3"
fixed_radius = "truth")")
                                           .policies;
  ASSERT_EQ(policies.size(), 4);
  const Policy& fce = policies[0];
  EXPECT_EQ(fce.kind, "fce");
  EXPECT_EQ(fce.first_epoch, 16);
  EXPECT_EQ(std::get<double>(fce.growth.value()), 1.5);
  EXPECT_EQ(fce.c_rho, 2);
  EXPECT_EQ(fce.rho_max, 3);
  EXPECT_EQ(fce.matrix_radius, std::numeric_limits<double>::infinity());
  const Policy& ce = policies[1];
  EXPECT_TRUE(std::holds_alternative<Policy::Linear>(ce.growth.value()));
  EXPECT_EQ(ce.exploration_std, 4);
  EXPECT_EQ(ce.exploration_decay, 5);
  EXPECT_EQ(ce.pool, false);
  EXPECT_EQ(ce.ridge, 6);
  EXPECT_EQ(ce.warmup.value().steps, 7);
  EXPECT_EQ(ce.warmup.value().exploration_std, 8);
  EXPECT_EQ(RowsOf(ce.warmup.value().gain.value()), (Rows{{9, 10}}));
  EXPECT_EQ(policies[2].scale, 11);
  EXPECT_FALSE(policies[2].warmup.value().steps);
  EXPECT_TRUE(std::holds_alternative<Policy::TruthRadius>(policies[3].fixed_radius.value()));
}

TEST(StudyForms, ALawBringsItsOwnKey) {
  const Noise heavy = Read("W", "law = 'Student-t'\ndegrees = 2.5").noise;
  EXPECT_EQ(heavy.law, Law::kStudentT);
  EXPECT_EQ(heavy.degrees, 2.5);
  const Noise tape = Read("W", "law = 'recorded'\nsamples = '1 2; 3 4; 5 6; 7 8'").noise;
  EXPECT_EQ(tape.law, Law::kRecorded);
  EXPECT_EQ(RowsOf(tape.samples), (Rows{{1, 2}, {3, 4}, {5, 6}, {7, 8}}));
}

TEST(StudyForms, ARecordingGivesWUnlessItIsStated) {
  const std::string tape = "law = 'recorded'\nsamples = '1 2; 3 4; 5 6; 7 8'";
  EXPECT_EQ(RowsOf(Read("W", tape).noise.W), (Rows{{21, 25}, {25, 30}}));
  EXPECT_EQ(RowsOf(Read("W", tape + "\nW = 2").noise.W), (Rows{{2, 0}, {0, 2}}));
  ExpectOneEach({
      {"W", "law = 'recorded'\nsamples = '0 0; 0 0; 0 0; 0 0'", "samples is all zero"},
      {"W", "law = 'recorded'\nsamples = '1e99 0; 0 0; 0 0; 0 0'", "samples must have a mean"},
  });
}

TEST(StudyForms, ACountMayBeWholeButForRoundOff) {
  const std::string line = "horizons = [31.999999999999996, 64.00001, 1099511627776.004]";
  EXPECT_EQ(Read("horizons", line).sampling.horizons, (Horizons{32, 64, 1099511627776}));
  ExpectOneEach({
      {"horizons", "horizons = [64.001]", "must be a whole number"},
      {"horizons", "horizons = [1000000000.1]", "must be a whole number"},
  });
}

TEST(StudyForms, AWeightLosesTheRoundOffOfSinglePrecisionInAnyUnits) {
  const Matrix Q = Read("Q", "Q = [[1e-12, 3.0000001], [3.0000004, 9e12]]").system.family.Q;
  EXPECT_EQ(Q(0, 1), Q(1, 0));
  EXPECT_NEAR(Q(0, 1), 3, 1e-6);
  EXPECT_NEAR(Q(0, 0) * Q(1, 1), Q(0, 1) * Q(0, 1), 1e-13);
  ExpectOneEach({
      {"Q", "Q = [[1e-12, 3.001], [3.001, 9e12]]", "is not positive semidefinite"},
      {"Q", "Q = [[1e-12, 2], [2.001, 9e12]]", "is not symmetric"},
      {"Q", "Q = [[0, 1e-9], [1e-9, 1]]", "is not positive semidefinite"},
  });
}

TEST(StudyForms, NoiseMayEnterThroughOneChannel) {
  EXPECT_EQ(RowsOf(Read("W", "W = [[0.25, 0.5], [0.5, 1]]").noise.W),
            (Rows{{0.25, 0.5}, {0.5, 1}}));
  EXPECT_EQ(RowsOf(Read("W", "W = [1, 0]").noise.W), (Rows{{1, 0}, {0, 0}}));
}

TEST(StudyForms, ARecordingMayBeSuppliedBesideTheText) {
  const std::string text = Sample({{"W", "law = 'recorded'"}});
  Study supplied;
  supplied.noise.samples = Matrix::Ones(4, 2);
  EXPECT_EQ(ParseCheckedStudy(text, "", Needs::kEverything, supplied).study.noise.samples.sum(), 8);
  supplied.noise.samples = Matrix::Ones(4, 3);
  EXPECT_THAT(RefusalOf([&] { ParseCheckedStudy(text, "", Needs::kEverything, supplied); }),
              ElementsAre("noise.samples has 3 columns, but the system has 2 states."));
}

TEST(StudyForms, OnePolicyMayTakeSingleBrackets) {
  EXPECT_EQ(Read("[[policy]]", "[policy]").policies.at(0).kind, "fce");
}

TEST(StudyForms, AFileFromWindowsKeepsItsNamesAndItsText) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : Sample({{"name = \"mu", "name = \"μ\u22121 # \\\" \u2013\" # it's \""},
                              {"name = \"nu", "name = '''ν\u2212''''"},
                              {"B = [0, 1]", "B = [0, \u22121]"}})) {
    text += c == '\n' ? "\r\n" : std::string(1, c);
  }
  const Study study = ParseStudy(text, "s.toml");
  EXPECT_THAT(study.system.parameter_names, ElementsAre("μ\u22121 # \" \u2013", "ν\u2212'"));
  EXPECT_EQ(RowsOf(study.system.family.parameters[1].B), (Rows{{0}, {-1}}));
  EXPECT_EQ(study.source.text, text);
}

}  // namespace
}  // namespace regretta
