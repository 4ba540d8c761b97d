// A number for each trajectory that runs at once (simd.h), with the arithmetic of a double.
//
// Only operations that IEEE 754 defines exactly are offered, and a multiply-add is fused only where
// it is written as MulAdd. That is why targets with fused multiply-adds agree to the last bit.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/pack.h"

#include "kernels/algebra/register-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// Runs the statement for each part p. A loop would be inlined wherever a formula has an operation,
// and unrolled anew in each place, which is slow to compile.
#define REGRETTA_FOR_PARTS(statement) \
  Unrolled<kParts>([&](int p) REGRETTA_INLINE_LAMBDA { statement; })

// The alignment is stated, as allocators are compiled for the baseline and see only 16 bytes of it.
struct alignas(kLanesAlignment) Lanes {
  Lanes() = default;
  HWY_INLINE Lanes(double value) {  // NOLINT(google-explicit-constructor): formulas mix the two
    REGRETTA_FOR_PARTS(part[p] = reg::Set(value));
  }

  // The compiler's own copy moves half a register at a time, and the next load then stalls on it.
  Lanes(const Lanes& other) { *this = other; }
  Lanes& operator=(const Lanes& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    REGRETTA_FOR_PARTS(part[p] = other.part[p]);
    return *this;
  }
  ~Lanes() = default;

  Register part[kParts];
};

// A truth value for each trajectory.
struct alignas(kLanesAlignment) Mask {
  Mask() = default;
  Mask(const Mask& other) { *this = other; }
  Mask& operator=(const Mask& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    REGRETTA_FOR_PARTS(part[p] = other.part[p]);
    return *this;
  }
  ~Mask() = default;

  RegisterMask part[kParts];
};

HWY_INLINE Register Part(const Lanes& x, int p) { return x.part[p]; }
HWY_INLINE Register Part(double x, int /*p*/) { return reg::Set(x); }

// Sixteen scalar operations are too long to be repeated wherever a formula has one.
#if (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128) && !defined(REGRETTA_SINGLE_LAYOUT)
#define REGRETTA_OPERATION HWY_NOINLINE inline
#else
#define REGRETTA_OPERATION HWY_INLINE
#endif

#define REGRETTA_EACH_PART(Result, expression)       \
  Result result;                                     \
  REGRETTA_FOR_PARTS(result.part[p] = (expression)); \
  return result

// clang-format off
REGRETTA_OPERATION Lanes operator+(const Lanes& a, const Lanes& b) { REGRETTA_EACH_PART(Lanes, reg::Add(a.part[p], b.part[p])); }
REGRETTA_OPERATION Lanes operator-(const Lanes& a, const Lanes& b) { REGRETTA_EACH_PART(Lanes, reg::Sub(a.part[p], b.part[p])); }
REGRETTA_OPERATION Lanes operator*(const Lanes& a, const Lanes& b) { REGRETTA_EACH_PART(Lanes, reg::Mul(a.part[p], b.part[p])); }
REGRETTA_OPERATION Lanes operator/(const Lanes& a, const Lanes& b) { REGRETTA_EACH_PART(Lanes, reg::Div(a.part[p], b.part[p])); }
REGRETTA_OPERATION Lanes operator-(const Lanes& a) { REGRETTA_EACH_PART(Lanes, reg::Neg(a.part[p])); }
REGRETTA_OPERATION Lanes Abs(const Lanes& a) { REGRETTA_EACH_PART(Lanes, reg::Abs(a.part[p])); }
REGRETTA_OPERATION Lanes Floor(const Lanes& a) { REGRETTA_EACH_PART(Lanes, reg::Floor(a.part[p])); }
REGRETTA_OPERATION Lanes Sqrt(const Lanes& a) { REGRETTA_EACH_PART(Lanes, reg::Sqrt(a.part[p])); }
// c + a·b and c − a·b, rounded once.
REGRETTA_OPERATION Lanes MulAdd(const Lanes& a, const Lanes& b, const Lanes& c) { REGRETTA_EACH_PART(Lanes, reg::MulAdd(a.part[p], b.part[p], c.part[p])); }
REGRETTA_OPERATION Lanes NegMulAdd(const Lanes& a, const Lanes& b, const Lanes& c) { REGRETTA_EACH_PART(Lanes, reg::NegMulAdd(a.part[p], b.part[p], c.part[p])); }

// As for doubles, a comparison with NaN is false.
REGRETTA_OPERATION Mask operator<(const Lanes& a, const Lanes& b) { REGRETTA_EACH_PART(Mask, reg::Lt(a.part[p], b.part[p])); }
REGRETTA_OPERATION Mask operator<=(const Lanes& a, const Lanes& b) { REGRETTA_EACH_PART(Mask, reg::Le(a.part[p], b.part[p])); }
REGRETTA_OPERATION Mask operator==(const Lanes& a, const Lanes& b) { REGRETTA_EACH_PART(Mask, reg::Eq(a.part[p], b.part[p])); }
REGRETTA_OPERATION Mask operator&(const Mask& a, const Mask& b) { REGRETTA_EACH_PART(Mask, reg::And(a.part[p], b.part[p])); }
REGRETTA_OPERATION Mask operator|(const Mask& a, const Mask& b) { REGRETTA_EACH_PART(Mask, reg::Or(a.part[p], b.part[p])); }
REGRETTA_OPERATION Mask operator!(const Mask& a) { REGRETTA_EACH_PART(Mask, reg::Not(a.part[p])); }
REGRETTA_OPERATION Lanes Select(const Mask& where, const Lanes& yes, const Lanes& no) { REGRETTA_EACH_PART(Lanes, reg::IfThenElse(where.part[p], yes.part[p], no.part[p])); }
// clang-format on

#undef REGRETTA_EACH_PART
#undef REGRETTA_OPERATION

HWY_INLINE Mask NoLane() { return Lanes(0) < Lanes(0); }

// Both give `a` if either is NaN, on every target.
HWY_INLINE Lanes Min(const Lanes& a, const Lanes& b) { return Select(b < a, b, a); }
HWY_INLINE Lanes Max(const Lanes& a, const Lanes& b) { return Select(a < b, b, a); }

// Overflowed, or too large to be squared.
HWY_INLINE Mask Exploded(const Lanes& x) { return !(Abs(x) <= 1e150); }

HWY_INLINE bool Any(const Mask& mask) {
  RegisterMask any = mask.part[0];
  REGRETTA_FOR_PARTS(any = reg::Or(any, mask.part[p]));
  return !reg::AllFalse(any);
}
HWY_INLINE bool All(const Mask& mask) { return !Any(!mask); }

// 1 where the mask holds, and 0 elsewhere.
HWY_INLINE Lanes Indicator(const Mask& mask) { return Select(mask, 1, 0); }

// Part p of a value that is held in memory as floats or as doubles.
template <class T, std::size_t N>
HWY_INLINE Register Part(const std::array<T, N>& x, int p) {
  return reg::Load(&x[static_cast<std::size_t>(p) * kWidth]);
}

template <class T, std::size_t N>
HWY_INLINE Lanes Load(const std::array<T, N>& values) {
  Lanes x;
  REGRETTA_FOR_PARTS(x.part[p] = Part(values, p));
  return x;
}

// The single layout repeats its trajectory in every lane.
HWY_INLINE PerLane<double> Stored(const Lanes& x) {
  PerLane<double> values;
  for (int p = 0; p < kLanes / kWidth; ++p) reg::Store(x.part[p % kParts], &values[p * kWidth]);
  return values;
}

// Over the lanes, none of which may be NaN.
HWY_INLINE double Largest(const Lanes& x) {
  Register largest = x.part[0];
  REGRETTA_FOR_PARTS(if (p > 0) largest = reg::Max(largest, x.part[p]));
  return reg::Largest(largest);
}
HWY_INLINE double Smallest(const Lanes& x) { return -Largest(-x); }

// A function of plain doubles, applied to each lane.
template <class Function>
Lanes EachLane(const Lanes& x, Function function) {
  PerLane<double> values = Stored(x);
  for (int lane = 0; lane < kActiveLanes; ++lane) values[lane] = function(values[lane]);
  return Load(values);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
