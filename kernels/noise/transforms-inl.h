// From random words to exponentials, sines and cosines, in single precision. Each polynomial is a
// least-squares fit, whose error is orthogonal to the moments that matter.
#pragma once

#include <numbers>

#include "kernels/noise/generator-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

using Singles = hn::ScalableTag<float>;
using Floats = hn::Vec<Singles>;
using Signeds = hn::ScalableTag<std::int32_t>;

HWY_INLINE Floats Single(double value) { return hn::Set(Singles(), static_cast<float>(value)); }

HWY_INLINE Floats FromSigned(Words word) {
  return hn::ConvertTo(Singles(), hn::BitCast(Signeds(), word));
}

// The word as an odd integer in (−2^31, 2^31): uniform, symmetric, and never 0.
HWY_INLINE Floats OddInteger(Words word) {
  return FromSigned(hn::Or(word, hn::Set(Unsigneds(), 1)));
}

// The two halves of a word, as integers in [−2^15, 2^15).
HWY_INLINE Floats HighSixteen(Words word) {
  return hn::ConvertTo(Singles(), hn::ShiftRight<16>(hn::BitCast(Signeds(), word)));
}
HWY_INLINE Floats LowSixteen(Words word) { return HighSixteen(hn::ShiftLeft<16>(word)); }

// c0 + c1·x + c2·x² + ...
template <class... Rest>
HWY_INLINE Floats Polynomial(Floats x, double c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Single(c0);
  } else {
    return hn::MulAdd(Polynomial(x, rest...), x, Single(c0));
  }
}

// −scale · ln(|x| / 2^31) for 0 < |x| ≤ 2^31, within 5e-6 · scale and never negative.
//
// Counted down from those of 2^31, the bits of |x| are 2^23 (e + y), where |x| = 2^(31−e) (1 − y/2)
// and 0 ≤ y < 1. So −ln(|x| / 2^31) = (e + y) ln 2 + [−ln(1 − y/2) − y ln 2], and the bracket is
// small.
HWY_INLINE Floats Exponential(Floats x, double scale) {
  const Unsigneds words;
  const Words depth = hn::Sub(hn::BitCast(words, Single(0x1p31)), hn::BitCast(words, hn::Abs(x)));
  const Floats mantissa = hn::BitCast(Singles(), hn::And(depth, hn::Set(words, 0x7FFFFF)));
  const Floats y = hn::Sub(hn::Or(mantissa, Single(1)), Single(1));
  const Floats bracket =
      Polynomial(y, scale * -0.193223019, scale * 0.126297859, scale * 0.0340914736,
                 scale * 0.0357530677, scale * -0.0195078871, scale * 0.0165846313);
  return hn::MulAdd(FromSigned(depth), Single(scale * std::numbers::ln2 * 0x1p-23),
                    hn::Mul(bracket, y));
}

// Of the angle π k / 2^16, for an integer k in [−2^15, 2^15]. The errors are below 2e-6 and 2e-5.
HWY_INLINE Floats Sine(Floats k) {
  return hn::Mul(k, Polynomial(hn::Mul(k, k), 1.57079238 * 0x1p-15, -0.645906016 * 0x1p-45,
                               0.0794648673 * 0x1p-75, -0.00435281371 * 0x1p-105));
}
HWY_INLINE Floats Cosine(Floats k) {
  return Polynomial(hn::Mul(k, k), 0.999995283, -1.2335301 * 0x1p-30, 0.252726282 * 0x1p-60,
                    -0.0192084641 * 0x1p-90);
}

// Box and Muller's radius √(−2 ln u), with the word's sign, which completes the half circle of
// angles. It reaches √(62 ln 2) = 6.555.
HWY_INLINE Floats SignedRadius(Words word) {
  const Floats x = OddInteger(word);
  return hn::CopySignToAbs(hn::Sqrt(Exponential(x, 2)), x);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
