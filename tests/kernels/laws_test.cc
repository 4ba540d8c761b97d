// What Kernel::draw gives: each law's formula, its distribution, and independence between streams.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "tests/kernels/every_kernel.h"
#include "tests/kernels/plain.h"
#include "tests/kernels/words.h"

namespace regretta::kernels {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;
using std::numbers::sqrt3;
using Numbers = std::vector<double>;

constexpr std::array<Distribution, 6> kDrawnLaws{{{Law::kGaussian},
                                                  {Law::kUniform},
                                                  {Law::kLaplace},
                                                  {Law::kRademacher},
                                                  {Law::kStudentT, 4},
                                                  {Law::kStudentT, 12}}};

// The word as a number in (−1, 1).
double Centred(std::uint32_t word) { return static_cast<std::int32_t>(word | 1) * 0x1p-31; }
double AngleOf(std::uint32_t half) { return pi * static_cast<std::int16_t>(half) * 0x1p-16; }

Numbers PlainGaussians(PlainSfc32& random) {
  const std::array uniforms{Centred(random()), Centred(random())};
  const std::uint32_t halves = random();
  Numbers z;
  for (const auto& [u, half] : {std::pair(uniforms[0], halves >> 16), {uniforms[1], halves}}) {
    const double radius = std::copysign(std::sqrt(-2 * std::log(std::abs(u))), u);
    z.insert(z.end(), {radius * std::cos(AngleOf(half)), radius * std::sin(AngleOf(half))});
  }
  return z;
}

// The next few draws, by the standard library's functions.
Numbers PlainDraws(Distribution distribution, PlainSfc32& random) {
  if (distribution.law == Law::kGaussian) return PlainGaussians(random);
  const double u = Centred(random());
  if (distribution.law == Law::kUniform) return {sqrt3 * u};
  if (distribution.law == Law::kRademacher) return {std::copysign(1, u)};
  if (distribution.law == Law::kLaplace) return {std::copysign(std::log(std::abs(u)) / sqrt2, u)};
  const double nu = distribution.degrees;
  return {std::sqrt((nu - 2) * (std::pow(std::abs(u), -2 / nu) - 1)) *
          std::sin(AngleOf(random() >> 16) + pi * 0x1p-17)};
}

// P(Z < z) for Student's law with an even number of degrees, scaled to variance 1.
double StudentBelow(double degrees, double z) {
  const double sine = z / std::sqrt(degrees - 2 + z * z);
  double sum = 0;
  double term = sine;
  for (int k = 1; 2 * k <= degrees; ++k) {
    sum += term;
    term *= (1 - sine * sine) * (2 * k - 1) / (2 * k);
  }
  return (1 + sum) / 2;
}

double ShareBelow(Distribution distribution, double z) {
  switch (distribution.law) {
    case Law::kUniform:
      return std::clamp((1 + z / sqrt3) / 2, 0.0, 1.0);
    case Law::kLaplace:
      return z < 0 ? std::exp(sqrt2 * z) / 2 : 1 - std::exp(-sqrt2 * z) / 2;
    case Law::kRademacher:
      return (z > -1 ? 0.5 : 0) + (z > 1 ? 0.5 : 0);
    case Law::kStudentT:
      return StudentBelow(distribution.degrees, z);
    default:
      return std::erfc(-z / sqrt2) / 2;
  }
}

// Expects the mean of term(0), ..., term(count − 1) to be within four standard errors.
template <class Term>
void ExpectMeanOf(std::size_t count, Term term, double expected) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double deviation = term(i) - expected;
    sum += deviation;
    squares += deviation * deviation;
  }
  EXPECT_LE(std::abs(sum), 4 * std::sqrt(squares)) << "a mean of " << expected;
}

void ExpectUnrelated(const Numbers& a, const Numbers& b, std::size_t lag = 0) {
  const std::size_t count = a.size() - lag;
  ExpectMeanOf(
      count, [&](std::size_t i) { return a[i] * b[i + lag]; }, 0);
  ExpectMeanOf(
      count, [&](std::size_t i) { return (a[i] * a[i] - 1) * (b[i + lag] * b[i + lag] - 1); }, 0);
}

class NoiseLaws : public EveryKernel {
 protected:
  // `each` draws of the first stream, then as many of the second, and so on.
  static Numbers Drawn(Distribution distribution, StreamName name, int each, int packs = 1) {
    std::vector<PerLane<float>> z(each);
    Numbers numbers;
    for (int pack = 0; pack < packs; ++pack, name.trajectory += kLanes) {
      kernel().draw(distribution, name, z);
      for (int lane = 0; lane < kLanes; ++lane) {
        for (const PerLane<float>& slot : z) numbers.push_back(slot[lane]);
      }
    }
    return numbers;
  }
};

TEST_P(NoiseLaws, EachLaneFollowsItsLawsFormulaOnItsOwnStream) {
  constexpr int kEach = 600;  // more than one chunk
  for (const Distribution distribution : kDrawnLaws) {
    const Numbers z = Drawn(distribution, {5, 48, Purpose::kExploration, 3}, kEach);
    for (std::size_t i = 0; i < z.size();) {
      PlainSfc32 random{
          FirstState({5, 48 + static_cast<int>(i / kEach), Purpose::kExploration, 3})};
      for (const std::size_t end = i + kEach; i < end;) {
        for (const double expected : PlainDraws(distribution, random)) {
          // The root magnifies the logarithm's error where the radius is small.
          ASSERT_NEAR(z[i++], expected, 1e-4) << NameOf(distribution.law) << ' ' << i;
        }
      }
    }
  }
}

TEST_P(NoiseLaws, AShorterRequestGivesAPrefix) {
  for (const Distribution distribution : kDrawnLaws) {
    const Numbers whole = Drawn(distribution, {2}, 600);
    for (const int count : {1, 2, 3, 5, 255, 257}) {
      const Numbers part = Drawn(distribution, {2}, count);
      EXPECT_TRUE(std::equal(part.begin(), part.begin() + count, whole.begin())) << count;
    }
  }
}

TEST_P(NoiseLaws, ALaneWithItsOwnClockMeetsTheSameDraws) {
  constexpr int kSteps = 9;
  const StreamName name{3, (std::int64_t{1} << 32) - 5};
  PlainSfc32 random = SeededSfc32(6);
  std::vector<PerLane<double>> advances(6);
  std::array<int, kLanes> clocks{};
  for (PerLane<double>& advance : advances) {
    for (int lane = 0; lane < kLanes; ++lane)
      clocks[lane] += advance[lane] = random() % (kSteps + 1);
  }
  for (const Distribution distribution : kDrawnLaws) {
    for (const int width : {1, 2, 3, 4, 7}) {
      const int each = 7 * kSteps * width;
      const Numbers whole = Drawn(distribution, name, each);
      const auto z = CompiledWordFunctions()
                         .at(kernel().target)
                         .peek(distribution, name, width, advances, kSteps);
      ASSERT_EQ(z.size(), kSteps * width);
      for (int lane = 0; lane < kLanes; ++lane) {
        for (int i = 0; i < kSteps * width; ++i) {
          ASSERT_EQ(z[i][lane], whole[lane * each + clocks[lane] * width + i]) << width;
        }
      }
    }
  }
}

TEST_P(NoiseLaws, StudentsLawTendsToALimitAsItsDegreesGrow) {
  const Numbers nearly_normal = Drawn({Law::kStudentT, 1e9}, {8}, 64);
  for (const double degrees : {1e20, 1e39, 1e150}) {
    const Numbers z = Drawn({Law::kStudentT, degrees}, {8}, 64);
    for (std::size_t i = 0; i < z.size(); ++i) ASSERT_NEAR(z[i], nearly_normal[i], 1e-5) << degrees;
  }
}

TEST_P(NoiseLaws, HaveTheirFirstFourMoments) {
  constexpr std::array<double, 6> kFourth{3, 1.8, 6, 1, 0, 3.75};
  for (std::size_t k = 0; k < kDrawnLaws.size(); ++k) {
    if (kFourth[k] == 0) continue;  // it is infinite
    SCOPED_TRACE(NameOf(kDrawnLaws[k].law));
    const Numbers z = Drawn(kDrawnLaws[k], {11}, 1 << 15);
    ExpectMeanOf(
        z.size(), [&](std::size_t i) { return z[i]; }, 0);
    ExpectMeanOf(
        z.size(), [&](std::size_t i) { return z[i] * z[i]; }, 1);
    ExpectMeanOf(
        z.size(), [&](std::size_t i) { return z[i] * z[i] * z[i]; }, 0);
    ExpectMeanOf(
        z.size(), [&](std::size_t i) { return z[i] * z[i] * z[i] * z[i]; }, kFourth[k]);
  }
}

TEST_P(NoiseLaws, HaveTheirDistributionOutToTheTails) {
  constexpr int kEdges = 160;  // from −10 to 10
  for (const Distribution distribution : kDrawnLaws) {
    const Numbers z = Drawn(distribution, {12}, 1 << 15);
    std::array<double, kEdges + 2> counts{};
    for (const double x : z) counts[static_cast<int>(std::clamp(8 * x + 81, 0.0, kEdges + 1.0))]++;
    double below = 0;
    for (int edge = 0; edge <= kEdges; ++edge) {
      below += counts[edge];
      const double share = ShareBelow(distribution, (edge - 80) / 8.0);
      const double expected = share * static_cast<double>(z.size());
      EXPECT_NEAR(below, expected, 4.5 * std::sqrt(expected * (1 - share)) + 1)
          << NameOf(distribution.law) << " below " << (edge - 80) / 8.0;
    }
  }
}

TEST_P(NoiseLaws, SuccessiveDrawsAreIndependent) {
  for (const Distribution distribution : kDrawnLaws) {
    const Numbers z = Drawn(distribution, {13}, 1 << 12);
    for (const int lag : {1, 2, 3, 4, 5, 256}) ExpectUnrelated(z, z, lag);
  }
}

// Many short streams, as it is their first draws that poor seeding would relate.
TEST_P(NoiseLaws, TrajectoriesPurposesEpochsAndSeedsAreIndependent) {
  const Numbers base = Drawn({}, {1}, 8, 256);
  const std::vector<StreamName> others{{1, 1},
                                       {1, kLanes},
                                       {1, std::int64_t{1} << 32},
                                       {1, 0, Purpose::kEpochProcess},
                                       {1, 0, Purpose::kExploration},
                                       {1, 0, Purpose::kPolicy},
                                       {1, 0, Purpose::kLeap},
                                       {1, 0, Purpose::kProcess, 1},
                                       {1, 0, Purpose::kProcess, kWarmupEpoch},
                                       {2},
                                       {1 + (std::uint64_t{1} << 32)}};
  for (const StreamName& name : others) ExpectUnrelated(base, Drawn({}, name, 8, 256));
}

INSTANTIATE_TEST_SUITE_P(On, NoiseLaws, KernelIndices(), TargetName);

}  // namespace
}  // namespace regretta::kernels
