#include "engine/stats/scores.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regretta {
namespace {

// Interpolated between order statistics, as NumPy's default is.
double AtRank(const std::vector<double>& sorted, double rank) {
  const double low = sorted[static_cast<std::size_t>(rank)];
  const double high = sorted[static_cast<std::size_t>(std::ceil(rank))];
  return low == high ? low : low + (rank - std::floor(rank)) * (high - low);
}

Score MeanOf(const std::vector<double>& losses) {
  const auto n = static_cast<double>(losses.size());
  Score mean{std::accumulate(losses.begin(), losses.end(), 0.0) / n};
  for (const double loss : losses) {
    mean.influence.push_back((loss / mean.value - 1) / std::sqrt(n * (n - 1)));
  }
  return mean;
}

// The values √n ranks to either side of the median span four of its standard errors, as in
// histogram.cc. A trajectory moves the median only by the side on which it falls.
Score MedianOf(const std::vector<double>& losses) {
  std::vector<double> sorted = losses;
  std::ranges::sort(sorted);
  const auto n = static_cast<double>(losses.size());
  const double middle = (n - 1) / 2;
  const double reach = std::sqrt(n);
  const double error =
      reach > middle ? kNaN : (AtRank(sorted, middle + reach) - AtRank(sorted, middle - reach)) / 4;
  Score median{AtRank(sorted, middle)};
  for (const double loss : losses) {
    median.influence.push_back((loss > median.value ? error : -error) / (median.value * reach));
  }
  return median;
}

Score ScoreOf(const std::vector<double>& losses, Statistic statistic) {
  if (losses.empty()) return {};
  return statistic == Statistic::kMean ? MeanOf(losses) : MedianOf(losses);
}

void AddInfluence(double weight, const Score& term, std::vector<double>& sum) {
  sum.resize(std::max(sum.size(), term.influence.size()));
  for (std::size_t i = 0; i < term.influence.size(); ++i) sum[i] += weight * term.influence[i];
}

double SquaredNorm(const std::vector<double>& x) {
  return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
}

}  // namespace

Estimate Score::WithError() const {
  const double relative = std::sqrt(SquaredNorm(influence) + unpaired_error * unpaired_error);
  return {value, std::isfinite(value) ? value * relative : kNaN};
}

std::size_t BestMember(MemberLosses members, Statistic statistic, std::size_t first,
                       std::size_t step) {
  std::vector<double> values;
  for (const std::vector<double>& losses : members) {
    std::vector<double> some;
    for (std::size_t i = first; i < losses.size(); i += step) some.push_back(losses[i]);
    values.push_back(some.empty() ? kInfinity : ScoreOf(some, statistic).value);
  }
  return std::ranges::min_element(values) - values.begin();
}

Score CrossFittedScore(MemberLosses members, Statistic statistic) {
  std::vector<double> losses = members[BestMember(members, statistic, 1, 2)];
  const std::vector<double>& for_odd = members[BestMember(members, statistic, 0, 2)];
  for (std::size_t i = 1; i < losses.size(); i += 2) losses[i] = for_odd[i];
  return ScoreOf(losses, statistic);
}

Score GeometricMean(std::span<const Score> scores) {
  const double weight = 1 / static_cast<double>(scores.size());
  Score mean{1};
  for (const Score& score : scores) {
    mean.value *= std::pow(score.value, weight);
    AddInfluence(weight, score, mean.influence);
    mean.unpaired_error += weight * score.unpaired_error;
  }
  return mean;
}

bool Beats(const Score& a, const Score& b) {
  if (!(a.value < b.value)) return false;
  if (a.value == 0 || std::isinf(b.value)) return true;
  std::vector<double> difference = a.influence;
  AddInfluence(-1, b, difference);
  const double error =
      std::hypot(std::sqrt(SquaredNorm(difference)), a.unpaired_error, b.unpaired_error);
  // Pairing can tell near twins apart by a difference that three digits do not show.
  constexpr double kLeastShown = 0.005;
  const double gap = std::log(b.value / a.value);
  return gap > 2 * error && gap > kLeastShown;
}

}  // namespace regretta
