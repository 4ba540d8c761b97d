#include <fmt/format.h>

#include <map>

#include "engine/model/lqr.h"
#include "engine/study/check.h"
#include "engine/study/keys.h"
#include "engine/study/wording.h"

namespace regretta::study {
namespace {

bool CheckPresent(const Matrix& X, const std::string& key, Mistakes& mistakes) {
  if (X.size() == 0) mistakes.Add(key, Missing(key));
  return mistakes.IsSound(key);
}

bool CheckLimit(Eigen::Index count, std::string_view noun, int limit, std::string_view unit,
                const std::string& key, Mistakes& mistakes) {
  if (count <= limit) return true;
  mistakes.Add(
      key, fmt::format("has {}, but the limit is {}.", Counted(count, noun), Counted(limit, unit)));
  return false;
}

bool CheckA(const Matrix& A, Mistakes& mistakes) {
  const std::string key = "system.A";
  if (!CheckPresent(A, key, mistakes)) return false;
  if (!CheckLimit(A.rows(), "row", kMaxStates, "state", key, mistakes)) return false;
  if (A.rows() == A.cols()) return CheckMatrix(A, {}, {}, key, mistakes);
  mistakes.Add(key, fmt::format("is {} by {}, but must be square.", A.rows(), A.cols()));
  return false;
}

bool CheckB(const Matrix& B, const Extent& states, Mistakes& mistakes) {
  const std::string key = "system.B";
  return CheckPresent(B, key, mistakes) && CheckMatrix(B, states, {}, key, mistakes) &&
         CheckLimit(B.cols(), "column", kMaxInputs, "input", key, mistakes);
}

bool CheckCost(Matrix& X, const Extent& size, Sign sign, const std::string& key,
               Mistakes& mistakes) {
  return CheckPresent(X, key, mistakes) && CheckSymmetric(X, size, sign, key, mistakes);
}

std::optional<Matrix> NominalGain(const Family& family, Mistakes& mistakes) {
  const auto solution = SolveLqr(family.nominal, family.Q, family.R);
  if (const auto* lqr = std::get_if<Lqr>(&solution)) return lqr->K;
  const LqrFailure failure = std::get<LqrFailure>(solution);
  const auto blame = [&](const std::string& key, std::string_view verdict) {
    mistakes.Add(key, fmt::format("{}: {}.", verdict, Describe(failure)));
  };
  if (failure == LqrFailure::kNotStabilizable) {
    blame("system.B", "leaves the nominal plant with no optimal gain");
  } else if (failure == LqrFailure::kNotDetectable) {
    blame("system.Q", "leaves the nominal plant with no optimal gain");
  } else {
    blame("system.A", "gives a nominal plant with no optimal gain");
  }
  return std::nullopt;
}

void CheckChange(Matrix& X, const Extent& rows, const Extent& columns, const std::string& key,
                 Mistakes& mistakes) {
  if (X.size() > 0) {
    CheckMatrix(X, rows, columns, key, mistakes);
  } else {
    X.setZero(rows.count.value_or(0), columns.count.value_or(0));
  }
}

void CheckParameterNames(System& system, Mistakes& mistakes) {
  std::vector<std::string>& names = system.parameter_names;
  if (names.size() > system.family.parameters.size()) {
    mistakes.Add("system.parameter_names",
                 fmt::format("has {} for {}.", Counted(std::ssize(names), "name"),
                             Counted(system.family.dimension(), "parameter")));
  }
  names.resize(system.family.parameters.size());
  std::map<std::string_view, std::size_t> first;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string key = ChildOf(ElementOf("system.parameter", i), "name");
    if (names[i].empty()) names[i] = fmt::format("theta{}", i + 1);
    if (!mistakes.IsSound(key) || !CheckName(names[i], key, mistakes)) continue;
    if (const auto [earlier, is_new] = first.emplace(names[i], i); !is_new) {
      mistakes.Add(key,
                   fmt::format("is {}, as is that of {}. Each parameter needs its own name.",
                               Quoted(names[i]), ElementOf("system.parameter", earlier->second)));
    }
  }
}

void CheckParameters(System& system, Sizes sizes, Needs needs, Mistakes& mistakes) {
  const std::string key = "system.parameter";
  std::vector<Plant>& parameters = system.family.parameters;
  if (sizes.parameters.count == 0 && needs == Needs::kEverything) {
    mistakes.Add(key,
                 R"(is missing. A run needs a [[system.parameter]] table, or unknown = "AB".)");
  }
  if (!CheckLimit(std::ssize(parameters), "entry", kMaxParameters, "parameter", key, mistakes)) {
    return;
  }
  sizes.states.owner = "the nominal A";
  sizes.inputs.owner = "the nominal B";
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::string path = ElementOf(key, i);
    CheckChange(parameters[i].A, sizes.states, sizes.states, ChildOf(path, "A"), mistakes);
    CheckChange(parameters[i].B, sizes.states, sizes.inputs, ChildOf(path, "B"), mistakes);
  }
  CheckParameterNames(system, mistakes);
}

}  // namespace

Sizes SizesOf(const Family& family, const Mistakes& mistakes) {
  const auto& [A, B] = family.nominal;
  Sizes sizes{{std::nullopt, "state", "A", "row"},
              {std::nullopt, "input", "B", "column"},
              {std::nullopt, "parameter", "the system", "parameter"}};
  if (A.size() > 0 && A.rows() == A.cols() && A.rows() <= kMaxStates) sizes.states.count = A.rows();
  // A B with the wrong number of rows may well be transposed, so its columns say nothing.
  if (B.size() > 0 && B.rows() == sizes.states.count && B.cols() <= kMaxInputs) {
    sizes.inputs.count = B.cols();
  }
  if (mistakes.IsSound(LengthOf("system.parameter"))) sizes.parameters.count = family.dimension();
  return sizes;
}

std::optional<Matrix> CheckSystem(System& system, Needs needs, Mistakes& mistakes) {
  Family& family = system.family;
  const Sizes sizes = SizesOf(family, mistakes);
  const bool has_a = CheckA(family.nominal.A, mistakes);
  const bool has_b = CheckB(family.nominal.B, sizes.states, mistakes);
  const bool has_q = CheckCost(family.Q, sizes.states, Sign::kSemidefinite, "system.Q", mistakes);
  const bool has_r = CheckCost(family.R, sizes.inputs, Sign::kDefinite, "system.R", mistakes);

  if (system.x0.size() == 0) system.x0.setZero(sizes.states.count.value_or(0));
  CheckVector(system.x0, sizes.states, "system.x0", mistakes);
  if (system.rank_tolerance) {
    CheckRange(*system.rank_tolerance, kFraction, "system.rank_tolerance", mistakes);
  }
  CheckParameters(system, sizes, needs, mistakes);
  return has_a && has_b && has_q && has_r ? NominalGain(family, mistakes) : std::nullopt;
}

}  // namespace regretta::study
