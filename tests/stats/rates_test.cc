// The fits of a loss against the horizon, and each rule of the verdict.
#include "engine/stats/rates.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <map>
#include <random>
#include <vector>

namespace regretta {
namespace {

using Curve = std::function<double(double)>;

std::vector<double> Doublings(int count = 6) {
  std::vector<double> horizons(count);
  for (int h = 0; h < count; ++h) horizons[h] = 512 << h;
  return horizons;
}

std::vector<double> Multiples(double step, int count) {
  std::vector<double> horizons(count);
  for (int h = 0; h < count; ++h) horizons[h] = step * (h + 1);
  return horizons;
}

// Exact means, with J = 1.
std::vector<RatePoint> PointsOn(const Curve& loss,
                                const std::vector<double>& horizons = Doublings()) {
  std::vector<RatePoint> points;
  points.reserve(horizons.size());
  for (const double T : horizons) points.push_back({T, 1, Replicates::Exact(loss(T))});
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

// Means of 64 trajectories, each of which starts with a cost of its own and gains the curve's
// increments times random factors of mean 1.
std::vector<RatePoint> Simulated(const Curve& loss, double spread, double start, unsigned seed,
                                 const std::vector<double>& horizons = Doublings()) {
  std::mt19937 random(seed);
  const auto factor = [&] { return 1 + spread * (std::ldexp(random(), -31) - 1); };
  std::array<double, kFolds> losses{};
  for (double& each : losses) each = start * factor();
  std::vector<RatePoint> points;
  for (const double T : horizons) {
    double sum = 0;
    for (double& each : losses) sum += each += factor() * (loss(T) - loss(T / 2));
    Replicates mean = Replicates::Exact(sum / kFolds);
    mean.count.fill(1);
    for (int b = 0; b < kFolds; ++b) mean.without[b] = (sum - losses[b]) / (kFolds - 1);
    points.push_back({T, 1, mean});
  }
  return points;
}

Curve PowerLaw(double alpha, double constant = 0) {
  return [=](double T) { return constant + std::pow(T, alpha) / alpha; };
}

double LogLaw(double T) { return 0.3 * std::log(T) - 0.5; }

std::string_view VerdictOn(const std::vector<RatePoint>& points) {
  return FitRates(points).verdict;
}

TEST(RateFits, FindTheExponentWhateverTheConstantAndTheSpacing) {
  for (const std::vector<double>& horizons : {Doublings(), Doublings(3), Multiples(50, 200)}) {
    for (const double alpha : {-0.7, 0.1, 0.5, 0.77, 1.0, 2.0}) {
      const Estimate exponent = FitRates(PointsOn(PowerLaw(alpha, 100), horizons)).exponent;
      EXPECT_NEAR(exponent.value, alpha, 1e-9);
      EXPECT_EQ(exponent.error, 0);
    }
    EXPECT_NEAR(FitRates(PointsOn(LogLaw, horizons)).exponent.value, 0, 1e-9);
  }
}

TEST(RateFits, GiveTheStraightLinesAndCarrySharedErrorsThrough) {
  const Curve tilt = [](double T) { return 0.2 + 0.01 * std::log(T); };
  const Rates rates = FitRates(WithError(PointsOn(LogLaw), tilt));
  EXPECT_NEAR(rates.in_log.slope.value, 0.3, 1e-14);
  EXPECT_NEAR(rates.in_log.slope.error, 0.01, 1e-14);
  EXPECT_NEAR(rates.in_log.intercept, -0.5, 1e-13);
  EXPECT_NEAR(rates.exponent.error, 0, 1e-6);
  const Line line = FitRates(PointsOn(PowerLaw(0.5, 7))).in_sqrt;
  EXPECT_NEAR(line.slope.value, 2, 1e-14);
  EXPECT_NEAR(line.intercept, 7, 1e-12);
}

TEST(RateFits, GiveTheExponentAnErrorThatMatchesItsScatter) {
  constexpr int kRepeats = 400;
  double squares = 0;
  for (int seed = 0; seed < kRepeats; ++seed) {
    const Estimate exponent = FitRates(Simulated(PowerLaw(0.5), 2, 10, seed)).exponent;
    squares += std::pow((exponent.value - 0.5) / exponent.error, 2);
  }
  EXPECT_NEAR(squares / kRepeats, 1, 0.2);
}

TEST(Knots, AreAboutAFactorOfTwoApartAndAtLeastFour) {
  using testing::ElementsAre;
  EXPECT_THAT(Knots(Doublings(5)), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(Knots(Multiples(50, 128)), ElementsAre(0, 1, 3, 7, 15, 31, 63, 127));
  EXPECT_THAT(Knots(std::vector<double>{1, 998, 999, 1000}), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(Knots(std::vector<double>{7}), ElementsAre(0));
}

TEST(Verdicts, DoNotChangeWhenAConstantIsAddedToTheLoss) {
  std::map<std::string_view, int> seen;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const Curve loss = PowerLaw(-1 + 0.0075 * (seed + 0.5));
    const double scale = loss(1024) - loss(512);
    const double spread = 0.5 * (seed % 7);
    const std::string_view verdict = VerdictOn(Simulated(loss, spread, 0, seed));
    ++seen[verdict];
    for (const double start : {-3.0, 1.0, 1e3, 1e6, 1e9}) {
      EXPECT_EQ(VerdictOn(Simulated(loss, spread, start * scale, seed)), verdict) << seed;
    }
  }
  EXPECT_EQ(seen.size(), 5);
}

TEST(Verdicts, AreUndecidedAndNotWrongOnceAConstantDrownsTheIncrements) {
  for (int digits = 0; digits <= 30; ++digits) {
    const std::string_view verdict = VerdictOn(PointsOn(PowerLaw(1, std::pow(10, digits))));
    EXPECT_TRUE(verdict == "linear" || (digits > 16 && verdict == "undecided")) << digits;
  }
}

TEST(Verdicts, NeedFourHorizonsOverAFactorOfFourAndFiniteMeans) {
  EXPECT_EQ(VerdictOn(PointsOn(LogLaw, Doublings(3))), "undecided");
  EXPECT_EQ(VerdictOn(PointsOn(LogLaw, {1001, 2000, 3000, 4000})), "undecided");
  std::vector<RatePoint> points = PointsOn(LogLaw, Multiples(1000, 4));
  EXPECT_EQ(VerdictOn(points), "logarithmic");
  points[3].loss = Replicates::Exact(kInfinity);
  EXPECT_EQ(VerdictOn(points), "undecided");
}

TEST(Verdicts, CallRoundOffBoundedHoweverItGrows) {
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return 1e-21 * T; })), "bounded");
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return 1e-18 * T; })), "linear");
  EXPECT_EQ(VerdictOn(PointsOn([](double) { return 0; })), "bounded");
}

TEST(Verdicts, CallALossBoundedIfItIsKnownToHaveStopped) {
  const Curve settling = [](double T) { return 50 - std::exp(-T / 200); };
  EXPECT_EQ(VerdictOn(PointsOn(settling)), "bounded");
  const auto with_slope_error = [](double error) {
    return VerdictOn(WithError(PointsOn([](double) { return 50; }),
                               [=](double T) { return 3 + error * std::log(T); }));
  };
  EXPECT_EQ(with_slope_error(1e-4), "bounded");
  EXPECT_EQ(with_slope_error(1e-2), "undecided");
}

TEST(Verdicts, LeaveAFallingLossUndecided) {
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return 5 + 1 / T; })), "undecided");
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return 5 - LogLaw(T); })), "undecided");
  EXPECT_EQ(VerdictOn(PointsOn([](double T) { return T + 1e6 / T; })), "undecided");
}

TEST(Verdicts, NeedARiseOfFourStandardErrors) {
  const auto with_share = [](double share) {
    return VerdictOn(WithError(PointsOn(LogLaw), [=](double T) { return share * LogLaw(T); }));
  };
  EXPECT_EQ(with_share(0.24), "logarithmic");
  EXPECT_EQ(with_share(0.26), "undecided");
}

TEST(Verdicts, NameTheOneRateThatIsNear) {
  for (const auto& [alpha, verdict] : {std::pair(-2.0, "bounded"),
                                       {-0.36, "bounded"},
                                       {-0.34, "undecided"},
                                       {0.14, "logarithmic"},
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
    return VerdictOn(WithError(PointsOn(PowerLaw(0.2)), [=](double T) {
      return error * PowerLaw(0.2)(T) * (std::log(T / 3000) - 1 / 0.2);
    }));
  };
  EXPECT_EQ(with_exponent_error(0.01), "undecided");
  EXPECT_EQ(with_exponent_error(0.05), "logarithmic");
  EXPECT_EQ(with_exponent_error(0.1), "undecided");
}

TEST(Verdicts, AreNotMisledByAStartUpThatOutlastsTheFirstHorizons) {
  const Curve loss = [](double T) { return LogLaw(T) - 1e4 * std::exp(-T / 200); };
  EXPECT_EQ(VerdictOn(PointsOn(loss)), "undecided");
}

TEST(Verdicts, DoNotTakeALinearStartAndALogarithmicEndForASquareRoot) {
  const Curve loss = [](double T) { return std::log1p(T / 16000); };
  const Rates rates = FitRates(PointsOn(loss, Doublings(11)));
  EXPECT_NEAR(rates.exponent.value, 0.5, 0.1);
  EXPECT_EQ(rates.verdict, "undecided");
}

// The share of 100 simulations that get that verdict.
double ShareCalled(std::string_view verdict, const Curve& loss, double spread, int horizons) {
  int count = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    count += VerdictOn(Simulated(loss, spread, 0, seed, Doublings(horizons))) == verdict ? 1 : 0;
  }
  return count / 100.0;
}

// These give each increment a standard error of 0, 0.7%, 2%, 7% and 22%.
constexpr std::array kSpreads{0.0, 0.1, 0.3, 1.0, 3.0};

TEST(Verdicts, DoNotTakeALogarithmPlusALinearTermForASquareRoot) {
  for (const int horizons : {4, 5, 7, 10}) {
    for (int crossover = 128; crossover < 1e6; crossover *= 2) {
      const Curve loss = [=](double T) { return std::log(T) + T / crossover; };
      for (const double spread : kSpreads) {
        EXPECT_LE(ShareCalled("sqrt", loss, spread, horizons), spread == 0 ? 0 : 0.05)
            << horizons << " horizons, crossover " << crossover << ", spread " << spread;
      }
    }
  }
}

TEST(Verdicts, DoNotCallALossBoundedThatRisesBehindAStartUp) {
  const std::vector<Curve> start_ups{
      [](double T) { return -std::exp(-T / 300); }, [](double T) { return -std::exp(-T / 1500); },
      [](double T) { return -1 / (1 + T / 1000); }, [](double T) { return -500 / T; }};
  for (const Curve& rate : {Curve(LogLaw), PowerLaw(0.25), PowerLaw(0.5)}) {
    for (const Curve& start_up : start_ups) {
      // The start-up's part of the last increment is up to that of the rate, and it is often
      // hundreds of times that in the first.
      const double even = (rate(16384) - rate(8192)) / (start_up(16384) - start_up(8192));
      for (const double size : {0.03, 0.3, 1.0}) {
        const Curve loss = [&](double T) {
          return rate(T) + size * std::min(even, 1e5) * start_up(T);
        };
        for (const double spread : kSpreads) {
          EXPECT_LE(ShareCalled("bounded", loss, spread, 6), spread == 0 ? 0 : 0.05)
              << even << ", size " << size << ", spread " << spread;
        }
      }
    }
  }
}

TEST(Verdicts, DoNotCallASmallLossBoundedBecauseItsLastIncrementIsNoisy) {
  const Curve loss = [](double T) { return 1e-6 * LogLaw(T); };
  const Curve error = [](double T) { return T > 10'000 ? 1e-6 : 0; };
  EXPECT_NE(VerdictOn(WithError(PointsOn(loss), error)), "bounded");
}

TEST(Verdicts, NameAPureRateUnderModerateNoiseAndNoOtherUnderAny) {
  const std::map<std::string_view, Curve> laws{{"bounded", PowerLaw(-1)},
                                               {"logarithmic", LogLaw},
                                               {"sqrt", PowerLaw(0.5)},
                                               {"linear", PowerLaw(1)}};
  for (const auto& [name, loss] : laws) {
    for (const double spread : kSpreads) {
      const double right = ShareCalled(name, loss, spread, 6);
      EXPECT_GE(right + ShareCalled("undecided", loss, spread, 6), 0.95) << name << spread;
      EXPECT_GE(right, spread <= 0.3 ? 0.9 : 0) << name << spread;
    }
  }
}

TEST(Verdicts, SeeThroughTheStraightStretchesOfDoublingEpochs) {
  const Curve loss = [](double T) {
    const int epoch = std::ilogb(T / 32 + 1);
    return epoch + (T + 32) / std::ldexp(32, epoch);
  };
  for (const int count : {100, 137, 163, 200}) {
    EXPECT_EQ(VerdictOn(PointsOn(loss, Multiples(50, count))), "logarithmic") << count;
  }
}

}  // namespace
}  // namespace regretta
