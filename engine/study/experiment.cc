#include "engine/study/tables.h"

namespace regretta::study {
namespace {

// Σ w w' / n over the rows. The mean is not removed, since the plant pays for it too. The loop sums
// in the same order on every machine, so that shards agree on their study.
Matrix MeanSquare(const auto& rows) {
  Matrix sum = Matrix::Zero(rows.cols(), rows.cols());
  for (Eigen::Index t = 0; t < rows.rows(); ++t) {
    for (Eigen::Index j = 0; j < rows.cols(); ++j) {
      for (Eigen::Index i = 0; i < rows.cols(); ++i) sum(i, j) += rows(t, i) * rows(t, j);
    }
  }
  return sum / static_cast<double>(rows.rows());
}

bool MeasureW(const Entry& samples, Noise& noise) {
  if (std::max(noise.samples.cols(), noise.recordings.cols()) > kMaxStates) return false;
  noise.W =
      noise.recordings.empty() ? MeanSquare(noise.samples) : MeanSquare(noise.recordings.AllRows());
  if (noise.W.isZero(0)) return samples.Report("is all zero, so it cannot give W. State W.");
  return noise.W.diagonal().maxCoeff() <= kernels::kMaxMagnitude ||
         samples.Report("must have a mean square below 1e150.");
}

void ReadNoise(const Entry& table, Noise& noise, const Extent& states) {
  if (const auto law = table["law"].Choice()) noise.law = static_cast<Law>(*law);
  if (table["degrees"].stated() || noise.degrees != 0) table["degrees"].Read(noise.degrees);
  if (table["samples"].is_number()) table["samples"].ReportExpected("a row for each step");
  if (ReadStack(table["samples"], noise.recordings)) noise.samples = noise.recordings[0];
  const bool has_samples =
      ReadMatrix(table["samples"], noise.samples, {{}, states, Shape::kColumn});
  if (noise.W.size() == 0) {
    const bool measured = has_samples && noise.law == Law::kRecorded && !table["W"].mentioned() &&
                          MeasureW(table["samples"], noise);
    if (!measured) noise.W = Shape{states, states}.Multiple(1);
  }
  ReadSemidefinite(table["W"], noise.W, states);
  if (noise.W.isZero(0)) table["W"].Report("is zero. It may be singular, but there must be noise.");
  for (const auto& [law, name, key] : kernels::kLaws) {
    if (key.empty() || !table["law"].valid()) continue;
    const bool present = key == "degrees" ? noise.degrees != 0 : noise.samples.size() > 0;
    if (!present && law == noise.law) table[key].ReportMissing();
    if (present && law != noise.law) table[key].Report("belongs to law = \"{}\" alone.", name);
  }
}

// from + k · step, or from · factor^k rounded to a whole number, for as long as it is at most `to`.
std::vector<std::int64_t> ReadHorizonRange(const Entry& table) {
  table.CheckKeys({"from", "to"});
  std::optional<std::int64_t> from, to, step;
  std::optional<double> factor;
  table["from"].Read(from);
  table["to"].Read(to);
  table["factor"].Read(factor);
  if (table["step"].Read(step) && factor) table["step"].ReportConflict("factor");
  if (!from || !to) return {};
  if (*to < *from) table["to"].Report("is {}, below from = {}.", *to, *from);
  std::vector<std::int64_t> horizons;
  for (int k = 0; k <= kMaxCells; ++k) {
    const double T = step ? *from + k * *step : std::round(*from * std::pow(factor.value_or(2), k));
    if (T > static_cast<double>(*to)) return horizons;
    horizons.push_back(static_cast<std::int64_t>(T));
  }
  table[step ? "step" : "factor"].Report("is so small that it makes over {} horizons.", kMaxCells);
  return {};
}

void ReadHorizons(const Entry& entry, std::vector<std::int64_t>& horizons, Needs needs) {
  if (entry.is_table()) {
    horizons = ReadHorizonRange(entry);
  } else if (entry.is_text()) {
    entry.ReportExpected("a whole number, a list of them, or { from = 512, to = 4096 }");
  } else if (entry.CheckLength(entry.size(), kMaxCells)) {
    if (entry.stated()) horizons.resize(entry.size());
    for (std::size_t i = 0; i < horizons.size(); ++i) {
      if (!(entry.is_number() ? entry : entry.Element(i)).Read(horizons[i])) horizons[i] = 1;
    }
    if (horizons.empty() && entry.stated()) entry.Report("is empty.");
    if (horizons.empty() && needs == Needs::kEverything) entry.ReportMissing();
  }
  std::sort(horizons.begin(), horizons.end());
  horizons.erase(std::unique(horizons.begin(), horizons.end()), horizons.end());
}

void ReadQuantiles(const Entry& entry, std::vector<double>& levels) {
  if (Vector v; ReadVector(entry, v, {"level", kMaxQuantiles})) levels.assign(v.begin(), v.end());
  if (levels.empty()) entry.Report("is empty.");
  if (!entry.CheckLength(levels.size(), kMaxQuantiles)) return;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (!(levels.size() == 1 ? entry : entry.Element(i)).CheckRange(levels[i])) return;
    // A computed level, such as linspace's 0.49999999999999994, is meant to be round.
    levels[i] = std::round(levels[i] * 1e15) / 1e15;
  }
  std::sort(levels.begin(), levels.end());
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
}

void ReadCount(const Entry& table, Study& study) {
  std::int64_t& count = study.sampling.trajectories;
  const std::int64_t most = study.MostTrajectories();
  // A file that names no count runs until it has its precision, or to the end of its stacks.
  const bool has_stack = table.stated() && most < kMaxTrajectories;
  if (table["relative_stderr"].stated() || has_stack) count = most;
  if (!table["trajectories"].Read(count) || count <= most) return;
  table["trajectories"].Report(
      "is {}, but each trajectory needs an entry of its own in a stack of {}.", count, most);
}

void ReadSampling(const Entry& top, Study& study, Needs needs) {
  Sampling& sampling = study.sampling;
  const Noise& noise = study.noise;
  const Entry table = top["study"];
  ReadHorizons(table["horizons"], sampling.horizons, needs);
  if (std::optional<std::int64_t> seed; table["seed"].Read(seed)) sampling.seed = *seed;
  table["relative_stderr"].Read(sampling.relative_stderr);
  ReadCount(table, study);
  if (const auto choice = table["estimator"].Choice()) sampling.estimator = Estimator(*choice);
  table["leap_after"].Read(sampling.leap_after);
  table["keep_trajectories"].Read(sampling.keep_trajectories);
  table["floor"].Read(sampling.floor);
  ReadQuantiles(table["quantiles"], sampling.quantiles);

  const bool reduced = sampling.estimator == Estimator::kReduced;
  if (reduced && sampling.keep_trajectories) {
    table["keep_trajectories"].ReportConflict("\"reduced\", which has no loss by trajectory");
  }
  if (noise.law == Law::kRecorded) {
    const std::int64_t T = sampling.horizons.empty() ? 0 : sampling.horizons.back();
    if (noise.samples.rows() < T) top["noise"]["samples"].Report("needs {} rows, one a step.", T);
    if (reduced) table["estimator"].ReportConflict("samples, which have no law to average over");
    if (sampling.leap_after) table["leap_after"].ReportConflict("samples, which a leap would skip");
  } else if (!noise.HasFourthMoment() && top["noise"]["degrees"].valid()) {
    constexpr std::string_view kHeavy = "noise that has no fourth moment. It needs degrees above 4";
    if (sampling.relative_stderr) table["relative_stderr"].ReportConflict(kHeavy);
    if (sampling.leap_after) table["leap_after"].ReportConflict(kHeavy);
  }
}

}  // namespace

void ReadExperiment(const Entry& top, Study& study, const Sizes& sizes, Needs needs) {
  ReadNoise(top["noise"], study.noise, sizes.states);
  ReadTruth(top["truth"], study, sizes, needs);
  ReadSampling(top, study, needs);
}

}  // namespace regretta::study
