#include "engine/study/tables.h"

namespace regretta::study {
namespace {

// W = Σ w w' / n. The mean is not removed, since the plant pays for it too. A lazy product sums in
// the same order on every machine, so that shards agree on their study.
bool MeasureW(const Entry& samples, Noise& noise) {
  if (noise.samples.cols() > kMaxStates) return false;
  noise.W = noise.samples.transpose().lazyProduct(noise.samples) /
            static_cast<double>(noise.samples.rows());
  if (noise.W.isZero(0)) return samples.Report("is all zero, so it cannot give W. State W.");
  return noise.W.diagonal().maxCoeff() <= kernels::kMaxMagnitude ||
         samples.Report("must have a mean square below 1e150.");
}

void ReadNoise(const Entry& table, Noise& noise, const Extent& states) {
  if (const auto law = table["law"].Choice()) noise.law = static_cast<Law>(*law);
  if (table["degrees"].stated() || noise.degrees != 0) table["degrees"].Read(noise.degrees);
  if (table["samples"].is_number()) table["samples"].ReportExpected("a row for each step");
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

void ReadDirections(const Entry& entry, Truth& truth, const Extent& parameters) {
  using List = std::vector<Vector>;
  const Shape shape{{}, parameters, parameters.count == 1 ? Shape::kColumn : Shape::kRow};
  if (entry.is_number()) {
    truth.directions = Truth::Spread();
  } else if (entry.is_text() && entry.text().find_first_of("[0123456789") == std::string::npos) {
    truth.directions = static_cast<Truth::Subspace>(entry.Choice().value_or(0));
  } else if (Matrix X; ReadMatrix(entry, X, shape) && entry.CheckLength(X.rows(), kMaxCells)) {
    truth.directions = List(X.rowwise().begin(), X.rowwise().end());
  }
  if (auto* spread = std::get_if<Truth::Spread>(&truth.directions)) {
    std::int64_t count = spread->count;
    spread->count = entry.Read(count) ? static_cast<int>(count) : 1;
  } else if (auto* list = std::get_if<List>(&truth.directions)) {
    if (list->empty()) entry.Report("is empty.");
    for (std::size_t i = 0; i < list->size(); ++i) {
      if (!entry.stated()) ReadVector(entry.Element(i), (*list)[i], parameters);
      if ((*list)[i].norm() == 0) entry.Element(i).Report("is zero. For θ = 0, set radius = 0.");
    }
  }
}

void ReadRadii(const Entry& entry, std::vector<double>& radii) {
  if (Vector v; ReadVector(entry, v, {"cell", kMaxCells})) radii.assign(v.begin(), v.end());
  std::set<double> seen;
  for (std::size_t i = 0; i < radii.size(); ++i) {
    if (!(radii.size() == 1 ? entry : entry.Element(i)).CheckRange(radii[i])) continue;
    if (!seen.insert(radii[i]).second) entry.Element(i).Report("repeats the radius {}.", radii[i]);
  }
}

// One fixed θ is one direction, with its norm as the radius.
void ReadTheta(const Entry& entry, Truth& truth, const Extent& parameters) {
  if (parameters.count == 0) entry.Report("needs a parameter, but the system has none.");
  Vector theta;
  if (!ReadVector(entry, theta, parameters)) return;
  truth.radii = {theta.norm()};
  if (theta.norm() > kernels::kMaxMagnitude) entry.Report("must have a norm below 1e150.");
  if (theta.norm() == 0) theta = Vector::Unit(theta.size(), 0);
  truth.directions = std::vector<Vector>{theta};
}

void ReadTruth(const Entry& table, Study& study, const Sizes& sizes, Needs needs) {
  Truth& truth = study.truth;
  const bool by_matrices = truth.plant || NamesPlant(table);
  if (!by_matrices && !table["theta"].mentioned()) {
    ReadDirections(table["directions"], truth, sizes.parameters);
    ReadRadii(table["radius"], truth.radii);
    table["decay"].Read(truth.decay);
    if (table["radius"].stated() && !table["decay"].stated()) table["decay"].ReportMissing();
    if (!truth.radii.empty() || needs == Needs::kSystem) return;
    table["radius"].Report("is missing. Give radius and decay, or theta, or A and B.");
    return;
  }
  const char* other = by_matrices ? "truth.A or truth.B" : "theta";
  const auto refuse = [&](std::string_view key, bool is_set) {
    if (is_set || table[key].stated()) table[key].ReportConflict(other);
  };
  refuse("radius", !truth.radii.empty());
  refuse("decay", truth.decay != 0);
  refuse("directions", !std::holds_alternative<Truth::Axes>(truth.directions));
  if (!by_matrices) return ReadTheta(table["theta"], truth, sizes.parameters);
  refuse("theta", false);
  Plant& plant = truth.plant ? *truth.plant : truth.plant.emplace();
  if (!ReadMatrix(table["A"], plant.A, sizes.A())) plant.A = study.system.family.nominal.A;
  if (!ReadMatrix(table["B"], plant.B, sizes.B())) plant.B = study.system.family.nominal.B;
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

void ReadSampling(const Entry& top, Sampling& sampling, const Noise& noise, Needs needs) {
  const Entry table = top["study"];
  ReadHorizons(table["horizons"], sampling.horizons, needs);
  if (std::optional<std::int64_t> seed; table["seed"].Read(seed)) sampling.seed = *seed;
  table["relative_stderr"].Read(sampling.relative_stderr);
  // A study that asks for a precision and names no count runs until it has that precision.
  if (table["relative_stderr"].stated()) sampling.trajectories = kMaxTrajectories;
  table["trajectories"].Read(sampling.trajectories);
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
  ReadSampling(top, study.sampling, study.noise, needs);
}

}  // namespace regretta::study
