#include "engine/stats/rates.h"

#include <algorithm>
#include <array>
#include <utility>

namespace regretta {
namespace {

constexpr double kLargestExponent = 3;
constexpr double kTolerance = 0.15;  // of an exponent about that of a named rate
constexpr double kHalfway = 0.25;    // from one named exponent to the next

struct NamedRate {
  std::string_view name;
  double least;  // the range of its exponents
  double most;

  [[nodiscard]] bool IsWithin(double tolerance, Estimate exponent) const {
    const double distance = std::abs(exponent.value - std::clamp(exponent.value, least, most));
    return distance <= tolerance + 2 * exponent.error;
  }
};

constexpr std::array<NamedRate, 4> kNamedRates{
    {{"bounded", -kInfinity, -0.5}, {"logarithmic", 0, 0}, {"sqrt", 0.5, 0.5}, {"linear", 1, 1}}};

Replicates Rise(const RatePoint& from, const RatePoint& to) {
  return Combine(1, to.loss, -1, from.loss);
}

// Least squares of the loss on x(T).
Line StraightLine(std::span<const RatePoint> points, double (*x)(double)) {
  const auto count = static_cast<double>(points.size());
  double x_mean = 0;
  double loss_mean = 0;
  for (const RatePoint& point : points) {
    x_mean += x(point.horizon) / count;
    loss_mean += point.loss.all / count;
  }
  double spread = 0;
  for (const RatePoint& point : points) spread += std::pow(x(point.horizon) - x_mean, 2);
  Replicates slope = Replicates::Exact(0);
  for (const RatePoint& point : points) {
    slope = Combine(1, slope, (x(point.horizon) - x_mean) / spread, Rise(points.front(), point));
  }
  return {slope.Jackknife(), loss_mean - slope.all * x_mean};
}

// What the loss gains from one horizon to a later one.
struct Increment {
  double log_from;
  double log_to;
  Replicates rise;
  double round_off;  // of the two means, and of a gain that is optimal up to its last bits

  Increment(const RatePoint& from, const RatePoint& to)
      : log_from(std::log(from.horizon)),
        log_to(std::log(to.horizon)),
        rise(Rise(from, to)),
        round_off(2e-15 * std::abs(to.loss.all) + 1e-20 * to.horizon * to.average_cost) {}

  [[nodiscard]] double Margin() const { return 2 * rise.Jackknife().error + round_off; }
  [[nodiscard]] bool Falls() const { return rise.all < -Margin(); }
  [[nodiscard]] double LogMiddle() const { return (log_from + log_to) / 2; }
  // The increment of T^α/α, which at α = 0 is that of ln T.
  [[nodiscard]] double OfModel(double alpha) const {
    const double width = log_to - log_from;
    return alpha == 0 ? width : std::exp(alpha * log_from) * std::expm1(alpha * width) / alpha;
  }
};

struct Exponent {
  Estimate estimate;
  double round_off = kNaN;

  [[nodiscard]] Estimate WithRoundOff() const {
    return {estimate.value, estimate.error + round_off};
  }
};

// Under the model, each increment divided by that of T^α/α is the same b. So α is the exponent at
// which those ratios have no trend in ln T. The trend is linear in the increments, which lets noisy
// ones be negative, and carries their errors through to α.
Exponent FitExponent(std::span<const Increment> increments) {
  double center = 0;
  for (const Increment& each : increments) center += each.LogMiddle();
  center /= static_cast<double>(increments.size());
  const auto weight = [&](const Increment& each, double alpha) {
    return (each.LogMiddle() - center) * std::exp(alpha * center) / each.OfModel(alpha);
  };
  const auto trend = [&](double alpha) {
    double sum = 0;
    for (const Increment& each : increments) sum += weight(each, alpha) * each.rise.all;
    return sum;
  };

  // The trend falls with α. Bracketing outward from the named rates finds the root nearest to them,
  // as negative increments add others.
  double low = 0;
  double high = 1;
  while (low > -kLargestExponent && trend(low) < 0) high = std::exchange(low, low - 0.5);
  while (high < kLargestExponent && trend(high) > 0) low = std::exchange(high, high + 0.5);
  if (!(trend(low) >= 0 && trend(high) <= 0)) return {};
  while (high - low > 1e-12) {
    const double middle = (low + high) / 2;
    (trend(middle) > 0 ? low : high) = middle;
  }

  const double alpha = std::abs(low) < 1e-12 ? 0 : low;
  constexpr double kStep = 1e-4;
  const double steepness = (trend(alpha - kStep) - trend(alpha + kStep)) / (2 * kStep);
  Replicates shift = Replicates::Exact(0);
  double round_off = 0;
  for (const Increment& each : increments) {
    shift = Combine(1, shift, weight(each, alpha) / steepness, each.rise);
    round_off += std::abs(weight(each, alpha) / steepness) * each.round_off;
  }
  return {{alpha, shift.Jackknife().error}, round_off};
}

Estimate ExponentOf(std::span<const Increment> increments) {
  return FitExponent(increments).WithRoundOff();
}

bool IsFlat(const Increment& increment) { return increment.rise.all <= increment.Margin(); }

// Whether the last increment is surely negligible, and not merely noisy while the loss rises.
bool HasStopped(std::span<const Increment> increments, double average_cost) {
  const Increment& last = increments.back();
  double largest = 0;
  for (const Increment& each : increments) {
    if (!IsFlat(each)) largest = std::max(largest, each.rise.all);
  }
  const bool may_keep_pace = largest > 0 && last.rise.all + last.Margin() > largest / 4;
  return IsFlat(last) && last.Margin() <= 1e-3 * average_cost && !may_keep_pace;
}

std::size_t HalfOf(std::span<const Increment> increments) {
  return std::max<std::size_t>(2, increments.size() / 2);
}

// The most that the exponent may gain from the first half of the increments to the second.
double MostGain(std::span<const Increment> increments) {
  const Estimate early = ExponentOf(increments.first(HalfOf(increments)));
  const Estimate late = ExponentOf(increments.last(HalfOf(increments)));
  return late.value - early.value + 2 * std::hypot(late.error, early.error);
}

// A start-up that dies away has falling increments too, and can hide any rate. So a loss that still
// rises counts as bounded only if each pair of increments surely falls, all at the same rate.
bool ConvergesSteadily(std::span<const Increment> increments, double exponent) {
  for (std::size_t k = 0; k + 1 < increments.size(); ++k) {
    const Estimate pair = ExponentOf(increments.subspan(k, 2));
    const bool falls = pair.value + 2 * pair.error <= -0.5 + kTolerance;
    const bool steady = std::abs(pair.value - exponent) <= 0.05 + 2 * pair.error;
    if (!falls || !steady) return false;
  }
  return MostGain(increments) <= kHalfway;
}

// A logarithm plus a linear term passes through every exponent between 0 and 1, and so mimics √T
// for a while. Its exponent α gains α(1 − α) per unit of ln T, which near ½ is more than 0.2.
bool RulesOutMixture(std::span<const Increment> increments) {
  const Estimate end = ExponentOf(increments.last(2));
  const bool ends_near_half = std::abs(end.value - 0.5) + 2 * end.error <= kHalfway;
  const double between_halves =
      increments.back().LogMiddle() - increments[HalfOf(increments) - 1].LogMiddle();
  return ends_near_half && MostGain(increments) < 0.18 * between_halves;
}

std::string_view Verdict(std::span<const RatePoint> points, std::span<const Increment> increments,
                         const Exponent& exponent) {
  const auto falls = [](const Increment& each) { return each.Falls(); };
  if (std::any_of(increments.begin(), increments.end(), falls)) return "undecided";

  if (HasStopped(increments, points.back().average_cost)) return "bounded";

  const Increment whole(points.front(), points.back());
  if (!(whole.rise.all > 2 * whole.Margin())) return "undecided";
  const auto fits = [&](const NamedRate& rate) {
    return rate.IsWithin(kTolerance, exponent.WithRoundOff());
  };
  if (std::count_if(kNamedRates.begin(), kNamedRates.end(), fits) != 1) return "undecided";
  const NamedRate& rate = *std::find_if(kNamedRates.begin(), kNamedRates.end(), fits);
  if (rate.name == "bounded" && !ConvergesSteadily(increments, exponent.estimate.value)) {
    return "undecided";
  }
  if (rate.name == "sqrt" && !RulesOutMixture(increments)) return "undecided";

  // A start-up that lasts past the first horizons, or a change of rate, makes the fit a mixture.
  for (std::size_t count = 2; count < increments.size(); count *= 2) {
    const Estimate late = ExponentOf(increments.last(count));
    const double tolerance = kTolerance + 0.4 / static_cast<double>(count);
    const bool agrees =
        std::isnan(late.value) ? IsFlat(increments.back()) : rate.IsWithin(tolerance, late);
    if (!agrees) return "undecided";
  }
  return rate.name;
}

}  // namespace

bool AllowVerdict(std::span<const double> horizons) {
  return horizons.size() >= 4 && horizons.back() >= 4 * horizons.front();
}

std::vector<std::size_t> Knots(std::span<const double> horizons) {
  const double range = horizons.back() / horizons.front();
  const std::size_t gaps =
      std::min(std::max<std::size_t>(3, std::ilogb(range)), horizons.size() - 1);
  std::vector<std::size_t> knots{0};
  for (std::size_t k = 1; k <= gaps; ++k) {
    const double wanted =
        horizons.front() * std::pow(range, static_cast<double>(k) / static_cast<double>(gaps));
    std::size_t h = knots.back() + 1;
    const std::size_t latest = horizons.size() - 1 - (gaps - k);
    while (h < latest && horizons[h] * horizons[h + 1] < wanted * wanted) ++h;
    knots.push_back(h);
  }
  return knots;
}

Rates FitRates(std::span<const RatePoint> points) {
  Rates rates;
  std::vector<double> horizons;
  for (const RatePoint& point : points) {
    if (!std::isfinite(point.loss.all)) return rates;
    horizons.push_back(point.horizon);
  }
  if (points.size() < 2) return rates;
  rates.in_log = StraightLine(points, [](double T) { return std::log(T); });
  rates.in_sqrt = StraightLine(points, [](double T) { return std::sqrt(T); });
  if (points.size() < 3) return rates;

  const std::vector<std::size_t> knots = Knots(horizons);
  std::vector<Increment> increments;
  for (std::size_t k = 1; k < knots.size(); ++k) {
    increments.emplace_back(points[knots[k - 1]], points[knots[k]]);
  }
  const Increment whole(points.front(), points.back());
  const Exponent exponent = whole.rise.all > whole.round_off ? FitExponent(increments) : Exponent();
  rates.exponent = exponent.estimate;
  if (AllowVerdict(horizons)) rates.verdict = Verdict(points, increments, exponent);
  return rates;
}

}  // namespace regretta
