#include <fmt/format.h>

#include "engine/study/numbers.h"
#include "engine/study/read_tables.h"

namespace regretta::study {
namespace {

// The states are counted from A, or from B where A is a lone number.
void ReadPlant(const Value& table, Family& family) {
  auto& [A, B] = family.nominal;
  const bool a_is_sized = !table["A"].is_number();
  if (a_is_sized) A = ReadMatrix(table["A"], FlatList::kDiagonal, {}, {});
  Extent states = SizesOf(family, table.mistakes()).states;
  B = ReadMatrix(table["B"], FlatList::kColumn, states, {});
  if (a_is_sized) return;

  if (B.rows() > kMaxStates) {
    table["B"].Complain(
        fmt::format("has {} rows, but the limit is {} states.", B.rows(), kMaxStates));
  }
  if (B.size() == 0 || B.rows() > kMaxStates) {
    table.mistakes().Excuse("system.A");
    return;
  }
  states.count = B.rows();
  A = ReadMatrix(table["A"], FlatList::kDiagonal, states, states);
}

void AddUnknownEntries(System& system, Matrix Plant::*matrix, char letter) {
  const Plant& nominal = system.family.nominal;
  for (Eigen::Index i = 0; i < (nominal.*matrix).rows(); ++i) {
    for (Eigen::Index j = 0; j < (nominal.*matrix).cols(); ++j) {
      Plant change{Matrix::Zero(nominal.A.rows(), nominal.A.cols()),
                   Matrix::Zero(nominal.B.rows(), nominal.B.cols())};
      (change.*matrix)(i, j) = 1;
      system.family.parameters.push_back(std::move(change));
      system.parameter_names.push_back(fmt::format("{}[{},{}]", letter, i + 1, j + 1));
    }
  }
}

// Returns whether the parameters are known.
bool ReadUnknown(const Value& unknown, const Sizes& sizes, System& system) {
  const Words choices{"A", "B", "AB"};
  const std::optional<std::size_t> choice = unknown.Choice(choices);
  if (!system.family.parameters.empty()) {
    unknown.Complain("cannot stand beside [[system.parameter]] tables, which it replaces.");
    return false;
  }
  if (!choice || !sizes.states.count || !sizes.inputs.count) return false;
  const bool has_a = choices[*choice].starts_with('A');
  const bool has_b = choices[*choice].ends_with('B');
  const Plant& nominal = system.family.nominal;
  const Eigen::Index count = (has_a ? nominal.A.size() : 0) + (has_b ? nominal.B.size() : 0);
  if (count > kMaxParameters) {
    unknown.Complain(
        fmt::format("makes {} parameters, but the limit is {}.", count, kMaxParameters));
    return false;
  }
  if (has_a) AddUnknownEntries(system, &Plant::A, 'A');
  if (has_b) AddUnknownEntries(system, &Plant::B, 'B');
  return true;
}

bool ReadInvisible(const Value& table) {
  const Value invisible = table["invisible"];
  if (!invisible.Flag().value_or(false)) return false;
  if (table["A"].stated()) {
    invisible.Complain("cannot stand beside A, which it sets to B K0. Leave out one of the two.");
  } else if (!table["B"].stated() && table.mistakes().IsSound(table["B"].path())) {
    invisible.Complain("sets A to B K0, so the parameter needs a B.");
  }
  return table.mistakes().IsSound(invisible.path());
}

// Returns the indices of the invisible parameters.
std::vector<std::size_t> ReadParameters(const Value& tables, const Sizes& sizes, System& system) {
  std::vector<std::size_t> invisible;
  for (const Value& table : tables.Elements(kMaxParameters)) {
    if (table.IsTableOf("system.parameter") && ReadInvisible(table)) {
      invisible.push_back(system.family.parameters.size());
    }
    system.parameter_names.push_back(table["name"].Text().value_or(""));
    system.family.parameters.push_back(
        {ReadMatrix(table["A"], FlatList::kDiagonal, sizes.states, sizes.states),
         ReadMatrix(table["B"], FlatList::kColumn, sizes.states, sizes.inputs)});
  }
  return invisible;
}

void MakeInvisible(Plant& change, const Matrix& K0, const std::string& path, Mistakes& mistakes) {
  if (!mistakes.IsSound(ChildOf(path, "B"))) return;
  change.A = change.B.lazyProduct(K0);
  CheckMatrix(change.A, {}, {}, ChildOf(path, "A"), mistakes);
}

}  // namespace

System ReadSystem(const Value& table, Needs needs) {
  System system;
  if (!table.IsTableOf("system")) return system;
  Mistakes& mistakes = table.mistakes();
  Family& family = system.family;
  ReadPlant(table, family);
  const Sizes sizes = SizesOf(family, mistakes);
  family.Q = ReadMatrix(table["Q"], FlatList::kDiagonal, sizes.states, sizes.states);
  family.R = ReadMatrix(table["R"], FlatList::kDiagonal, sizes.inputs, sizes.inputs);
  system.x0 = ReadVector(table["x0"]);
  if (table["x0"].is_number() && system.x0(0) == 0) system.x0.resize(0);
  system.rank_tolerance = table["rank_tolerance"].Number();

  const std::vector<std::size_t> invisible = ReadParameters(table["parameter"], sizes, system);
  const Value unknown = table["unknown"];
  if (unknown.stated() ? !ReadUnknown(unknown, sizes, system) : !mistakes.IsSound(unknown.path())) {
    mistakes.Excuse(LengthOf("system.parameter"));
  }
  if (const std::optional<Matrix> K0 = CheckSystem(system, needs, mistakes)) {
    for (const std::size_t i : invisible) {
      MakeInvisible(family.parameters[i], *K0, ElementOf("system.parameter", i), mistakes);
    }
  }
  return system;
}

}  // namespace regretta::study
