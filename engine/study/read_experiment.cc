#include <fmt/format.h>

#include <cmath>

#include "engine/study/keys.h"
#include "engine/study/numbers.h"
#include "engine/study/read_tables.h"

namespace regretta::study {
namespace {

// Reads and checks at once, for a number that is used or narrowed before the checks see it.
template <class T>
std::optional<T> Within(std::optional<T> number, const Range& range, const Value& value) {
  const bool passes = number && CheckRange(*number, range, value.path(), value.mistakes());
  return passes ? number : std::nullopt;
}

std::vector<Vector> ReadDirectionList(const Value& value, const Extent& parameters) {
  const FlatList flat = parameters.count == 1 ? FlatList::kColumn : FlatList::kRow;
  const Matrix rows = ReadMatrix(value, flat, {}, {});
  std::vector<Vector> directions;
  if (rows.rows() > kMaxCells) {
    value.Complain(fmt::format("has {} rows, but the limit is {} cells.", rows.rows(), kMaxCells));
    return directions;
  }
  for (Eigen::Index i = 0; i < rows.rows(); ++i) directions.emplace_back(rows.row(i).transpose());
  return directions;
}

bool IsWord(const Value& value) {
  return value.is_text() && value.Text()->find_first_of("[0123456789") == std::string::npos;
}

void ReadDirections(const Value& value, const Extent& parameters, Truth& truth) {
  if (value.is_number()) {
    if (const std::optional<std::int64_t> count = Within(value.Count(), kDirections, value)) {
      truth.directions = Truth::Spread{static_cast<int>(*count)};
    }
  } else if (IsWord(value)) {
    if (const auto choice = value.Choice({"visible", "invisible", "harmful"})) {
      truth.directions = static_cast<Truth::Subspace>(*choice);
    }
  } else if (value.stated()) {
    truth.directions = ReadDirectionList(value, parameters);
  }
}

Truth ReadFixedPlant(const Value& table, const Extent& parameters) {
  for (const std::string_view key : {"directions", "radius", "decay"}) {
    if (!table[key].stated()) continue;
    table[key].Complain("cannot stand beside theta, which replaces directions, radius and decay.");
  }
  const Value value = table["theta"];
  Vector theta = ReadVector(value);
  if (value.is_number() && theta(0) == 0) theta.setZero(parameters.count.value_or(1));
  const double radius = theta.norm();
  if (parameters.count == 0) value.Complain("needs a parameter, but the system has none.");
  if (theta.size() == 0 || !CheckVector(theta, parameters, value.path(), table.mistakes()) ||
      !CheckRange(radius, kNonNegative, value.path(), table.mistakes())) {
    table.mistakes().Excuse("truth");
    return {};
  }
  if (radius == 0) theta = Vector::Unit(theta.size(), 0);
  return {.directions = std::vector<Vector>{theta}, .radii = {radius}, .decay = 0};
}

// from, from · factor, from · factor², ... up to `to`, each rounded to a whole number.
std::vector<std::int64_t> ReadHorizonRange(const Value& table) {
  for (const std::string_view key : {"from", "to"}) {
    if (!table[key].stated()) table[key].Complain(Missing(table[key].path()));
  }
  const auto from = Within(table["from"].Count(), kSteps, table["from"]);
  const auto to = Within(table["to"].Count(), kSteps, table["to"]);
  const double factor = Within(table["factor"].Number(), kAboveOne, table["factor"]).value_or(2);
  if (!from || !to) return {};
  if (*to < *from) table["to"].Complain(fmt::format("is {}, below from = {}.", *to, *from));

  std::vector<std::int64_t> horizons;
  for (int k = 0; k <= kMaxCells; ++k) {
    const double horizon = std::round(static_cast<double>(*from) * std::pow(factor, k));
    if (horizon > static_cast<double>(*to)) return horizons;
    horizons.push_back(static_cast<std::int64_t>(horizon));
  }
  table["factor"].Complain(
      fmt::format("is so near 1 that it makes more than {} horizons.", kMaxCells));
  return {};
}

std::vector<std::int64_t> ReadHorizons(const Value& value) {
  std::vector<std::int64_t> horizons;
  if (value.is_table() && value.IsTableOf("study.horizons")) {
    horizons = ReadHorizonRange(value);
  } else if (value.is_number()) {
    horizons.push_back(value.Count().value_or(1));
  } else if (value.list() == nullptr) {
    value.Expected("a whole number, a list of them, or { from = 512, to = 4096, factor = 2 }");
  } else {
    if (value.list()->empty()) value.Complain("is empty.");
    for (const Value& element : value.Elements(kMaxCells)) {
      horizons.push_back(element.Count().value_or(1));
    }
  }
  if (value.stated() && horizons.empty()) value.mistakes().Excuse(value.path());
  return horizons;
}

}  // namespace

Noise ReadNoise(const Value& table, const Sizes& sizes) {
  Noise noise;
  if (!table.IsTableOf("noise")) return noise;
  Words laws;
  for (const kernels::LawName& law : kernels::kLaws) laws.push_back(law.name);
  if (const auto choice = table["law"].Choice(laws)) noise.law = kernels::kLaws.at(*choice).law;
  noise.W = ReadMatrix(table["W"], FlatList::kDiagonal, sizes.states, sizes.states);
  noise.degrees = Within(table["degrees"].Number(), kDegrees, table["degrees"]).value_or(0);
  noise.samples = ReadMatrix(table["samples"], FlatList::kColumn, {}, {});
  return noise;
}

Truth ReadTruth(const Value& table, const Sizes& sizes) {
  Truth truth;
  if (!table.IsTableOf("truth")) return truth;
  if (table["theta"].stated()) return ReadFixedPlant(table, sizes.parameters);
  if (!table.mistakes().IsSound("truth.theta")) table.mistakes().Excuse("truth.radius");

  ReadDirections(table["directions"], sizes.parameters, truth);
  const Vector radii = ReadVector(table["radius"]);
  if (radii.size() > kMaxCells) {
    table["radius"].Complain(
        fmt::format("has {} entries, but the limit is {} cells.", radii.size(), kMaxCells));
  } else {
    truth.radii.assign(radii.data(), radii.data() + radii.size());
  }
  truth.decay = table["decay"].Number().value_or(0);
  if (table["radius"].stated() && !table["decay"].stated()) {
    table["decay"].Complain(
        "is missing, and radius needs it: 0 for fixed plants, or 0.25 for plants that approach the "
        "nominal one as in the paper.");
  }
  return truth;
}

Sampling ReadSampling(const Value& table) {
  Sampling sampling;
  if (!table.IsTableOf("study")) return sampling;
  sampling.horizons = ReadHorizons(table["horizons"]);
  if (const auto seed = Within(table["seed"].Count(), kNonNegative, table["seed"])) {
    sampling.seed = static_cast<std::uint64_t>(*seed);
  }
  sampling.relative_stderr = table["relative_stderr"].Number();
  // A study that asks for a precision and names no count runs until it has that precision.
  sampling.trajectories = table["trajectories"].Count().value_or(
      sampling.relative_stderr ? kMaxTrajectories : sampling.trajectories);
  if (const auto choice =
          table["estimator"].Choice({NameOf(Estimator::kPlain), NameOf(Estimator::kReduced)})) {
    sampling.estimator = static_cast<Estimator>(*choice);
  }
  sampling.leap_after = table["leap_after"].Count();
  sampling.keep_trajectories = table["keep_trajectories"].Flag().value_or(false);
  return sampling;
}

}  // namespace regretta::study
