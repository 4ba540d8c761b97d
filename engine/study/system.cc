#include "engine/model/assumptions.h"
#include "engine/study/tables.h"

namespace regretta::study {
namespace {

// The plant that sets the sizes. The states are counted from A, or from B if A is a lone number.
bool ReadPlant(const Entry& table, Plant& plant, Sizes& sizes) {
  auto& [A, B] = plant;
  const bool a_is_number = table["A"].is_number();
  if (!a_is_number && !ReadMatrix(table["A"], A, sizes.A())) table["A"].ReportMissing();
  if (A.size() > 0 && A.rows() == A.cols() && A.rows() <= kMaxStates) sizes.states.count = A.rows();
  if (A.rows() > kMaxStates) table["B"].Suppress();
  if (!ReadMatrix(table["B"], B, sizes.B())) return table["B"].ReportMissing();
  if (!a_is_number && !sizes.states.count) return false;
  sizes.states.count = B.rows();
  sizes.inputs.count = B.cols();
  return ReadMatrix(table["A"], A, sizes.A());
}

// Without a model the nominal plant is zero, and the true plant gives the sizes.
bool ReadModel(const Entry& top, Study& study, Sizes& sizes) {
  Plant& nominal = study.system.family.nominal;
  bool& has_model = study.system.has_model;
  if (!has_model && nominal.A.isZero(0) && nominal.B.isZero(0)) nominal = {};
  has_model = !(study.truth.plant || NamesPlant(top["truth"])) || NamesPlant(top["system"]) ||
              nominal.A.size() + nominal.B.size() > 0;
  if (has_model) return ReadPlant(top["system"], nominal, sizes);
  Plant& truth = study.truth.plant ? *study.truth.plant : study.truth.plant.emplace();
  if (ReadPlant(top["truth"], truth, sizes)) nominal = {0 * truth.A, 0 * truth.B};
  return false;
}

std::optional<Lqr> SolveNominal(const Entry& table, const Family& family) {
  auto solution = SolveLqr(family.nominal, family.Q, family.R);
  if (auto* lqr = std::get_if<Lqr>(&solution)) return std::move(*lqr);
  const LqrFailure failure = std::get<LqrFailure>(solution);
  const auto key = failure == LqrFailure::kNotStabilizable ? "B"
                   : failure == LqrFailure::kNotDetectable ? "Q"
                                                           : "A";
  const std::string reason = Describe(failure, family.nominal, family.Q);
  table[key].Report("leaves the nominal plant with no optimal gain: {}.", reason);
  return std::nullopt;
}

void ReadParameter(const Entry& table, Plant& change, const CheckedStudy& checked,
                   const Sizes& sizes) {
  if (!ReadMatrix(table["A"], change.A, sizes.A())) change.A = sizes.A().Multiple(0);
  if (!ReadMatrix(table["B"], change.B, sizes.B())) change.B = sizes.B().Multiple(0);
  const Entry entry = table["invisible"];
  if (bool invisible = false; !entry.Read(invisible) || !invisible) return;
  if (table["A"].stated()) entry.ReportConflict("A, which it sets to B K0");
  if (!table["B"].mentioned()) entry.Report("sets A to B K0, so the parameter needs a B.");
  if (!checked.study.system.has_model) entry.Report("needs a model, or there is no K0.");
  if (checked.lqr) change.A = change.B.lazyProduct(checked.lqr->K);
  if (!(change.A.lpNorm<Eigen::Infinity>() <= kernels::kMaxMagnitude)) {
    entry.Report("makes A = B K0 too large.");
  }
}

void ReadParameters(const Entry& tables, CheckedStudy& checked, const Sizes& sizes) {
  std::vector<Plant>& parameters = checked.study.system.family.parameters;
  std::vector<std::string>& names = checked.study.system.parameter_names;
  if (!tables.CheckLength(std::max(tables.size(), parameters.size()), kMaxParameters)) return;
  if (tables.stated()) parameters.resize(tables.size());
  if (names.size() > parameters.size()) tables.Report("has fewer entries than parameter_names.");
  names.resize(parameters.size());
  std::set<std::string> taken;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Entry table = tables.Element(i);
    table.CheckKeys();
    table["name"].Read(names[i]);
    if (names[i].empty()) names[i] = fmt::format("theta{}", i + 1);
    table["name"].CheckUnique(names[i], taken);
    ReadParameter(table, parameters[i], checked, sizes);
  }
}

// The entries of A, of B or of both are the parameters "A[1,1]", "A[1,2]" and so on.
void NameEntries(System& system) {
  const Family& family = system.family;
  if (std::ssize(system.parameter_names) == family.dimension()) return;
  system.parameter_names.clear();
  const auto add = [&](char letter, int n) {
    for (int k = 0; k < family.states() * n; ++k) {
      system.parameter_names.push_back(fmt::format("{}[{},{}]", letter, k / n + 1, k % n + 1));
    }
  };
  if (family.unknown != Unknown::kB) add('A', family.states());
  if (family.unknown != Unknown::kA) add('B', family.inputs());
}

void ReadStds(const Entry& tables, System& system) {
  bool any = false;
  for (std::size_t i = 0; i < tables.size(); ++i) any = any || tables.Element(i)["std"].stated();
  if (!any) return;
  system.deviations.setZero(static_cast<Eigen::Index>(tables.size()));
  for (std::size_t i = 0; double& deviation : system.deviations) {
    const Entry entry = tables.Element(i++)["std"];
    if (!entry.stated()) {
      entry.Report("is missing. Give every parameter a std, or none. 0 means that it is known.");
    }
    entry.Read(deviation);
  }
}

// A number stands for every entry here, since a multiple of I would declare the rest known.
Matrix ReadEntryDeviations(const Entry& entry, const Shape& shape, bool unknown) {
  Matrix X = shape.Multiple(0);
  if (entry.is_number()) X.setConstant(entry.number());
  if (unknown && !entry.stated()) entry.ReportMissing();
  if (!entry.is_number() && !ReadMatrix(entry, X, shape)) return shape.Multiple(0);
  if (!(X.array() >= 0 && X.array() <= kernels::kMaxMagnitude).all()) {
    entry.Report("holds standard deviations, so each must be from 0 to 1e150.");
  }
  if (!unknown && !X.isZero(0))
    entry.Report("must be 0, as system.unknown leaves that matrix out.");
  return X;
}

void ReadUncertainty(const Entry& entry, System& system, const Sizes& sizes) {
  const Family& family = system.family;
  if (entry.is_table()) {
    entry.CheckKeys();
    system.deviations = family.UnknownEntries(
        {ReadEntryDeviations(entry["A"], sizes.A(), family.unknown != Unknown::kB),
         ReadEntryDeviations(entry["B"], sizes.B(), family.unknown != Unknown::kA)});
  } else if (!entry.is_number()) {
    entry.ReportExpected("a share such as 0.2, or a table such as { A = 0.01, B = [0, 0.03] }");
  } else if (!system.has_model) {
    entry.Report("is a share of the model's entries, but there is no model. Give A and B in it.");
  } else if (double share = 0; entry.Read(share)) {
    system.deviations = share * family.UnknownEntries(EntrySizes(family.nominal));
  }
}

// A study that was built in code states the deviations themselves.
void CheckDeviations(const Entry& entry, const Vector& deviations, const Extent& parameters) {
  if (deviations.size() == 0) return;
  if (!parameters.Fits(deviations.size()) || !deviations.allFinite() || deviations.minCoeff() < 0) {
    entry.Report("needs one finite deviation, of at least 0, for each parameter.");
  }
}

}  // namespace

Sizes ReadSystem(const Entry& top, CheckedStudy& checked, Needs needs) {
  const Entry table = top["system"];
  System& system = checked.study.system;
  Family& family = system.family;
  Sizes sizes;
  const bool has_plant = ReadModel(top, checked.study, sizes);
  const bool has_q = ReadSemidefinite(table["Q"], family.Q, sizes.states);
  const bool has_r =
      ReadSemidefinite(table["R"], family.R, sizes.inputs) &&
      (IsPositiveDefinite(family.R) || table["R"].Report("is not positive definite."));
  if (has_plant && has_q && has_r) checked.lqr = SolveNominal(table, family);
  if (!ReadVector(table["x0"], system.x0, sizes.states)) system.x0.setZero(family.states());
  ReadMatrix(table["gain"], system.gain, sizes.gain());
  table["rank_tolerance"].Read(system.rank_tolerance);

  const Entry unknown = table["unknown"];
  const Entry tables = table["parameter"];
  if (const auto choice = unknown.Choice()) family.unknown = static_cast<Unknown>(*choice + 1);
  const bool listed = family.unknown == Unknown::kListed;
  const bool has_list = tables.size() + family.parameters.size() > 0;
  if (listed && !has_list && needs == Needs::kEverything && unknown.valid()) {
    tables.Report(R"(is missing. A run needs a [[system.parameter]] table, or unknown = "AB".)");
  } else if (!listed && has_list) {
    unknown.ReportConflict("[[system.parameter]] tables, which it replaces");
  } else if (!listed && !system.has_model && family.unknown != Unknown::kAB) {
    unknown.Report(R"(must be "AB" without a model, as the learners know neither matrix.)");
  }
  if (listed) ReadParameters(tables, checked, sizes);
  if (!listed && !sizes.inputs.count) unknown.Suppress();
  if (!listed && unknown.valid()) NameEntries(system);
  if (tables.valid() && unknown.valid()) sizes.parameters.count = family.dimension();

  const Entry uncertainty = table["uncertainty"];
  if (listed && tables.valid()) ReadStds(tables, system);
  if (listed && unknown.valid() && uncertainty.stated()) {
    uncertainty.Report(R"(needs unknown = "A", "B" or "AB". A named parameter takes std instead.)");
  }
  if (!listed && unknown.valid() && uncertainty.stated() && (has_plant || !system.has_model)) {
    ReadUncertainty(uncertainty, system, sizes);
  }
  if (!table.stated()) CheckDeviations(uncertainty, system.deviations, sizes.parameters);
  return sizes;
}

}  // namespace regretta::study
