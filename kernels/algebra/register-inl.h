// What a Lanes is made of in each layout: SIMD registers, or one double.
#pragma once

#include <array>
#include <utility>

#include "kernels/pack.h"
#include "kernels/simd.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
inline constexpr int kVectorWidth = static_cast<int>(hn::MaxLanes(Doubles()));
// The target of last resort is compiled with few special cases, which keeps the build short.
inline constexpr bool kScalarTarget = (HWY_TARGET & (HWY_SCALAR | HWY_EMU128)) != 0;
inline constexpr int kRegisters = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 16 : 32;

HWY_INLINE hn::Vec<Doubles> LoadVector(const double* from) { return hn::LoadU(Doubles(), from); }
HWY_INLINE hn::Vec<Doubles> LoadVector(const float* from) {
  return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), from));
}

// For an operand that several multiply-adds share. On x86, GCC would load it anew for each of them.
HWY_INLINE hn::Vec<Doubles> InRegister(hn::Vec<Doubles> x) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  asm("" : "+v"(x.raw));
#endif
  return x;
}

// For the start of a row that unrolled code indexes. GCC would work out the address of each entry
// ahead of the loop, and then spill them all.
template <class T>
HWY_INLINE T* InRegister(T* row) {
  asm("" : "+r"(row));
  return row;
}

// Calls visit(k) for k from 0 to N − 1, with no loop. An array that k indexes can live in
// registers.
template <int N, class Visit>
HWY_INLINE void Unrolled(Visit visit) {
  [&]<int... K>(std::integer_sequence<int, K...>) REGRETTA_INLINE_LAMBDA { (visit(K), ...); }
  (std::make_integer_sequence<int, N>());
}

#ifndef REGRETTA_SINGLE_LAYOUT

// The trajectories that a Lanes holds.
inline constexpr int kActiveLanes = kLanes;
inline constexpr int kWidth = kVectorWidth;
inline constexpr int kLanesAlignment = 64;

template <class T>
using PerActiveLane = PerLane<T>;
using Register = hn::Vec<Doubles>;
using RegisterMask = hn::Mask<Doubles>;

namespace reg {

using hn::Abs, hn::Add, hn::Div, hn::Floor, hn::Max, hn::Mul, hn::MulAdd, hn::Neg, hn::NegMulAdd,
    hn::Sqrt, hn::Sub;
using hn::And, hn::Eq, hn::IfThenElse, hn::Le, hn::Lt, hn::Not, hn::Or;

HWY_INLINE Register Set(double x) { return hn::Set(Doubles(), x); }
HWY_INLINE Register Load(const auto* from) { return LoadVector(from); }
HWY_INLINE void Store(Register x, double* to) { hn::Store(x, Doubles(), to); }
HWY_INLINE bool AllFalse(RegisterMask mask) { return hn::AllFalse(Doubles(), mask); }
HWY_INLINE double Largest(Register x) { return hn::GetLane(hn::MaxOfLanes(Doubles(), x)); }

}  // namespace reg

#else

inline constexpr int kActiveLanes = 1;
inline constexpr int kWidth = 1;
inline constexpr int kLanesAlignment = alignof(double);

template <class T>
using PerActiveLane = std::array<T, 1>;
using Register = double;
using RegisterMask = bool;

namespace reg {

HWY_INLINE double Abs(double x) { return __builtin_fabs(x); }
HWY_INLINE double Add(double x, double y) { return x + y; }
HWY_INLINE double Div(double x, double y) { return x / y; }
HWY_INLINE double Floor(double x) { return __builtin_floor(x); }
HWY_INLINE double Max(double x, double y) { return x < y ? y : x; }
HWY_INLINE double Mul(double x, double y) { return x * y; }
HWY_INLINE double MulAdd(double x, double y, double z) {
  // Fused on just the targets whose vectors fuse it.
  return kScalarTarget ? x * y + z : __builtin_fma(x, y, z);
}
HWY_INLINE double Neg(double x) { return -x; }
HWY_INLINE double NegMulAdd(double x, double y, double z) { return MulAdd(-x, y, z); }
HWY_INLINE double Sqrt(double x) { return __builtin_sqrt(x); }
HWY_INLINE double Sub(double x, double y) { return x - y; }

HWY_INLINE bool And(bool a, bool b) { return a && b; }
HWY_INLINE bool Eq(double x, double y) { return x == y; }
HWY_INLINE double IfThenElse(bool where, double yes, double no) { return where ? yes : no; }
HWY_INLINE bool Le(double x, double y) { return x <= y; }
HWY_INLINE bool Lt(double x, double y) { return x < y; }
HWY_INLINE bool Not(bool a) { return !a; }
HWY_INLINE bool Or(bool a, bool b) { return a || b; }

HWY_INLINE double Set(double x) { return x; }
HWY_INLINE double Load(const auto* from) { return *from; }
HWY_INLINE void Store(double x, double* to) { *to = x; }
HWY_INLINE bool AllFalse(bool mask) { return !mask; }
HWY_INLINE double Largest(double x) { return x; }

}  // namespace reg

#endif

inline constexpr int kParts = kActiveLanes / kWidth;
inline constexpr bool kSingleLayout = kActiveLanes == 1;

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
