// Moments, histograms and the jackknife.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "engine/stats/folds.h"
#include "engine/stats/histogram.h"
#include "tests/kernels/plain.h"

namespace regretta {
namespace {

using kernels::kLanes;

std::vector<double> Uniforms(int count, std::uint32_t seed = 1) {
  kernels::PlainSfc32 random = kernels::SeededSfc32(seed);
  std::vector<double> values(count);
  for (double& value : values) value = random() * 0x1p-32;
  return values;
}

// Hands the values over in packs, whose spare lanes hold NaN.
template <class Use>
void InPacks(const std::vector<double>& values, Use use) {
  for (int first = 0; first < std::ssize(values); first += kLanes) {
    kernels::PerLane<double> pack;
    pack.fill(kNaN);
    const int lanes = std::min(kLanes, static_cast<int>(values.size()) - first);
    std::copy_n(&values[first], lanes, pack.begin());
    use(pack, first, lanes);
  }
}

Moments MomentsOf(const std::vector<double>& values) {
  Moments moments;
  InPacks(values,
          [&](const auto& pack, int, int lanes) { moments.Merge(Moments::Of(pack, lanes)); });
  return moments;
}

Replicates MeanOfValues(const std::vector<double>& values) {
  Folds folds;
  InPacks(values, [&](const auto& pack, int first, int lanes) { folds.Add(pack, first, lanes); });
  return Replicates::MeanOf({&folds, 1});
}

TEST(MergedMoments, KeepTheSpreadOfValuesFarFromZero) {
  std::vector<double> values(1001);
  std::iota(values.begin(), values.end(), 1e12);
  const Moments moments = MomentsOf(values);
  EXPECT_EQ(moments.count, 1001);
  EXPECT_DOUBLE_EQ(moments.mean, 1e12 + 500);
  EXPECT_NEAR(moments.StandardDeviation(), std::sqrt(1001.0 * 1002 / 12), 1e-4);
  EXPECT_NEAR(moments.Mean().error, std::sqrt(1002.0 / 12), 1e-5);
  EXPECT_DOUBLE_EQ(MomentsOf({1, 7}).RootMeanSquare(), 5);
}

TEST(MergedMoments, OfEqualValuesHaveNoErrorAtAll) {
  const Estimate estimate = MomentsOf(std::vector(77, 0.1)).Mean();
  EXPECT_EQ(estimate.value, 0.1);
  EXPECT_EQ(estimate.error, 0);
}

TEST(MergedMoments, NeedOneValueForAMeanAndTwoForAnError) {
  EXPECT_TRUE(std::isnan(MomentsOf({}).Mean().value));
  EXPECT_EQ(MomentsOf({3}).Mean().value, 3);
  EXPECT_TRUE(std::isnan(MomentsOf({3}).Mean().error));
}

Histogram HistogramOf(const std::vector<double>& values) {
  Histogram histogram;
  InPacks(values,
          [&](const auto& pack, int, int lanes) { histogram.Add(std::span(pack).first(lanes)); });
  return histogram;
}

std::vector<double> ValuesAt(std::span<const double> levels, const Histogram& histogram) {
  std::vector<double> values;
  for (const Estimate quantile : histogram.Quantiles(levels)) values.push_back(quantile.value);
  return values;
}

// The share of 400 samples, of the law with that quantile function, whose quantile lies within two
// errors of the true one. A share near 95% is then known to 1.1%.
double Coverage(double (*law)(double), int count, double level) {
  constexpr int kSeeds = 400;
  double covered = 0;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    std::vector<double> values = Uniforms(count, seed);
    for (double& value : values) value = law(value);
    const auto [value, error] = HistogramOf(values).Quantiles(std::array{level})[0];
    covered += std::abs(value - law(level)) <= 2 * error ? 1 : 0;
  }
  return covered / kSeeds;
}

double Logistic(double u) { return std::log(u / (1 - u)); }

TEST(QuantileErrors, CoverInTheMiddleAndTheTailOfLightAndHeavyLaws) {
  const auto pareto = [](double u) { return 1 / (1 - u); };
  for (const auto law : {&Logistic, +pareto}) {
    for (const auto& [count, level] : {std::pair(100, 0.5), {5000, 0.5}, {5000, 0.99}}) {
      EXPECT_THAT(Coverage(law, count, level), testing::AllOf(testing::Ge(0.9), testing::Le(0.99)))
          << count << " values at " << level;
    }
  }
}

// The bins are 8 wide there, so they limit the precision, and the count does not.
TEST(QuantileErrors, CoverALawThatIsAsNarrowAsABin) {
  const auto narrow = [](double u) { return 1003 + 4 * Logistic(u); };
  const auto narrower = [](double u) { return 1003 + 0.2 * Logistic(u); };
  for (const auto law : {+narrow, +narrower}) {
    for (const double level : {0.25, 0.9}) EXPECT_GE(Coverage(law, 5000, level), 0.9) << level;
  }
}

TEST(QuantileErrors, AreUnknownIfTooFewValuesLieBeyond) {
  const auto quantiles = HistogramOf(Uniforms(1000)).Quantiles(std::array{0.001, 0.99, 0.999});
  EXPECT_TRUE(std::isnan(quantiles[0].error));
  EXPECT_GT(quantiles[1].error, 0);
  EXPECT_TRUE(std::isnan(quantiles[2].error));
}

TEST(Histograms, GiveEveryOrderStatisticToTheWidthOfABinAtAnyMagnitudeAndSign) {
  std::vector<double> values = Uniforms(1025);
  for (double& value : values) value = std::pow(10, 300 * value - 150);
  for (int k = 0; k < 1025; k += 3) values[k] *= -1;
  const Histogram histogram = HistogramOf(values);
  std::sort(values.begin(), values.end());
  for (int k = 0; k <= 1024; ++k) {
    ASSERT_NEAR(histogram.Quantiles(std::array{k / 1024.0})[0].value / values[k], 1, 1.0 / 64);
  }
}

TEST(Histograms, InterpolateAndKeepZeroAndInfinity) {
  const std::array levels{0.0, 0.125, 0.375, 0.625, 1.0};
  EXPECT_THAT(ValuesAt(levels, HistogramOf({kInfinity, 0, 10, 0, kInfinity})),
              testing::ElementsAre(0, 0, testing::DoubleNear(5, 0.04), kInfinity, kInfinity));
  EXPECT_TRUE(std::isnan(Histogram().Quantiles(levels)[0].value));
}

TEST(Histograms, FollowASmallShiftOfTheValuesWithoutSteps) {
  for (int shift = 1000; shift < 1016; ++shift) {  // a bin there is 8 wide
    std::vector<double> values(4001);
    for (int k = 0; k <= 4000; ++k) values[k] = shift + (k - 2000) / 20.0;
    EXPECT_NEAR(HistogramOf(values).Quantiles(std::array{0.5})[0].value, shift, 0.05);
  }
}

TEST(Histograms, OfEqualValuesGiveThatValue) {
  EXPECT_THAT(ValuesAt(std::array{0.01, 0.5, 0.99}, HistogramOf(std::vector(300, -3.7))),
              testing::Each(-3.7));
  EXPECT_EQ(HistogramOf(std::vector(300, -3.7)).Quantiles(std::array{0.5})[0].error, 0);
}

TEST(Histograms, ComeBackFromTheirList) {
  const Histogram histogram = HistogramOf({-kInfinity, -3, 0, 1, 1.02, 1.02, 7, kInfinity});
  const std::array levels{0.0, 1.0 / 7, 0.3, 0.5, 0.7, 0.8, 1.0};
  EXPECT_EQ(ValuesAt(levels, Histogram::FromList(histogram.ToList())), ValuesAt(levels, histogram));
  EXPECT_THROW(std::ignore = Histogram::FromList(std::array{0.0, 1.0, -1e6, 1.0}),
               std::out_of_range);
}

TEST(Histograms, MergeExactly) {
  // A histogram lists up to 512 values, and counts more.
  for (const int first : {0, 30, 500, 900}) {
    for (const int second : {0, 30, 500, 900}) {
      std::vector<double> values = Uniforms(first);
      const std::vector<double> more = Uniforms(second, 2);
      Histogram merged = HistogramOf(values);
      merged.Merge(HistogramOf(more));
      values.insert(values.end(), more.begin(), more.end());
      EXPECT_EQ(merged.ToList(), HistogramOf(values).ToList());
    }
  }
  EXPECT_THROW(std::ignore = Histogram::FromBins(std::array{1e6, 1.0}), std::out_of_range);
}

TEST(Jackknives, GiveTheTextbookErrorWhenEachFoldHoldsOneValueOrNone) {
  for (const int count : {2, 20, 64}) {
    const Estimate textbook = MomentsOf(Uniforms(count)).Mean();
    const Estimate jackknife = MeanOfValues(Uniforms(count)).Jackknife();
    EXPECT_NEAR(jackknife.value, textbook.value, 1e-15);
    EXPECT_NEAR(jackknife.error, textbook.error, 1e-15);
  }
  EXPECT_TRUE(std::isnan(MeanOfValues({1}).Jackknife().error));
  EXPECT_EQ(Replicates::Exact(2).Jackknife().error, 0);
}

TEST(Jackknives, HaveTheRightVarianceWithUnequalFolds) {
  constexpr int kTrials = 4000;
  double variance = 0;
  for (int seed = 0; seed < kTrials; ++seed) {
    variance += std::pow(MeanOfValues(Uniforms(90, seed)).Jackknife().error, 2) / kTrials;
  }
  EXPECT_NEAR(variance * 90 * 12, 1, 0.01);
}

TEST(Jackknives, CancelTheNoiseThatTwoMeansShare) {
  const std::vector<double> own = Uniforms(50, 2);
  std::vector<double> sum = Uniforms(50);
  for (int i = 0; i < 50; ++i) sum[i] += 0.01 * own[i];
  const Estimate difference =
      Combine(1, MeanOfValues(sum), -1, MeanOfValues(Uniforms(50))).Jackknife();
  EXPECT_NEAR(difference.value, 0.01 * MomentsOf(own).mean, 1e-14);
  EXPECT_NEAR(difference.error, 0.01 * MomentsOf(own).Mean().error, 1e-14);
}

}  // namespace
}  // namespace regretta
