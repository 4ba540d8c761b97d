// The bits of a simulation depend on neither the target, nor the lane, nor the other cells.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "tests/kernels/every_kernel.h"
#include "tests/kernels/scenes.h"

namespace regretta::kernels {
namespace {

// With these on record, a machine that has one target is still compared with all the others. After
// a deliberate change to the order of the arithmetic, paste in what kernel_hashes prints.
const std::map<std::string_view, std::uint64_t> kFusedHashes{
    {"fce_1", 0x109429c3ac7144b2},
    {"fce_2", 0x44354051419c0dc1},
    {"fce_3", 0x0e5d1cb6eba183d8},
    {"fce_4", 0xab895e1f27df44e2},
    {"fce_5", 0x0d8ff4fcacaced06},
    {"fce_8", 0xfe41ed89ef0adc0a},
    {"fce_11", 0xf3a581aad5d64f42},
    {"fce_singular", 0xc5bdd53b686579df},
    {"fce_recorded", 0xbe893415c41c6cbb},
    {"fce_reduced", 0x6cf33633fce4672d},
    {"fce_leap", 0x9c126de9d499f855},
    {"held", 0x0f3dc47033fc55f1},
    {"pooled_fce", 0x6673b5e11928c13d},
    {"pooled_fce_kronecker", 0x6ff19c01b7b52c41},
    {"ce", 0x199a25895adafc76},
    {"ce_kronecker", 0x8f92323606a28605},
    {"ce_leap", 0x40cb99009c007d2e},
    {"thompson", 0xb3ed8d71aead6094},
    {"thompson_kronecker", 0xc8d4addb334c241e},
};

TEST(Targets, ThoseWithFusedMultiplyAddsGiveTheSameBits) {
  const std::vector<Kernel>& kernels = AvailableKernels();
  ASSERT_EQ(kernels.back().target, "scalar");
  if (kernels.size() == 1) GTEST_SKIP() << "This machine has no such target.";
  for (const Kernel& kernel : std::span(kernels).first(kernels.size() - 1)) {
    for (const Scene& scene : Scenes()) {
      EXPECT_EQ(HashOfBits(Play(kernel, scene)), kFusedHashes.at(scene.name))
          << scene.name << " on " << kernel.target;
    }
  }
}

// The draws are floats, so their round-off sets the tolerance.
TEST(Targets, ScalarCodeIsCloseToTheFastest) {
  if (AvailableKernels().size() == 1) GTEST_SKIP() << "This machine has one target.";
  for (const Scene& scene : Scenes()) {
    const auto fastest = Play(AvailableKernels().front(), scene);
    const auto scalar = Play(AvailableKernels().back(), scene);
    for (std::size_t k = 0; k < fastest.size() * kLanes; ++k) {
      const double expected = fastest[k / kLanes][k % kLanes];
      ASSERT_NEAR(scalar[k / kLanes][k % kLanes], expected, 1e-5 * (0.1 + std::abs(expected)))
          << scene.name << ' ' << k;
    }
  }
}

class Impatient final : public Supervisor {
 public:
  [[nodiscard]] bool Stopped() const override { return ++asked_ > 1000; }

 private:
  mutable int asked_ = 0;
};

class Simulations : public EveryKernel {};

TEST_P(Simulations, ATrajectoryDoesNotDependOnItsLaneOrItsNeighbours) {
  constexpr int kShift = 7;
  for (const Scene& scene : Scenes()) {
    const auto pack = Play(kernel(), scene);
    const auto shifted = Play(kernel(), scene, kShift);
    for (std::size_t k = 0; k < pack.size(); ++k) {
      for (int lane = kShift; lane < kLanes; ++lane) {
        ASSERT_EQ(pack[k][lane], shifted[k][lane - kShift]) << scene.name << ' ' << k;
      }
    }
    EXPECT_EQ(pack == shifted, scene.law == Law::kRecorded) << scene.name;
  }
}

TEST_P(Simulations, ACellDoesNotDependOnThoseThatShareItsNoise) {
  for (const Scene& scene : Scenes()) {
    EXPECT_EQ(HashOfBits(Play(kernel(), scene, 0, 3)), HashOfBits(Play(kernel(), scene)))
        << scene.name;
  }
}

TEST_P(Simulations, StopInsideAnEndlessEpochWhenAsked) {
  const Scene endless{.name = "endless", .first_epoch = std::int64_t{1} << 40};
  EXPECT_TRUE(Play(kernel(), endless, 0, 0, Impatient()).empty());
}

// One state overflows to an infinity that never turns into NaN.
TEST_P(Simulations, DoNotStepToTheEndOfALongEpochAfterAnOverflow) {
  for (const int states : {1, 2, 5}) {
    const Scene unstable{
        .name = "unstable", .states = states, .leaps = true, .first_epoch = 4096, .drift = 2};
    EXPECT_FALSE(Play(kernel(), unstable, 0, 0, Impatient()).empty()) << states;
  }
}

INSTANTIATE_TEST_SUITE_P(On, Simulations, KernelIndices(), TargetName);

}  // namespace
}  // namespace regretta::kernels
