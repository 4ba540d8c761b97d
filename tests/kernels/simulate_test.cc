// The bits of a simulation depend on neither the target, nor the lane, nor the other cells.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "tests/kernels/every_kernel.h"
#include "tests/kernels/test_cases.h"

namespace regretta::kernels {
namespace {

// With these on record, a machine that has one target is still compared with all the others. After
// a deliberate change to the order of the arithmetic, paste in what kernel_hashes prints.
const std::map<std::string_view, std::uint64_t> kFusedHashes{
    {"fce_1", 0x8120449e20469aa0},
    {"fce_2", 0x1848ac86f65351f7},
    {"fce_3", 0xd40bb49a6d1e8d39},
    {"fce_4", 0x7161d0fbda68e292},
    {"fce_5", 0x9f454f193cd34b4d},
    {"fce_8", 0x3d03cc3e8f56e4b1},
    {"fce_11", 0xccf208aecad00b80},
    {"fce_singular", 0x01538a087fc4b7a1},
    {"fce_recorded", 0xdb20c472f9fadcfc},
    {"fce_reduced", 0xb173ae3b340f3b77},
    {"fce_leap", 0x9ef30140f09ed4e7},
    {"held", 0xe7fa1ce1dc97db96},
    {"pooled_fce", 0x1ac64034831a2186},
    {"pooled_fce_kronecker", 0x5a3106ae51d060e0},
    {"ce", 0xf123331a992571c7},
    {"ce_kronecker", 0x33f277796bddabf4},
    {"ce_leap", 0x2acb47fe58b1a177},
    {"thompson", 0x9b696ecdfbb5340e},
    {"thompson_kronecker", 0x8ab96e0b16a40207},
    {"fce_coloured", 0x23aa302cedc6a38c},
    {"fce_doubling_2", 0x39ce25a94b53e6e4},
    {"fce_doubling_9", 0xdfab79d0f0f4cdb2},
    {"fce_guarded", 0x44f0b9ab8bc09ada},
    {"ce_triggered", 0x6d4d291a3fcf7ca4},
    {"ce_triggered_leap", 0x690fcd34f0219499},
    {"fce_triggered_leap", 0x286f1b77d4fe43eb},
    {"ce_guarded", 0x7513bd84a0909d2c},
    {"dual", 0x981f28e495104f60},
    {"dual_kronecker", 0xb4cb9fcafc284265},
    {"irlqr", 0xb10d842f56047e88},
    {"laglq", 0xfc47f3c00ef70c3d},
    {"ofu", 0xa9e6b771ba856c64},
    {"ce_13", 0x3737300282cc35e5},
    {"ce_triggered_12", 0x2d067ccad5351a34},
    {"ce_changing", 0x9b9fc0727e353f21},
    {"ce_triggered_changing", 0x6fadf6eaa940f9d3},
    {"fce_26", 0x5397db31ff8aa976},
    {"ce_25", 0x5b7d49b3e38e6d3f},
    {"irlqr_9", 0xc94323dab968bbd6},
};

TEST(Targets, ThoseWithFusedMultiplyAddsGiveTheSameBits) {
  if (AvailableKernels().front().target == "scalar") GTEST_SKIP() << "There is no such target.";
  for (const Kernel& kernel : AvailableKernels()) {
    if (kernel.target == "scalar") continue;
    for (const KernelTestCase& test_case : TestCases()) {
      EXPECT_EQ(HashOfBits(Simulate(kernel, test_case)), kFusedHashes.at(test_case.name))
          << test_case.name << " on " << kernel.target;
    }
  }
}

// The draws are floats, so their round-off sets the tolerance.
TEST(Targets, ScalarCodeIsCloseToTheFastest) {
  if (AvailableKernels().size() == 1) GTEST_SKIP() << "There is one target.";
  for (const KernelTestCase& test_case : TestCases()) {
    const auto fastest = Simulate(AvailableKernels().front(), test_case);
    const auto scalar = Simulate(AvailableKernels().back(), test_case);
    for (std::size_t k = 0; k < fastest.size() * kLanes; ++k) {
      const double expected = fastest[k / kLanes][k % kLanes];
      ASSERT_NEAR(scalar[k / kLanes][k % kLanes], expected, 1e-5 * (0.1 + std::abs(expected)))
          << test_case.name << ' ' << k;
    }
  }
}

class Impatient final : public Supervisor {
 public:
  [[nodiscard]] bool Stopped() const override { return ++asked_ > 1000; }

 private:
  mutable int asked_ = 0;
};

class Simulations : public EveryKernel {
 protected:
  static void ExpectTheSameToRoundOff(const KernelTestCase& one, const KernelTestCase& other) {
    const auto numbers = Simulate(kernel(), one);
    const auto others = Simulate(kernel(), other);
    ASSERT_EQ(others.size(), numbers.size());
    for (std::size_t k = 0; k < numbers.size() * kLanes; ++k) {
      const double expected = numbers[k / kLanes][k % kLanes];
      ASSERT_NEAR(others[k / kLanes][k % kLanes], expected, 1e-9 * (1 + std::abs(expected)))
          << one.name << ' ' << k;
    }
  }
};

TEST_P(Simulations, ATrajectoryDoesNotDependOnItsLaneOrItsNeighbours) {
  constexpr int kShift = 7;
  for (const KernelTestCase& test_case : TestCases()) {
    const auto pack = Simulate(kernel(), test_case);
    const auto shifted = Simulate(kernel(), test_case, kShift);
    for (std::size_t k = 0; k < pack.size(); ++k) {
      for (int lane = kShift; lane < kLanes; ++lane) {
        ASSERT_EQ(pack[k][lane], shifted[k][lane - kShift]) << test_case.name << ' ' << k;
      }
    }
    EXPECT_EQ(pack == shifted, test_case.law == Law::kRecorded) << test_case.name;
  }
}

TEST_P(Simulations, ACellDoesNotDependOnThoseThatShareItsNoise) {
  for (const KernelTestCase& test_case : TestCases()) {
    EXPECT_EQ(HashOfBits(Simulate(kernel(), test_case, 0, 3)),
              HashOfBits(Simulate(kernel(), test_case)))
        << test_case.name;
  }
}

// The draws are the same, and only the order of some sums is not.
TEST_P(Simulations, TheLayoutsAgreeToRoundOff) {
  for (const KernelTestCase& test_case : TestCases()) {
    KernelTestCase other = test_case;
    other.single = !test_case.single;
    ExpectTheSameToRoundOff(test_case, other);
  }
}

TEST_P(Simulations, CyclicReductionAndDoublingAgreeToRoundOff) {
  for (const KernelTestCase& test_case : TestCases()) {
    if (test_case.coloured || test_case.states > 11) continue;
    KernelTestCase other = test_case;
    other.doubles = !test_case.doubles;
    ExpectTheSameToRoundOff(test_case, other);
  }
}

TEST_P(Simulations, StopInsideAnEndlessEpochWhenAsked) {
  const KernelTestCase endless{.name = "endless", .first_epoch = std::int64_t{1} << 40};
  EXPECT_TRUE(Simulate(kernel(), endless, 0, 0, Impatient()).empty());
}

// One state overflows to an infinity that never turns into NaN.
TEST_P(Simulations, DoNotStepToTheEndOfALongEpochAfterAnOverflow) {
  for (const int states : {1, 2, 5}) {
    const KernelTestCase unstable{
        .name = "unstable", .states = states, .leaps = true, .first_epoch = 4096, .drift = 2};
    EXPECT_FALSE(Simulate(kernel(), unstable, 0, 0, Impatient()).empty()) << states;
  }
}

INSTANTIATE_TEST_SUITE_P(On, Simulations, KernelIndices(), TargetName);

}  // namespace
}  // namespace regretta::kernels
