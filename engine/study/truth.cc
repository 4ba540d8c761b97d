#include "engine/study/tables.h"

namespace regretta::study {
namespace {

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

// Several rows, each with a number for every parameter, are a stack. Returns the largest of them.
Vector ReadThetas(const Entry& entry, Stacked& stack, const Extent& parameters) {
  const Entry first = entry.Element(0);
  Matrix rows;
  if (entry.size() > 1 && first.is_list() && parameters.Fits(std::ssize(first.list())) &&
      ReadMatrix(entry, rows, {{}, parameters, Shape::kRow})) {
    const Vector entries = rows.transpose().reshaped();
    stack = {{entries.begin(), entries.end()}, 1, rows.cols()};
  }
  if (stack.empty() || !ReadStack(entry, stack)) return {};
  Eigen::Index largest = 0;
  stack.AllRows().rowwise().squaredNorm().maxCoeff(&largest);
  if (entry.stated()) entry.Select(largest);
  return stack[largest].transpose();
}

// One fixed θ is one direction, with its norm as the radius.
void ReadTheta(const Entry& table, Truth& truth, const Extent& parameters) {
  const Entry entry = table["theta"];
  if (parameters.count == 0) entry.Report("needs a parameter, but the system has none.");
  Vector theta = ReadThetas(entry, truth.theta_stack, parameters);
  if (!ReadVector(table["theta"], theta, parameters)) return;
  truth.radii = {theta.norm()};
  if (theta.norm() > kernels::kMaxMagnitude) entry.Report("must have a norm below 1e150.");
  if (theta.norm() == 0) theta = Vector::Unit(theta.size(), 0);
  truth.directions = std::vector<Vector>{theta};
}

void ReadDraw(const Entry& table, Study& study) {
  Truth& truth = study.truth;
  if (table["draw"].Choice()) truth.drawn = true;
  if (!truth.drawn) return;
  for (const char* key : {"theta", "A", "B"}) {
    if (table[key].stated()) table[key].ReportConflict("draw");
  }
  if (truth.stacked() > 0) table["draw"].ReportConflict("a stack of plants");
  if (study.system.deviations.size() == 0 || !study.system.has_model) {
    table["draw"].Report(
        "needs a prior to draw from. Give a model, with system.uncertainty or a std for each "
        "parameter.");
  }
  truth.plant = study.system.family.nominal;
}

void ReadFirstPlants(const Entry& table, Study& study, const Sizes& sizes, Needs needs) {
  Truth& truth = study.truth;
  const bool by_matrices = truth.plant || NamesPlant(table);
  if (!by_matrices && !table["theta"].mentioned() &&
      (truth.theta_stack.empty() || !truth.radii.empty())) {
    ReadDirections(table["directions"], truth, sizes.parameters);
    ReadRadii(table["radius"], truth.radii);
    table["decay"].Read(truth.decay);
    if (table["radius"].stated() && !table["decay"].stated()) table["decay"].ReportMissing();
    if (!truth.radii.empty() || needs == Needs::kSystem) return;
    if (table["draw"].valid() && !table["change"].stated())
      table["radius"].Report("is missing. Give radius and decay, or theta, or A and B.");
    return;
  }
  const char* other = truth.drawn ? "draw" : by_matrices ? "truth.A or truth.B" : "theta";
  const auto refuse = [&](std::string_view key, bool is_set) {
    if (is_set || table[key].stated()) table[key].ReportConflict(other);
  };
  refuse("radius", !truth.radii.empty());
  refuse("decay", truth.decay != 0);
  refuse("directions", !std::holds_alternative<Truth::Axes>(truth.directions));
  if (!by_matrices) return ReadTheta(table, truth, sizes.parameters);
  refuse("theta", !truth.theta_stack.empty());
  Plant& plant = truth.plant ? *truth.plant : truth.plant.emplace();
  if (!ReadMatrix(table["A"], plant.A, sizes.A())) plant.A = study.system.family.nominal.A;
  if (!ReadMatrix(table["B"], plant.B, sizes.B())) plant.B = study.system.family.nominal.B;
}

// `earliest` is the step at which the change before it ends.
void ReadChange(const Entry& table, Change& change, std::int64_t earliest, const Sizes& sizes) {
  table.CheckKeys({"at"});
  if (!table["at"].Read(change.at) || !table["ramp"].Read(change.ramp)) return;
  if (change.at <= earliest) {
    table["at"].Report(
        "is {}, but the change before it is at {}. List the changes in order of time.", change.at,
        earliest);
  } else if (change.at - change.ramp < earliest) {
    table["ramp"].Report(
        "would begin at step {}, which is before {}.", change.at - change.ramp,
        earliest > 0 ? fmt::format("the last change ends, at {}", earliest) : "the start");
  }
  ReadMatrix(table["A"], change.plant.A, sizes.A());
  ReadMatrix(table["B"], change.plant.B, sizes.B());
  ReadVector(table["theta"], change.theta, sizes.parameters);
  const bool by_matrices = NamesPlant(table) || change.plant.A.size() + change.plant.B.size() > 0;
  const bool by_theta = table["theta"].mentioned() || change.theta.size() > 0;
  if (by_matrices && by_theta) table["theta"].ReportConflict("A or B");
  if (!by_matrices && !by_theta) table.Report("changes nothing. Give it theta, A or B.");
}

void ReadChanges(const Entry& tables, Truth& truth, const Sizes& sizes) {
  if (tables.stated()) truth.changes.resize(tables.size());
  if (truth.changes.empty()) return;
  for (std::size_t i = 0; i < truth.changes.size(); ++i) {
    ReadChange(tables.Element(i), truth.changes[i], i > 0 ? truth.changes[i - 1].at : 0, sizes);
  }
  if (truth.by_trajectory() || !(truth.plant || truth.is_one_theta())) {
    tables.Report(
        "needs one plant to start from, which does not shrink with T. Give one truth.theta, or "
        "truth.A and truth.B.");
  }
}

}  // namespace

void ReadStacks(const Entry& table, Truth& truth) {
  const bool has_A = ReadStack(table["A"], truth.A_stack);
  const bool has_B = ReadStack(table["B"], truth.B_stack);
  if ((has_A || has_B) && !truth.plant) truth.plant.emplace();
  if (has_A) truth.plant->A = truth.A_stack[0];
  if (has_B) truth.plant->B = truth.B_stack[0];
  if (has_A && has_B && truth.A_stack.count() != truth.B_stack.count()) {
    table["B"].Report("is a stack of {}, but truth.A is one of {}.", truth.B_stack.count(),
                      truth.A_stack.count());
  }
}

void ReadTruth(const Entry& table, Study& study, const Sizes& sizes, Needs needs) {
  ReadDraw(table, study);
  ReadFirstPlants(table, study, sizes, needs);
  ReadChanges(table["change"], study.truth, sizes);
}

}  // namespace regretta::study
