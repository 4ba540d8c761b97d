#include "engine/stats/rates.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

namespace regretta {
namespace {

using Series = std::vector<double>;

constexpr double kLeastExponent = -3;
constexpr double kGreatestExponent = 3;

struct LineFit {
  double slope = kNaN;
  double intercept = kNaN;
  double residual = kNaN;
};

// Least squares of y on x, with weights 1/y² if the errors are `relative`.
LineFit FitLine(const Series& x, const Series& y, bool relative) {
  const auto sum = [&](auto term) {
    double total = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      total += term(x[i], y[i]) / (relative ? y[i] * y[i] : 1);
    return total;
  };
  const double weight = sum([](double, double) { return 1.0; });
  const double x_mean = sum([](double a, double) { return a; }) / weight;
  const double y_mean = sum([](double, double b) { return b; }) / weight;
  const double slope = sum([&](double a, double b) { return (a - x_mean) * (b - y_mean); }) /
                       sum([&](double a, double) { return (a - x_mean) * (a - x_mean); });
  const double residual =
      sum([&](double a, double b) { return std::pow(b - y_mean - slope * (a - x_mean), 2); });
  return {slope, y_mean - slope * x_mean, residual};
}

// The fit a + b (T^α − 1)/α. T is counted in units of the middle horizon, which makes b the slope
// in ln T there, and keeps the error of α out of that of b.
class GrowthFit {
 public:
  explicit GrowthFit(Series log_horizons) : logs_(std::move(log_horizons)), x_(logs_.size()) {
    const double middle = (logs_.front() + logs_.back()) / 2;
    for (double& each : logs_) each -= middle;
  }

  LineFit At(double alpha, const Series& y) {
    for (std::size_t i = 0; i < x_.size(); ++i) {
      x_[i] = alpha == 0 ? logs_[i] : std::expm1(alpha * logs_[i]) / alpha;
    }
    return FitLine(x_, y, true);
  }

  // The best of a grid, and then a golden-section search between its neighbours.
  double Search(const Series& y) {
    constexpr double kGrid = 0.125;
    double best = kLeastExponent;
    double least = kInfinity;
    for (int k = 0; k * kGrid <= kGreatestExponent - kLeastExponent; ++k) {
      const double residual = At(kLeastExponent + k * kGrid, y).residual;
      if (residual < least) std::tie(best, least) = std::pair(kLeastExponent + k * kGrid, residual);
    }
    double low = std::max(best - kGrid, kLeastExponent);
    double high = std::min(best + kGrid, kGreatestExponent);
    while (high - low > 1e-8) {
      const double cut = 0.382 * (high - low);
      if (At(low + cut, y).residual < At(high - cut, y).residual) {
        high -= cut;
      } else {
        low += cut;
      }
    }
    return Polish((low + high) / 2, y).value_or((low + high) / 2);
  }

  // Newton's method from a nearby exponent. Empty if it does not settle there.
  std::optional<double> Polish(double alpha, const Series& y) {
    constexpr double kStep = 1e-4;
    for (int pass = 0; pass < 6; ++pass) {
      const double below = At(alpha - kStep, y).residual;
      const double above = At(alpha + kStep, y).residual;
      const double curvature = below + above - 2 * At(alpha, y).residual;
      const double move = kStep * (below - above) / (2 * curvature);
      alpha += move;
      if (!(curvature > 0 && alpha > kLeastExponent && alpha < kGreatestExponent)) break;
      if (std::abs(move) < kStep) return alpha;
    }
    return std::nullopt;
  }

 private:
  Series logs_;
  Series x_;
};

// Applies a statistic with two values to the series of means, and to each of its replicates.
template <class Statistic>
std::pair<Estimate, Estimate> JackknifeSeries(std::span<const RatePoint> points,
                                              Statistic statistic) {
  Replicates first;
  Series y;
  for (const RatePoint& point : points) {
    first = Combine(0, first, 0, point.loss);  // gathers the counts
    y.push_back(point.loss.all);
  }
  Replicates second = first;
  std::tie(first.all, second.all) = statistic(y);
  for (int b = 0; b < kBatches; ++b) {
    if (first.count[b] == 0) continue;
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = points[i].loss.without[b];
    std::tie(first.without[b], second.without[b]) = statistic(y);
  }
  return {first.Jackknife(), second.Jackknife()};
}

Line StraightLine(std::span<const RatePoint> points, const Series& x) {
  const auto [slope, intercept] = JackknifeSeries(points, [&](const Series& y) {
    const LineFit fit = FitLine(x, y, false);
    return std::pair(fit.slope, fit.intercept);
  });
  return {slope, intercept.value};
}

// α and b.
std::pair<Estimate, Estimate> Growth(std::span<const RatePoint> points, const Series& logs) {
  GrowthFit fit(logs);
  std::optional<double> overall;
  return JackknifeSeries(points, [&](const Series& y) {
    const std::optional<double> nearby = overall ? fit.Polish(*overall, y) : std::nullopt;
    const double alpha = nearby ? *nearby : fit.Search(y);
    overall = overall.value_or(alpha);
    const double slope = fit.At(alpha, y).slope;
    return std::pair(std::isnan(slope) ? kNaN : alpha, slope);
  });
}

bool IsRoundOff(const RatePoint& point) {
  return point.loss.all <= 1e-20 * point.horizon * point.average_cost;
}

std::string_view Verdict(std::span<const RatePoint> points, Estimate alpha, Estimate b) {
  const auto precise = [](const RatePoint& point) {
    return point.loss.Jackknife().error <= 0.25 * point.loss.all;
  };
  if (std::all_of(points.begin(), points.end(), IsRoundOff)) return "bounded";
  if (!std::all_of(points.begin(), points.end(), precise)) return "undecided";
  const Replicates& last = points.back().loss;
  const Estimate rise = Combine(1, last, -1, points[(points.size() - 1) / 2].loss).Jackknife();
  if (rise.value + 2 * rise.error < 0.01 * last.all) return "bounded";
  if (!(b.value > 2 * b.error)) return "undecided";

  const double slack = 0.15 + 2 * alpha.error;
  std::vector<std::string_view> fitting;
  if (alpha.value <= -0.5 + slack) fitting.emplace_back("bounded");
  if (std::abs(alpha.value) <= slack) fitting.emplace_back("logarithmic");
  if (std::abs(alpha.value - 0.5) <= slack) fitting.emplace_back("sqrt");
  if (std::abs(alpha.value - 1) <= slack) fitting.emplace_back("linear");
  if (fitting.size() != 1) return "undecided";
  const bool power = fitting[0] == "sqrt" || fitting[0] == "linear";
  return power && last.all < 2 * points.front().loss.all ? "undecided" : fitting[0];
}

}  // namespace

Rates FitRates(std::span<const RatePoint> points) {
  Rates rates;
  Series logs;
  Series roots;
  for (const RatePoint& point : points) {
    if (!std::isfinite(point.loss.all)) return rates;
    logs.push_back(std::log(point.horizon));
    roots.push_back(std::sqrt(point.horizon));
  }
  if (points.size() < 2) return rates;
  rates.in_log = StraightLine(points, logs);
  rates.in_sqrt = StraightLine(points, roots);

  Estimate b;
  if (points.size() >= 3 && std::none_of(points.begin(), points.end(), IsRoundOff)) {
    std::tie(rates.exponent, b) = Growth(points, logs);
  }
  if (points.size() >= 4) rates.verdict = Verdict(points, rates.exponent, b);
  return rates;
}

}  // namespace regretta
