// The noise laws in lanes, each with mean 0 and variance 1.
//
// A draw is a long chain of dependent operations. So the laws make several short passes over a
// buffer in the L1 cache, in each of which the processor can overlap many draws.
#pragma once

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <numbers>
#include <span>

#include "kernels/algebra/pool.h"
#include "kernels/noise/law.h"

#include "kernels/noise/transforms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Draws come in groups of this many, so a stream gives the same sequence however it is cut up.
inline constexpr int kDrawGroup = 4;

constexpr int WholeGroups(int draws) { return (draws + kDrawGroup - 1) / kDrawGroup * kDrawGroup; }

// The words of the generator that one group takes.
constexpr int WordsPerGroup(Law law) {
  if (law == Law::kGaussian) return 3;
  return law == Law::kStudentT ? 2 * kDrawGroup : kDrawGroup;
}

using Draws = std::span<PerLane<float>>;

namespace laws {

HWY_INLINE Floats Get(const PerLane<float>& slot, int lane) {
  return hn::Load(Singles(), &slot[lane]);
}
HWY_INLINE Words GetWord(const PerLane<float>& slot, int lane) {
  return hn::BitCast(Unsigneds(), Get(slot, lane));
}
HWY_INLINE void Put(Floats value, PerLane<float>& slot, int lane) {
  hn::Store(value, Singles(), &slot[lane]);
}
HWY_INLINE void Put(Words word, PerLane<float>& slot, int lane) {
  Put(hn::BitCast(Singles(), word), slot, lane);
}

// Box and Muller: three words give two radii and two angles, and those give four normals.
HWY_INLINE void Gaussian(auto& generator, Draws z, int lane) {
  for (std::size_t i = 0; i < z.size(); i += kDrawGroup) {
    Put(generator.Next(), z[i], lane);
    Put(generator.Next(), z[i + 2], lane);
    Put(generator.Next(), z[i + 1], lane);
  }
  for (std::size_t i = 0; i < z.size(); i += kDrawGroup) {
    const Floats first = SignedRadius(GetWord(z[i], lane));
    const Floats second = SignedRadius(GetWord(z[i + 2], lane));
    Put(first, z[i], lane);
    Put(second, z[i + 2], lane);
  }
  for (std::size_t i = 0; i < z.size(); i += kDrawGroup) {
    const Words angles = GetWord(z[i + 1], lane);
    const Floats angle[2] = {HighSixteen(angles), LowSixteen(angles)};
    for (std::size_t pair = 0; pair < 2; ++pair) {
      const Floats radius = Get(z[i + 2 * pair], lane);
      Put(hn::Mul(radius, Cosine(angle[pair])), z[i + 2 * pair], lane);
      Put(hn::Mul(radius, Sine(angle[pair])), z[i + 2 * pair + 1], lane);
    }
  }
}

HWY_INLINE void Uniform(auto& generator, Draws z, int lane) {
  const Floats scale = Single(std::numbers::sqrt3 * 0x1p-31);
  for (auto& slot : z) Put(hn::Mul(OddInteger(generator.Next()), scale), slot, lane);
}

HWY_INLINE void Rademacher(auto& generator, Draws z, int lane) {
  for (auto& slot : z) {
    Put(hn::CopySignToAbs(Single(1), hn::BitCast(Singles(), generator.Next())), slot, lane);
  }
}

HWY_INLINE void Laplace(auto& generator, Draws z, int lane) {
  for (auto& slot : z) Put(OddInteger(generator.Next()), slot, lane);
  for (auto& slot : z) {
    const Floats x = Get(slot, lane);
    Put(hn::CopySignToAbs(Exponential(x, 1 / std::numbers::sqrt2), x), slot, lane);
  }
}

// Bailey's polar method: √(ν (u^(−2/ν) − 1)) times the sine of a uniform angle has Student's law.
// The tail carries much of the variance, so u has 48 bits. `angles` is room for as many values as
// z.
HWY_INLINE void StudentT(auto& generator, double degrees, Draws z, Draws angles, int lane) {
  for (std::size_t i = 0; i < z.size(); ++i) {
    const Floats whole = FromSigned(generator.Next());
    const Words word = generator.Next();
    const Floats fraction = hn::MulAdd(LowSixteen(word), Single(0x1p-16), Single(0.5 + 0x1p-17));
    Put(hn::Add(whole, fraction), z[i], lane);
    Put(hn::Add(HighSixteen(word), Single(0.5)), angles[i], lane);
  }
  // A float cannot hold much more, and the law has long been normal to all of its digits.
  degrees = std::min(degrees, 1e30);
  const Floats rate = Single(2 / degrees);
  for (auto& slot : z) Put(hn::Mul(Exponential(Get(slot, lane), 1), rate), slot, lane);
  for (auto& slot : z) Put(hn::Expm1(Singles(), Get(slot, lane)), slot, lane);
  for (std::size_t i = 0; i < z.size(); ++i) {
    const Floats radius = hn::Sqrt(hn::Mul(Get(z[i], lane), Single(degrees - 2)));
    Put(hn::Mul(radius, Sine(Get(angles[i], lane))), z[i], lane);
  }
}

HWY_INLINE void Draw(Distribution distribution, auto& generator, Draws z, int lane) {
  switch (distribution.law) {
    case Law::kUniform:
      return Uniform(generator, z, lane);
    case Law::kLaplace:
      return Laplace(generator, z, lane);
    case Law::kRademacher:
      return Rademacher(generator, z, lane);
    case Law::kStudentT: {
      const Scratch angles(z.size_bytes());
      return StudentT(generator, distribution.degrees, z, {angles.As<PerLane<float>>(), z.size()},
                      lane);
    }
    default:
      return Gaussian(generator, z, lane);
  }
}

}  // namespace laws

// Fills z, whose size is a multiple of kDrawGroup, with each trajectory's next draws.
HWY_NOINLINE inline void Draw(Distribution distribution, GeneratorStates& states, Draws z) {
  for (int lane = 0; lane < kLanes; lane += kWordWidth) {
    Generator generator(states, lane);
    laws::Draw(distribution, generator, z, lane);
    generator.Save(states, lane);
  }
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
