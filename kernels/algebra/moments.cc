#include "kernels/algebra/moments-inl.h"

#include <bit>
#include <limits>

#include "kernels/algebra/square-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace moments {

template <class M>
SecondMoments Propagate(const M& G, const M& W, const M& start, std::int64_t N, bool with_sum,
                        double negligible) {
  // After n steps, which are the leading bits of N:
  M power = G;    // G^n
  M noise = W;    // the covariance of x_n
  M sum = start;  // Σ_{t<n} E x_t x_t'
  std::int64_t n = 1;

  M whole_sum = sum;
  M last = noise;
  Mask settled = NoLane();
  const auto freeze = [&](const Mask& where, const M& moment) HWY_ATTR {
    if (with_sum) whole_sum = Select(where, sum + static_cast<double>(N - n) * noise, whole_sum);
    last = Select(where, moment, last);
  };

  for (int bit = static_cast<int>(std::bit_width<std::uint64_t>(N)) - 2; bit >= 0 && !All(settled);
       --bit) {
    if (with_sum) sum = sum + Congruence(power, sum) + static_cast<double>(n) * noise;
    noise = noise + Congruence(power, noise);
    power = power * power;
    n *= 2;
    if ((N >> bit) % 2 == 1) {
      if (with_sum) sum = start + Congruence(G, sum) + static_cast<double>(n) * W;
      noise = W + Congruence(G, noise);
      power = G * power;
      n += 1;
    }
    const Mask newly = (SquaredNorm(power) <= negligible) & !settled;
    if (Any(newly)) freeze(newly, noise);
    settled = settled | newly;
  }
  if (!All(settled)) freeze(!settled, noise + Congruence(power, start));
  return {Matrix(std::move(whole_sum)), Matrix(std::move(last)), settled};
}

}  // namespace moments

SecondMoments Propagate(const View<Lanes>& G, const Matrix& W, const Matrix& x, std::int64_t N,
                        Wanted wanted, double negligible) {
  return WithSquare(G.rows, [&]<class M>(std::type_identity<M>) HWY_ATTR {
    return moments::Propagate(M(G), M(W), M(Outer(x)), N, wanted == Wanted::kLastAndSum,
                              negligible);
  });
}

namespace moments {

// The least power of two h with ‖G^h‖² ≤ bound < 1, or infinity if G is not stable.
template <class M>
Lanes ShrinkingTime(M power, double bound) {
  constexpr std::int64_t kLongest = std::int64_t{1} << 52;
  Lanes time = std::numeric_limits<double>::infinity();
  Mask known = NoLane();
  for (std::int64_t h = 1; h <= kLongest; h *= 2) {
    const Lanes norm = SquaredNorm(power);
    const Mask shrunk = (norm <= bound) & !known;
    time = Select(shrunk, static_cast<double>(h), time);
    known = known | shrunk | Exploded(norm);
    if (All(known)) break;
    power = power * power;
  }
  return time;
}

Lanes ShrinkingTimeOf(const View<Lanes>& G, double bound) {
  return WithSquare(
      G.rows, [&]<class M>(std::type_identity<M>) HWY_ATTR { return ShrinkingTime(M(G), bound); });
}

}  // namespace moments

Lanes HalvingTime(const View<Lanes>& G) { return moments::ShrinkingTimeOf(G, 0.25); }

Mask IsStable(const View<Lanes>& G) { return !Exploded(moments::ShrinkingTimeOf(G, 0.99)); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
