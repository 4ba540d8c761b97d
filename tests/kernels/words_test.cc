// The generators' known answers, and the law of the normals by quadrature over their words.
#include "tests/kernels/words.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "tests/kernels/every_kernel.h"
#include "tests/kernels/plain.h"

namespace regretta::kernels {
namespace {

using State = std::array<std::uint32_t, 4>;

// A value of a random variable, and its probability.
struct Atom {
  double value;
  double weight;
};

class NoiseWords : public EveryKernel {
 protected:
  using Input = WordFunctions::Input;

  // The positive radii. The 2^13 largest are all here, and each later octave has 2^13 midpoints.
  [[nodiscard]] std::vector<Atom> Radii() const {
    std::vector<Atom> atoms;
    for (std::uint32_t from = 0, i = 0; from < 1U << 31; ++i) {
      const std::uint32_t stride = std::max(2U, std::bit_floor(from) >> 13);
      // Words are made odd, so those on either side of an even midpoint take turns.
      const std::uint32_t word = from + stride / 2 - (stride > 2 ? i % 2 : 0);
      atoms.push_back({static_cast<double>(word), stride * 0x1p-31});
      from += stride;
    }
    return Transformed(functions_.radius, atoms);
  }

  [[nodiscard]] std::vector<Atom> Cosines() const {
    return Transformed(functions_.cosine_of_upper_half, Angles(0x1p16));
  }
  [[nodiscard]] std::vector<Atom> Sines() const {
    return Transformed(functions_.sine_of_lower_half, Angles(1));
  }

  const WordFunctions functions_ = CompiledWordFunctions().at(kernel().target);

 private:
  static std::vector<Atom> Angles(double unit) {
    std::vector<Atom> atoms(1 << 16);
    for (int k = 0; k < 1 << 16; ++k) atoms[k] = {k * unit, 0x1p-16};
    return atoms;
  }

  static std::vector<Atom> Transformed(PerLane<float> (*transform)(const Input&),
                                       std::vector<Atom> atoms) {
    for (std::size_t first = 0; first < atoms.size(); first += kLanes) {
      Input words;
      for (int k = 0; k < kLanes; ++k)
        words[k] = static_cast<std::uint32_t>(atoms[first + k].value);
      const PerLane<float> values = transform(words);
      for (int k = 0; k < kLanes; ++k) atoms[first + k].value = values[k];
    }
    return atoms;
  }
};

double AtomMoment(const std::vector<Atom>& atoms, int order) {
  double sum = 0;
  for (const auto& [value, weight] : atoms) sum += weight * std::pow(value, order);
  return sum;
}

// P(|radius · factor| > level), for factors of equal weight.
double ProductTail(const std::vector<Atom>& radii, const std::vector<Atom>& factors, double level) {
  std::vector<double> sizes;
  sizes.reserve(factors.size());
  for (const Atom& factor : factors) sizes.push_back(std::abs(factor.value));
  std::sort(sizes.begin(), sizes.end());
  double tail = 0;
  for (const auto& [radius, weight] : radii) {
    const auto above = sizes.end() - std::upper_bound(sizes.begin(), sizes.end(), level / radius);
    tail += weight * factors[0].weight * static_cast<double>(above);
  }
  return tail;
}

// The three vectors that its authors publish.
TEST_P(NoiseWords, PhiloxGivesItsKnownAnswers) {
  EXPECT_EQ(functions_.philox({}, 0), (State{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(functions_.philox({~0U, ~0U, ~0U, ~0U}, ~0ULL),
            (State{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(functions_.philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (State{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST_P(NoiseWords, PhiloxTakesEveryBitOfAStreamsName) {
  constexpr std::uint64_t kSeed = 0xF123456789ABCDEF;
  const StreamName name{kSeed, 0x0003456712345678};
  EXPECT_EQ(FirstState(name.For(Purpose::kLeap, kWarmupEpoch)),
            functions_.philox({0x12345678, 0x00034567, 4, ~0U}, kSeed));
  EXPECT_EQ(FirstState(name.For(Purpose::kLeap, 0xFFFFFFFF)),
            functions_.philox({0x12345678, 0x00034567, 0x104, ~0U}, kSeed));
  EXPECT_EQ(FirstState(name.For(Purpose::kLeap, 0x007ABCDE00000009)),
            functions_.philox({0x12345678, 0x00034567, 0x7ABCDE04, 9}, kSeed));
}

TEST_P(NoiseWords, Sfc32GivesItsKnownAnswersAfterTwelveDiscards) {
  std::array<Input, 4> states{};
  states[1].fill(12345);
  states[3].fill(1);
  constexpr std::array kKnown{235160590U, 2967261163U, 116171463U, 2882324903U};
  // One call makes the discards too, as GCC does not align the room for a result that is unused.
  for (int i = -12; i < std::ssize(kKnown); ++i) {
    const Input words = functions_.next(states);
    if (i < 0) continue;
    for (const std::uint32_t word : words) EXPECT_EQ(word, kKnown[i]);
  }
}

TEST_P(NoiseWords, EachLaneIsAScalarSfc32) {
  std::array<Input, 4> states{};
  std::array<PlainSfc32, kLanes> plain{};
  for (int lane = 0; lane < kLanes; ++lane) {
    plain[lane].state = FirstState({7, lane});
    plain[lane].state[3] = ~0U - lane;  // so that the counter wraps
    for (int i = 0; i < 4; ++i) states[i][lane] = plain[lane].state[i];
  }
  for (int t = 0; t < 1000; ++t) {
    const Input words = functions_.next(states);
    for (int lane = 0; lane < kLanes; ++lane) ASSERT_EQ(words[lane], plain[lane]());
  }
}

// Complementing the words pairs them all off, so every odd moment is exactly 0.
TEST_P(NoiseWords, ComplementingAWordNegatesItsRadius) {
  PlainSfc32 random = SeededSfc32(1);
  for (int shift = 0; shift < 32 * 64; ++shift) {
    Input words;
    Input complements;
    for (int k = 0; k < kLanes; ++k) complements[k] = ~(words[k] = random() >> (shift % 32));
    const PerLane<float> radii = functions_.radius(words);
    const PerLane<float> negated = functions_.radius(complements);
    for (int k = 0; k < kLanes; ++k) ASSERT_EQ(radii[k], -negated[k]) << words[k];
  }
}

TEST_P(NoiseWords, NormalsHaveTheirEvenMomentsToAMillionth) {
  const std::vector<Atom> radii = Radii();
  ASSERT_NEAR(AtomMoment(radii, 0), 1, 1e-12);
  for (const auto& [name, factors] : {std::pair("cosine", Cosines()), std::pair("sine", Sines())}) {
    const double second = AtomMoment(radii, 2) * AtomMoment(factors, 2);
    const double fourth = AtomMoment(radii, 4) * AtomMoment(factors, 4);
    EXPECT_NEAR(second, 1, 1e-6) << name;
    EXPECT_NEAR(fourth, 3, 1e-6) << name;
    RecordProperty(name, testing::PrintToString(std::pair(second - 1, fourth - 3)));
  }
}

TEST_P(NoiseWords, TheTwoNormalsOfAPairAreUncorrelatedAndSoAreTheirSquares) {
  const std::vector<Atom> radii = Radii();
  const std::vector<Atom> sines = Sines();
  std::vector<Atom> products = Cosines();
  for (std::size_t k = 0; k < products.size(); ++k) products[k].value *= sines[k].value;
  EXPECT_NEAR(AtomMoment(radii, 2) * AtomMoment(products, 1), 0, 1e-6);
  EXPECT_NEAR(AtomMoment(radii, 4) * AtomMoment(products, 2), 1, 1e-6);
}

TEST_P(NoiseWords, NormalsHaveGaussianTailsThatReachSixAndAHalfDeviations) {
  std::vector<Atom> radii = Radii();
  std::erase_if(radii, [](const Atom& radius) { return radius.value < 2.9; });
  for (const std::vector<Atom>& factors : {Cosines(), Sines()}) {
    // Only 16 words lie past 6, which limits the accuracy there.
    for (const auto& [level, tolerance] : {std::pair(3, 1e-4), {4, 1e-4}, {5, 1e-3}, {6, 2e-2}}) {
      const double exact = std::erfc(level / std::numbers::sqrt2);
      EXPECT_NEAR(ProductTail(radii, factors, level) / exact, 1, tolerance) << level;
    }
    EXPECT_GT(ProductTail(radii, factors, 6.5), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(On, NoiseWords, KernelIndices(), TargetName);

}  // namespace
}  // namespace regretta::kernels
