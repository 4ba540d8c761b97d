// The noise laws in lanes, each with mean 0 and variance 1.
//
// A draw is a long chain of dependent operations, which the laws cut into pieces that the processor
// can overlap. Most make several short passes over the generator's words, in the L1 cache.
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

// A group's words lie at the start of this many slots.
constexpr int SlotsPerGroup(Law law) { return std::max(WordsPerGroup(law), kDrawGroup); }

// Each holds a word or a draw for every lane.
using Slots = std::span<PerLane<float>>;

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

// Box and Muller: three words give two radii and two angles, and those give four normals. The radii
// are a group ahead, so nothing waits for a square root, and the generator works in their shadow.
// `next_group` gives the words.
HWY_INLINE void Gaussian(auto next_group, Slots z, int lane) {
  Floats radius[2];
  Words angles;
  const auto begin_group = [&]() REGRETTA_INLINE_LAMBDA {
    Words words[3];
    next_group(words);
    radius[0] = SignedRadius(words[0]);
    radius[1] = SignedRadius(words[1]);
    angles = words[2];
  };
  const auto put = [&](Floats length, Floats angle, std::size_t i) REGRETTA_INLINE_LAMBDA {
    Put(hn::Mul(length, Cosine(angle)), z[i], lane);
    Put(hn::Mul(length, Sine(angle)), z[i + 1], lane);
  };
  if (z.empty()) return;
  begin_group();
  for (std::size_t i = 0; i < z.size(); i += kDrawGroup) {
    const Floats first = radius[0];
    const Floats second = radius[1];
    const Words both = angles;
    if (i + kDrawGroup < z.size()) begin_group();
    put(first, HighSixteen(both), i);
    put(second, LowSixteen(both), i + 2);
  }
}

HWY_INLINE void Uniform(Slots z, int lane) {
  const Floats scale = Single(std::numbers::sqrt3 * 0x1p-31);
  for (auto& slot : z) Put(hn::Mul(OddInteger(GetWord(slot, lane)), scale), slot, lane);
}

HWY_INLINE void Rademacher(Slots z, int lane) {
  for (auto& slot : z) Put(hn::CopySignToAbs(Single(1), Get(slot, lane)), slot, lane);
}

HWY_INLINE void Laplace(Slots z, int lane) {
  for (auto& slot : z) {
    const Floats x = OddInteger(GetWord(slot, lane));
    Put(hn::CopySignToAbs(Exponential(x, 1 / std::numbers::sqrt2), x), slot, lane);
  }
}

// Bailey's polar method: √(ν (u^(−2/ν) − 1)) times the sine of a uniform angle has Student's law.
// The tail carries much of the variance, so u has 48 bits. The angle has the rest of two words.
HWY_INLINE void StudentT(double degrees, Slots z, int lane) {
  // A float cannot hold much more, and the law has long been normal to all of its digits.
  degrees = std::min(degrees, 1e30);
  for (std::size_t i = 0; i < z.size(); i += 2) {
    const Floats fraction =
        hn::MulAdd(LowSixteen(GetWord(z[i + 1], lane)), Single(0x1p-16), Single(0.5 + 0x1p-17));
    const Floats u = hn::Add(FromSigned(GetWord(z[i], lane)), fraction);
    Put(hn::Mul(Exponential(u, 1), Single(2 / degrees)), z[i], lane);
  }
  for (std::size_t i = 0; i < z.size(); i += 2) {
    Put(hn::Expm1(Singles(), Get(z[i], lane)), z[i], lane);
  }
  for (std::size_t i = 0; i < z.size(); i += 2) {
    const Floats radius = hn::Sqrt(hn::Mul(Get(z[i], lane), Single(degrees - 2)));
    const Floats angle = hn::Add(HighSixteen(GetWord(z[i + 1], lane)), Single(0.5));
    Put(hn::Mul(radius, Sine(angle)), z[i / 2], lane);
  }
}

}  // namespace laws

// Room for the words of that many draws, and one more group that may be read.
inline Slots RoomFor(Law law, int draws, Scratch& buffer) {
  const std::size_t slots = WholeGroups(draws) / kDrawGroup * SlotsPerGroup(law);
  buffer.Reserve(sizeof(PerLane<float>) * (slots + kDrawGroup));
  return {buffer.As<PerLane<float>>(), slots};
}

// Calls visit(k) for each word of a group.
HWY_INLINE void EachWord(Law law, auto visit) {
  Unrolled<3>(visit);  // no law takes fewer
  for (int k = 3; k < WordsPerGroup(law); ++k) visit(k);
}

// Turns the words of whole groups into their draws, which then stand side by side at the start. It
// takes one register's worth of lanes.
HWY_NOINLINE inline void ToDraws(Distribution distribution, Slots z, int lane) {
  const PerLane<float>* group = z.data();
  const auto stored = [&](Words(&words)[3]) REGRETTA_INLINE_LAMBDA {
    for (int k = 0; k < 3; ++k) words[k] = laws::GetWord(group[k], lane);
    group += kDrawGroup;
  };
  switch (distribution.law) {
    case Law::kUniform:
      return laws::Uniform(z, lane);
    case Law::kLaplace:
      return laws::Laplace(z, lane);
    case Law::kRademacher:
      return laws::Rademacher(z, lane);
    case Law::kStudentT:
      return laws::StudentT(distribution.degrees, z, lane);
    default:
      return laws::Gaussian(stored, z, lane);
  }
}

// The same straight from a generator. Calls passed() whenever that has given a group's words.
HWY_INLINE void Draw(Distribution distribution, Generator& generator, Slots z, int lane,
                     auto passed) {
  if (distribution.law == Law::kGaussian) {
    const auto next_group = [&](Words(&words)[3]) REGRETTA_INLINE_LAMBDA {
      for (Words& word : words) word = generator.Next();
      passed();
    };
    return laws::Gaussian(next_group, z, lane);
  }
  for (std::size_t i = 0; i < z.size(); i += SlotsPerGroup(distribution.law)) {
    EachWord(distribution.law,
             [&](int k) REGRETTA_INLINE_LAMBDA { laws::Put(generator.Next(), z[i + k], lane); });
    passed();
  }
  ToDraws(distribution, z, lane);
}

// Each trajectory's next draws, in whole groups. They lie in the buffer.
HWY_NOINLINE inline const PerLane<float>* Draw(Distribution distribution, GeneratorStates& states,
                                               int count, Scratch& buffer) {
  const Slots z = RoomFor(distribution.law, count, buffer);
  for (int lane = 0; lane < kLanes; lane += kWordWidth) {
    Generator generator(states, lane);
    Draw(distribution, generator, z, lane, [] {});
    generator.Save(states, lane);
  }
  return z.data();
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
