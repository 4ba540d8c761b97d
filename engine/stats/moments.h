#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/pack.h"

namespace regretta {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The two arrays must be distinct, which lets the compiler use vectors.
template <std::size_t kSize>
void AddEach(std::array<double, kSize>& __restrict sum,
             const std::array<double, kSize>& __restrict terms) {
  for (std::size_t i = 0; i < kSize; ++i) sum[i] += terms[i];
}

struct Estimate {
  double value = kNaN;
  double error = kNaN;  // one standard error

  // What `relative_stderr` bounds. It is 0 for an estimate that is exact or has diverged.
  [[nodiscard]] double RelativeError() const { return error > 0 ? error / std::abs(value) : 0; }
};

// A count, a mean and the squared deviations about it, which merge without cancellation. An
// infinite value makes the mean infinite, and the deviations NaN.
struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;

  // Of the first `count` lanes.
  static Moments Of(const kernels::PerLane<double>& values, int count) {
    // Nearly every pack is full, and with a constant count this runs in registers.
    if (count == kernels::kLanes)
      return OfFirst(values, std::integral_constant<int, kernels::kLanes>());
    return OfFirst(values, count);
  }

  // Chan, Golub and LeVeque's update.
  void Merge(const Moments& other) {
    if (other.count == 0) return;
    const double share = other.count / (count + other.count);
    const double gap = other.mean - mean;
    squares += other.squares + gap * count * share * gap;
    mean += std::isfinite(mean) ? gap * share : other.mean;
    count += other.count;
  }

  [[nodiscard]] double StandardDeviation() const {
    return count > 1 ? std::sqrt(squares / (count - 1)) : kNaN;
  }
  [[nodiscard]] double RootMeanSquare() const { return std::sqrt(mean * mean + squares / count); }
  [[nodiscard]] Estimate Mean() const {
    return {count > 0 ? mean : kNaN, StandardDeviation() / std::sqrt(count)};
  }

 private:
  // The sum of term(i) over the lanes.
  static double PairwiseSum(auto term) {
    std::array<double, 4> sum{};
    for (int i = 0; i < 4; ++i) sum[i] = (term(i) + term(i + 4)) + (term(i + 8) + term(i + 12));
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
  }

  static Moments OfFirst(const kernels::PerLane<double>& values, auto count) {
    // Deviations from the first value are exactly 0 if all values are equal.
    const double first = std::isfinite(values[0]) ? values[0] : 0;
    const double shift =
        PairwiseSum([&](int i) { return i < count ? values[i] - first : 0; }) / count;
    const double squares = PairwiseSum([&](int i) {
      const double deviation = values[i] - first - shift;
      return i < count ? deviation * deviation : 0;
    });
    return {static_cast<double>(count), first + shift, squares};
  }
};

}  // namespace regretta
