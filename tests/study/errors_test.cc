// An error gets one message, with its place and its cause, and hides no other.
#include <fmt/format.h>

#include "engine/study/limits.h"
#include "tests/study/sample.h"

namespace regretta {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

TEST(StudyErrors, AllAreReportedInOnePassInTheOrderOfTheFile) {
  EXPECT_THAT(
      ErrorsIn(Sample({{"A = [[0.6", "A = [[0.6, nan], [0, 0]]"},
                       {"B = [[1]", "    B = [1, 0, 0]"},
                       {"W", "W = -1"},
                       {"decay", ""},
                       {"horizons", "horizons = [2, 0]"},
                       {"kind", "kind = 'fce'\nrho_mx = 1\nc_rho = true"}})),
      ElementsAre(
          StartsWith("s.toml:2:1: system.A needs a finite number in row 1, column 2"),
          "s.toml:3:5: system.B has 3 rows, but the system has 2 states.",
          "s.toml:14:1: noise.W is not positive semidefinite: entry (1, 1) is -1.",
          StartsWith("s.toml:15:2: truth.decay is missing"),
          "s.toml:20:16: study.horizons[1] is 0, but must be from 1 to 2^50.",
          "s.toml:24:1: policy[0].rho_mx is not a key of kind \"fce\". Did you mean rho_max?",
          "s.toml:25:1: policy[0].c_rho is true, but must be a number."));
}

TEST(StudyErrors, AMisspeltKeyIsNotAlsoMissing) {
  ExpectOneEach({
      {"horizons", "horizon = 4", "Did you mean horizons?"},
      {"R", "r = 1", "Did you mean R?"},
      {"[study]", "[stduy]", "Did you mean study?"},
      {"[[policy]]", "[[policies]]", "Did you mean policy?"},
      {"kind", "knid = 'fce'", "Did you mean kind?"},
      {"decay", "decy = 0", "Did you mean decay?"},
      {kSampleTruth, "thetas = [1, 1]", "Did you mean theta?"},
      {"W", "laws = 'student_t'\ndegrees = 3", "Did you mean law?"},
      {"[[system.parameter]]\nname = \"nu", "[[system.parameters]]", "Did you mean parameter?"},
      {"horizons", "horizons = { form = 1, to = 4 }", "Did you mean from?"},
      {"kind", "kind = 'ce'\nwarmup.step = 3", "Did you mean steps?"},
      {"kind", "kind = 'thomson'\nscale = 1", "Did you mean \"thompson\"?"},
      {"W", "law = 'student'\ndegrees = 3", "Did you mean \"student_t\"?"},
      {"W", "colour = 1", "Its keys are law, W, degrees and samples."},
  });
}

TEST(StudyErrors, TheHabitsOfOtherToolsAreTranslated) {
  ExpectOneEach({
      {"W", "law = 'Normal'", "Did you mean \"gaussian\"?"},
      {"kind", "kind = 'lqr'", "Did you mean \"nominal\"?"},
      {"kind", "kind = 'fixed'\nK = [0.3, 0]", "Did you mean gain?"},
      {"kind", "kind = 'ce'\nwarmup.K = [0.3, 0]", "Did you mean gain?"},
      {"W", "K = 1", "Its keys are law,"},
      {"kind", "type = 'fce'", "Did you mean kind?"},
      {"horizons", "T = 100", "Did you mean horizons?"},
      {"trajectories", "trials = 100", "Did you mean trajectories?"},
      {"R", "R = 1\nTs = 0.1", "Regretta takes discrete-time plants"},
      {"trajectories", "dt = 0.1", "c2d in MATLAB or scipy.signal.cont2discrete"},
      {"R", "R = 1\nN = [0.1, 0]", "replace A by A − B R⁻¹N'"},
      {"R", "R = 1\ncross_term = 0", "Q by Q − N R⁻¹N'"},
      {"R", "R = 1\ngamma = 0.99", "multiply A and B by √γ"},
      {"trajectories", "discount = 0.99", "multiply A and B by √γ"},
      {"W", "W = 'diag([0.04 0.001])'", "a flat list the diagonal"},
      {"Q", "Q = '2*eye(2)'", "that multiple of I"},
      {"B = [[1]", "B = 'diag([1 2])'", "nothing is evaluated. Write out each entry"},
  });
}

TEST(StudyErrors, TheTransposeIsSuggestedOnlyIfItFits) {
  ExpectOneEach({
      {"B = [[1]", "B = '[1 0]'", "Did you mean its transpose?"},
      {"kind", "kind = 'fixed'\ngain = '[1; 2]'", "Did you mean its transpose?"},
  });
  EXPECT_THAT(ErrorsIn(Sample({{"B = [[1]", "B = '[1 0 0]'"}})),
              ElementsAre(::testing::EndsWith("but the system has 2 states.")));
}

TEST(StudyErrors, AKeyOfAnotherTableKindOrLawIsToldWhereItBelongs) {
  ExpectOneEach({
      {"R", "R = 1\nW = 1", "system.W is not a key of [system]. It belongs to [noise]."},
      {"W", "title = 'x'", "It belongs to the top of the file"},
      {"trajectories", "study = 1", "study.study is not a key of [study]."},
      {"[system]", "'system.A' = 1\n[system]", "\"system.A\" is not a key"},
      {"kind", "kind = 'fce'\nscale = 1",
       "is not a key of kind \"fce\". It belongs to \"thompson\"."},
      {"kind", "kind = 'nominal'\ngrowth = 2", "is not a key of kind \"nominal\"."},
      {"W", "degrees = 5", R"(belongs to law = "student_t" alone.)"},
      {"W", "samples = [[1, 2]]", "belongs to law = \"recorded\""},
  });
}

TEST(StudyErrors, AWrongTypeIsNeverConverted) {
  ExpectOneEach({
      {"R", "R = true", "system.R is true, but must be a number, a list, or"},
      {"Q", "Q = [[1, 0], [0, true]]", "system.Q needs a finite number in row 2, column 2"},
      {"Q", "Q = [[1, 0], 1]", "system.Q has a row without brackets"},
      {"Q", "Q = '1'", "A multiple of I is a number without quotes."},
      {"decay", "decay = '0.25'", "must be a number, without quotes"},
      {"trajectories", "trajectories = 10.5", "is 10.5, but must be a whole number."},
      {"trajectories", "trajectories = nan", "is nan, but must be a whole number."},
      {"trajectories", "trajectories = 1e30", "too large to count"},
      {"invisible", "invisible = 1", "must be true or false"},
      {"name = \"mu", "name = 1979-05-27", "is a date or a time, but must be text"},
      {"name = \"mu", R"(name = "\theta")", "put the text in single quotes"},
      {"[noise]", "[[noise]]",
       "noise is a list of tables, but must be a table, with the keys law,"},
      {"horizons", "horizons = '2:4'", "must be a whole number, a list of them, or {"},
      {"kind", "kind = 'ce'\ngrowth = 'fast'", "must be a number, \"linear\" or \"determinant\"."},
      {"kind", "kind = 'ce'\nwarmup = 100", "must be a table, with the keys steps,"},
  });
}

TEST(StudyErrors, AWrongShapeIsBlamedOnOneKey) {
  ExpectOneEach({
      {"A = [[0.6", "", "s.toml:1:2: system.A is missing."},
      {"A = [[0.6", "A = [[0.6, 0]]", "system.A is 1 by 2, but must be square."},
      {"A = [[0.6", "A = [[0.6, 0], [0]]", "has 1 entry in row 2, but 2 in row 1."},
      {"A = [[0.6", "A = '[0.6 0; 0]'", "has 1 entry in row 2, but 2 in row 1."},
      {"A = [[0.6", "A = '[3/5 0; 0 0]'", "has \"3/5\", which is not a number"},
      {"A = [[0.6", "A = [[], []]", "system.A is empty."},
      {"B = [[1]", "B = [[1, 0]]", "system.B has 1 row, but the system has 2 states."},
      {"R", "R = [1, 1]", "system.R has 2 rows, but the system has 1 input."},
      {"R", "R = 1\nx0 = [1]", "system.x0 has 1 entry, but the system has 2 states."},
      {"R", "R = 1\nx0 = [[1, 2], [3, 4]]", "must be a flat list"},
      {"A = [[1", "A = [1, 2, 3]",
       "system.parameter[0].A has 3 rows, but the system has 2 states."},
      {"B = [0, 1]", "B = 1", "must be 2 by 1: a number stands only for a square matrix"},
      {"directions", "directions = [[1], [2]]", "has 1 column, but the system has 2 parameters."},
      {kSampleTruth, "theta = [1, 2, 3]", "truth.theta has 3 entries, but the system has 2"},
      {"kind", "kind = 'fixed'\ngain = [[1], [2]]", "policy[0].gain has 2 rows"},
      {"kind", "kind = 'ce'\nwarmup.gain = [1]", "policy[0].warmup.gain has 1 column"},
  });
}

TEST(StudyErrors, ANumberOutOfRangeIsShownWithTheRange) {
  ExpectOneEach({
      {"R", "R = 1\nrank_tolerance = 1", "is 1, but must be between 0 and 1."},
      {"R", "R = inf", "system.R needs a finite number in row 1, column 1"},
      {"W", "law = 'student_t'\ndegrees = 2", "is 2, but must be above 2"},
      {"radius", "radius = [1, -1]", "truth.radius[1] is -1, but must be at least 0."},
      {"radius", "radius = inf", "truth.radius needs a finite number"},
      {"decay", "decay = nan", "truth.decay is nan"},
      {"directions", "directions = 0", "is 0, but must be from 1 to 100000."},
      {"horizons", "horizons = { from = 4, to = 2 }", "is 2, below from = 4."},
      {"horizons", "horizons = { from = 2, to = 4, factor = 1 }", "is 1, but must be above 1."},
      {"trajectories", "trajectories = 0", "study.trajectories is 0"},
      {"trajectories", "seed = -1", "study.seed is -1"},
      {"trajectories", "leap_after = 0", "study.leap_after is 0"},
      {"trajectories", "relative_stderr = 5", "study.relative_stderr is 5"},
      {"kind", "kind = 'fce'\nrho_max = -inf", "is -inf, but must be above 0, or inf."},
      {"kind", "kind = 'fce'\ngrowth = 0.5", "is 0.5, but must be at least 1."},
      {"kind", "kind = 'ce'\nwarmup.steps = 0", "policy[0].warmup.steps is 0"},
  });
}

TEST(StudyErrors, APlantOutsideTheTheoryIsRefusedWithTheReason) {
  ExpectOneEach({
      {"Q", "Q = [[1, 0.5], [0, 1]]", "entry (1, 2) is 0.5, but entry (2, 1) is 0."},
      {"Q", "Q = [[1, 2], [2, 1]]", "system.Q is not positive semidefinite."},
      {"R", "R = 0", "system.R is not positive definite"},
      {"W", "W = 0", "noise.W is zero."},
      {"A = [[0.6", "A = [0.6, 1.5]", "eigenvalue 1.5"},
      {"A = [[0.6", "A = [0.6, 1.5]", "state 2"},
      {"A = [[0.6", "A = [0.6, 1]", "system.B leaves the nominal plant with no optimal gain"},
  });
  ExpectOnly(Sample({{"A = [[0.6", "A = [1, 0]"}, {"Q", "Q = [0, 1]"}}), "system.Q leaves");
}

TEST(StudyErrors, KeysThatContradictOrRepeatEachOtherAreRefused) {
  ExpectOneEach({
      {"R", "R = 1\nunknown = 'A'", "cannot be combined with [[system.parameter]]"},
      {"invisible", "invisible = true\nA = 1", "invisible cannot be combined with A"},
      {"B = [0, 1]", "", "the parameter needs a B"},
      {"name = \"nu", "name = 'mu'", "system.parameter[1].name is \"mu\" again."},
      {kSampleTruth, "theta = [1, 1]\ndecay = 0", "truth.decay cannot be combined with theta"},
      {"radius", "radius = [1, 2, 1.0]", "truth.radius[2] repeats the radius 1."},
      {"directions", "directions = [[1, 0], [0, 0]]", "truth.directions[1] is zero."},
      {"kind", "kind = 'fce'\n[[policy]]\nkind = 'fce'", "s.toml:24:1: policy[1].name is \"fce\""},
      {"kind", "kind = 'fce'\nfixed_radius = 1\nc_rho = 1",
       "c_rho cannot be combined with fixed_r"},
      {"kind", "kind = 'fixed'", "policy[0].gain is missing."},
      {"kind", "", "policy[0].kind is missing."},
      {"horizons", "horizons = { from = 1, to = 4, step = 1, factor = 2 }", "step cannot be comb"},
      {"W", "law = 'student_t'", "noise.degrees is missing"},
      {"W", "law = 'recorded'", "noise.samples is missing"},
      {"trajectories", "estimator = 'reduced'\nkeep_trajectories = true", "keep_trajectories can"},
  });
}

TEST(StudyErrors, RecordedNoiseRefusesWhatItCannotSupply) {
  const Edit tape{"W", "law = 'recorded'\nsamples = '1 2; 3 4; 5 6; 7 8'"};
  ExpectOnly(Sample({tape, {"horizons", "horizons = [5, 1]"}}), "noise.samples needs 5 rows");
  ExpectOnly(Sample({tape, {"trajectories", "estimator = 'reduced'"}}), "study.estimator cannot");
  ExpectOnly(Sample({tape, {"trajectories", "leap_after = 2"}}), "study.leap_after cannot");
  ExpectOnly(Sample({tape, {"kind", "kind = 'ce'\nwarmup = {}"}}), "policy[0].warmup cannot");
}

TEST(StudyErrors, StoppingAndLeapingNeedAFourthMoment) {
  for (const char* line : {"relative_stderr = 0.01", "leap_after = 64"}) {
    const Edit option{"trajectories", line};
    ExpectOnly(Sample({{"W", "law = 'student_t'\ndegrees = 4"}, option}), "degrees above 4");
    EXPECT_THAT(ErrorsIn(Sample({{"W", "law = 'student_t'\ndegrees = 4.1"}, option})), IsEmpty());
  }
}

TEST(StudyErrors, AnalysisNeedsOnlyTheSystemButChecksTheRest) {
  const std::string system = "[system]\nA = 0.5\nB = 1\nQ = 1\nR = 1\n";
  EXPECT_THAT(ErrorsIn(system, Needs::kSystem), IsEmpty());
  ExpectOnly(system + "[study]\nhorizons = 0", "study.horizons is 0", Needs::kSystem);
  ExpectOnly("", "s.toml: system is missing.", Needs::kSystem);
  EXPECT_THAT(ErrorsIn(system),
              ElementsAre(HasSubstr("system.parameter is missing"), HasSubstr("truth is missing"),
                          HasSubstr("study is missing")));
}

TEST(StudyErrors, BadSyntaxComesWithTheWayToWriteIt) {
  ExpectOneEach({
      {"Q", "Q = [1 0; 0 1]", "a MATLAB or NumPy matrix in quotes"},
      {"Q", "Q = \"[1 0\n0 1]\"", "three of them"},
      {"Q", "Q = eye(2)", "no arithmetic"},
      {"R", "R = 1;", "does not end with a semicolon"},
      {"R", "R = 1 % cost", "A comment starts with #."},
      {"R", "R = 1\rx0 = 0", "Unix or Windows line ends"},
      {"[system]", "```toml\n[system]", "Markdown fence"},
      {"W", "'σ' = μ", "s.toml:14:7: This is not valid TOML. Only ASCII may stand outside quotes"},
      {"[noise]", "[=", "s.toml:13:2: This is not valid TOML."},
      {"Q", "Q = [1, }", "s.toml:4:9: This is not valid TOML."},
      {"Q", "Q = [[1. 0.]\n [0. 1.]]", "NumPy matrix in quotes"},
      {"Q", "Q = np.array([[1, 0], [0, 1]])", "NumPy matrix in quotes"},
      {"Q", "Q = [0,005, 1]", "not a comma"},
      {"Q", "Q = [1,, 1]", "An entry is empty"},
      {"R", "R = .5", "a digit on each side"},
      {"R", "R = 0,5", "A number has no comma"},
      {"R", "R = 1\nR = 2", "s.toml:6:"},
      {"horizons", "horizons = 512, 1024", "A list takes brackets"},
      {"horizons", "horizons = 2^14", "no arithmetic"},
      {"invisible", "invisible = True", "lower case"},
      {"name = \"mu", R"(name = "\mu")", "single quotes"},
      {"kind", "kind = fce", "Text takes quotes"},
      {"kind", "kind = “fce”", "straight quotes"},
      {"kind", "kind: 'fce'", "Write key = value."},
      {"[[policy]]", "[policy]\n[policy]", "double brackets"},
  });
  using std::string_literals::operator""s;
  ExpectOnly("\xFF\xFE[\0s\0]\0"s, "Save the file as plain UTF-8");
  ExpectOnly("[\0s\0]\0"s, "Save the file as plain UTF-8");
}

TEST(StudyLimits, EachIsReachedButNotPassed) {
  const auto system = [](int states, int inputs, const std::string& rest = "") {
    const std::string row = "[" + Repeated("1,", inputs) + "],";
    return fmt::format("[system]\nA = [{}]\nB = [{}]\nQ = 1\nR = 1\n{}", Repeated("0,", states),
                       Repeated(row, states), rest);
  };
  const auto parameters = [](int count) { return Repeated("[[system.parameter]]\n", count); };
  EXPECT_THAT(ErrorsIn(system(kMaxStates, kMaxInputs), Needs::kSystem), IsEmpty());
  EXPECT_THAT(ErrorsIn(system(1, 1, parameters(kMaxParameters)), Needs::kSystem), IsEmpty());
  ExpectOnly(system(65, 1), "the limit is 64 states", Needs::kSystem);
  ExpectOnly(system(1, 65), "the limit is 64 inputs", Needs::kSystem);
  ExpectOnly(system(1, 1, parameters(1025)), "the limit is 1024", Needs::kSystem);
  EXPECT_THAT(ErrorsIn(system(kMaxStates, kMaxInputs, "unknown = 'AB'"), Needs::kSystem),
              IsEmpty());
  EXPECT_THAT(ErrorsIn(Sample({{"directions", "directions = 100000"}})), IsEmpty());
  ExpectOneEach({
      {"directions", "directions = 100001", "must be from 1 to 100000"},
      {"horizons", "horizons = 1_125_899_906_842_625", "must be from 1 to 2^50"},
      {"horizons", "horizons = { from = 1, to = 1e15, factor = 1.000001 }", "factor is so small"},
      {"horizons", "horizons = { from = 1, to = 1e15, step = 1 }", "step is so small"},
  });
}

TEST(StudyLimits, ASmallFileCannotExhaustTheStackOrTheMemory) {
  const std::string deep_key = Repeated("a.", 100000) + "a";
  ExpectOnly(deep_key + " = 1", "more dotted parts");
  ExpectOnly("[" + deep_key + "]", "more dotted parts");
  ExpectOnly("x = { y = '''a'''', " + deep_key + " = 1 }", "more dotted parts");
  ExpectOnly("x = " + Repeated("[", 100000), "This is not valid TOML.");
  ExpectOnly(Repeated("[[policy]]\n", 100000), "more tables");
  ExpectOnly("[system]\nA = [" + Repeated("0,", 200000), "s.toml:2:1: This matrix is too large");
  ExpectOnly(std::string(kMaxFileBytes + 1, ' '), "larger than 16 MiB");
  ExpectOneEach({{"A = [[0.6", "A = [" + Repeated("0,", 100000) + "]", "the limit is 64 states"},
                 {"Q", "Q = [" + Repeated("1,", 100000) + "]", "system.Q has 100000 rows"}});
}

TEST(StudyLimits, ALongRecordingIsNotTakenForALargePlant) {
  const std::string tape = "W = 1\nlaw = 'recorded'\nsamples = [" + Repeated("[0,1],", 70000) + "]";
  EXPECT_EQ(Read("W", tape).noise.samples.rows(), 70000);
}

TEST(StudyLimits, AFloodOfErrorsIsCutShort) {
  std::string keys;
  for (int i = 0; i < 100; ++i) keys += fmt::format("key{} = 0\n", i);
  const std::vector<std::string> report = ErrorsIn(Sample({{"W", keys}}));
  ASSERT_EQ(report.size(), 31);
  EXPECT_THAT(report[29], HasSubstr("noise.key29 "));
  EXPECT_EQ(report[30], "... and 70 more errors.");
}

TEST(StudyErrors, ExposeTheirKeysAndReadWellWithoutAFile) {
  try {
    ParseStudy(Sample({{"R", "R = 0"}, {"kind", "kind = 'ce'\nridge = -1"}}), "");
    FAIL();
  } catch (const StudyError& error) {
    ASSERT_EQ(error.diagnostics().size(), 2);
    EXPECT_EQ(error.diagnostics()[0].key, "system.R");
    EXPECT_EQ(error.diagnostics()[1].key, "policy[0].ridge");
    EXPECT_STREQ(error.what(),
                 "system.R is not positive definite.\n"
                 "policy[0].ridge is -1, but must be at least 0.");
  }
}

TEST(StudyErrors, APathThatIsNoFileSaysWhy) {
  EXPECT_THAT(RefusalOf([] { ReadStudy(REGRETTA_SOURCE_DIR "/configs"); }),
              ElementsAre(HasSubstr("cannot be read: Is a directory.")));
  EXPECT_THAT(RefusalOf([] { ReadStudy(REGRETTA_SOURCE_DIR "/absent.toml"); }),
              ElementsAre(HasSubstr("absent.toml: The study file cannot be read: No such file")));
}

}  // namespace
}  // namespace regretta
