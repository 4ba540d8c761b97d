// The fits of a loss against the horizon, and each rule of the verdict.
#include "engine/stats/rates.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace regretta {
namespace {

using Curve = std::function<double(double)>;

// Exact means at T = 512, 1024, ...
std::vector<RatePoint> PointsOn(const Curve& loss, int count = 6) {
  std::vector<RatePoint> points;
  points.reserve(count);
  for (int h = 0; h < count; ++h)
    points.push_back({512.0 * (1 << h), 1, Replicates::Exact(loss(512 << h))});
  return points;
}

// Gives each mean this standard error, wholly shared with the other horizons.
std::vector<RatePoint> WithError(std::vector<RatePoint> points, const Curve& error) {
  for (RatePoint& point : points) {
    point.loss.count[0] = point.loss.count[1] = 1;
    point.loss.without[0] += error(point.horizon);
    point.loss.without[1] -= error(point.horizon);
  }
  return points;
}

Curve PowerLaw(double alpha, double constant = 0) {
  return [=](double T) { return constant + std::pow(T, alpha); };
}

double LogLaw(double T) { return 0.3 * std::log(T) - 0.5; }

std::string_view VerdictOn(const std::vector<RatePoint>& points) {
  return FitRates(points).verdict;
}

TEST(RateFits, FindTheExponentWhateverTheConstant) {
  for (const double alpha : {0.1, 0.5, 0.77, 1.0, 2.0}) {
    const Estimate exponent = FitRates(PointsOn(PowerLaw(alpha, 100))).exponent;
    EXPECT_NEAR(exponent.value, alpha, 1e-6);
    EXPECT_EQ(exponent.error, 0);
  }
  EXPECT_NEAR(FitRates(PointsOn(LogLaw)).exponent.value, 0, 1e-6);
}

TEST(RateFits, GiveTheStraightLinesAndCarrySharedErrorsThrough) {
  const Curve tilt = [](double T) { return 0.2 + 0.01 * std::log(T); };
  const Rates rates = FitRates(WithError(PointsOn(LogLaw), tilt));
  EXPECT_NEAR(rates.in_log.slope.value, 0.3, 1e-14);
  EXPECT_NEAR(rates.in_log.slope.error, 0.01, 1e-14);
  EXPECT_NEAR(rates.in_log.intercept, -0.5, 1e-13);
  EXPECT_NEAR(rates.exponent.error, 0, 1e-6);
  const Line line = FitRates(PointsOn(PowerLaw(0.5, 7))).in_sqrt;
  EXPECT_NEAR(line.slope.value, 1, 1e-14);
  EXPECT_NEAR(line.intercept, 7, 1e-12);
}

TEST(Verdicts, NeedFourHorizonsAndFiniteMeans) {
  EXPECT_EQ(VerdictOn(PointsOn(LogLaw, 3)), "undecided");
  std::vector<RatePoint> points = PointsOn(LogLaw, 4);
  EXPECT_EQ(VerdictOn(points), "logarithmic");
  points[3].loss = Replicates::Exact(kInfinity);
  EXPECT_EQ(VerdictOn(points), "undecided");
}

TEST(Verdicts, CallRoundOffBoundedHoweverItGrows) {
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return 0.9e-20 * T; })), "bounded");
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return 1.1e-20 * T; })), "linear");
  EXPECT_EQ(VerdictOn(PointsOn([](double) { return 0; })), "bounded");
}

TEST(Verdicts, NeedEveryMeanToAQuarter) {
  const auto with_share = [](double share) {
    return VerdictOn(WithError(PointsOn(LogLaw), [=](double) { return share * LogLaw(512); }));
  };
  EXPECT_EQ(with_share(0.24), "logarithmic");
  EXPECT_EQ(with_share(0.26), "undecided");
}

// From the middle horizon to the last, this loss rises by ln 8 = 2.08.
TEST(Verdicts, CallARiseBelowOnePercentBounded) {
  const auto above = [](double constant) {
    return PointsOn([=](double T) { return constant + std::log(T); });
  };
  EXPECT_EQ(VerdictOn(above(210)), "bounded");
  EXPECT_EQ(VerdictOn(above(190)), "logarithmic");
  EXPECT_EQ(VerdictOn(WithError(above(210), [](double T) { return 0.1 * std::log(T); })),
            "logarithmic");
  EXPECT_EQ(VerdictOn(PointsOn(PowerLaw(-0.2))), "bounded");
}

TEST(Verdicts, NeedASlopeOfTwoStandardErrors) {
  const auto with_slope_error = [](double error) {
    return VerdictOn(WithError(PointsOn([](double T) { return 10 + std::log(T); }),
                               [=](double T) { return error * std::log(T / 3000); }));
  };
  EXPECT_EQ(with_slope_error(0.45), "logarithmic");
  EXPECT_EQ(with_slope_error(0.55), "undecided");
}

TEST(Verdicts, NameTheOneRateThatIsNear) {
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return 1 - 10 / std::sqrt(T); })), "bounded");
  for (const auto& [alpha, verdict] : {std::pair(0.14, "logarithmic"),
                                       {0.16, "undecided"},
                                       {0.34, "undecided"},
                                       {0.36, "sqrt"},
                                       {0.64, "sqrt"},
                                       {0.75, "undecided"},
                                       {0.86, "linear"},
                                       {1.2, "undecided"}}) {
    EXPECT_EQ(VerdictOn(PointsOn(PowerLaw(alpha))), verdict) << alpha;
  }
}

TEST(Verdicts, WidenWithTheExponentsErrorUntilTwoRatesFit) {
  const auto with_exponent_error = [](double error) {
    return VerdictOn(WithError(PointsOn(PowerLaw(0.3)), [=](double T) {
      return error * std::pow(T, 0.3) * std::log(T / 3000);
    }));
  };
  EXPECT_EQ(with_exponent_error(0.01), "undecided");
  EXPECT_EQ(with_exponent_error(0.05), "sqrt");
  EXPECT_EQ(with_exponent_error(0.1), "undecided");
}

TEST(Verdicts, NeedALossThatDoubledForAPower) {
  EXPECT_EQ(VerdictOn(PointsOn(PowerLaw(0.5, 80))), "sqrt");
  EXPECT_EQ(VerdictOn(PointsOn(PowerLaw(0.5, 85))), "undecided");
  EXPECT_EQ(VerdictOn(PointsOn(PowerLaw(1, 16000))), "undecided");
}

}  // namespace
}  // namespace regretta
