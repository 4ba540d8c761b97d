// Doty-Humphrey's SFC32 generator, one for each trajectory. It takes eleven additions, shifts and
// exclusive ors for 32 bits, all of which are usable. Its counter rules out a cycle shorter than
// 2^32, and the expected one is 2^127 long.
#pragma once

#include <bit>
#include <cstdint>

#include "kernels/noise/philox-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

using Unsigneds = hn::ScalableTag<std::uint32_t>;
using Words = hn::Vec<Unsigneds>;
inline constexpr int kWordWidth = static_cast<int>(hn::MaxLanes(Unsigneds()));

namespace sfc32 {

// Highway's shifts, for a plain word.
template <int Bits>
HWY_INLINE std::uint32_t ShiftLeft(std::uint32_t word) {
  return word << Bits;
}
template <int Bits>
HWY_INLINE std::uint32_t ShiftRight(std::uint32_t word) {
  return word >> Bits;
}
template <int Bits>
HWY_INLINE std::uint32_t RotateRight(std::uint32_t word) {
  return std::rotr(word, Bits);
}

// A Word is one word or a vector of them.
template <class Word>
HWY_INLINE Word Next(Word& a, Word& b, Word& c, Word& counter, Word one) {
  const Word word = a + counter + b;
  counter = counter + one;
  a = b ^ ShiftRight<9>(b);
  b = c + ShiftLeft<3>(c);
  c = RotateRight<11>(c) + word;
  return word;
}

}  // namespace sfc32

// The generators of one register's worth of lanes, from `lane` on.
class Generator {
 public:
  HWY_INLINE Generator(const GeneratorStates& states, int lane)
      : a_(hn::Load(Unsigneds(), &states[0][lane])),
        b_(hn::Load(Unsigneds(), &states[1][lane])),
        c_(hn::Load(Unsigneds(), &states[2][lane])),
        counter_(hn::Load(Unsigneds(), &states[3][lane])) {}

  HWY_INLINE Words Next() { return sfc32::Next(a_, b_, c_, counter_, hn::Set(Unsigneds(), 1)); }

  // Takes over those lanes from another generator.
  HWY_INLINE void Adopt(hn::Mask<Unsigneds> where, const Generator& other) {
    a_ = hn::IfThenElse(where, other.a_, a_);
    b_ = hn::IfThenElse(where, other.b_, b_);
    c_ = hn::IfThenElse(where, other.c_, c_);
    counter_ = hn::IfThenElse(where, other.counter_, counter_);
  }

  HWY_INLINE void Save(GeneratorStates& states, int lane) const {
    hn::Store(a_, Unsigneds(), &states[0][lane]);
    hn::Store(b_, Unsigneds(), &states[1][lane]);
    hn::Store(c_, Unsigneds(), &states[2][lane]);
    hn::Store(counter_, Unsigneds(), &states[3][lane]);
  }

 private:
  Words a_, b_, c_, counter_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
