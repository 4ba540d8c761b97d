// Named arrays with labelled axes, as xarray and netCDF have them. Results are a Dataset.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/stats/schema.h"

namespace regretta {

// A place in the results. Each variable goes by those of these indices for which it has an axis.
struct CellIndex {
  std::size_t policy = 0;
  std::size_t radius = 0;
  std::size_t direction = 0;
  std::size_t horizon = 0;
  std::size_t other = 0;  // on any further axis, such as `quantile` or a league's `system`

  [[nodiscard]] CellIndex WithOther(std::size_t index) const {
    return {policy, radius, direction, horizon, index};
  }
};

// The values are in row-major order. An axis is a variable that has itself as its only axis.
struct Variable {
  using Values =
      std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::string>>;

  std::vector<std::size_t> shape;
  Values values;
  std::vector<std::size_t CellIndex::*> indices = {};  // for each axis, the one that goes along it

  // One index for each axis. Throws std::out_of_range, or std::bad_variant_access for the wrong
  // type.
  template <class T = double>
  [[nodiscard]] const T& at(std::initializer_list<std::size_t> index) const {
    return all<T>()[Offset(index)];
  }
  template <class T = double>
  [[nodiscard]] const std::vector<T>& all() const {
    return std::get<std::vector<T>>(values);
  }
  // Of a variable of integers that is not empty.
  [[nodiscard]] std::int64_t Largest() const;
  [[nodiscard]] std::size_t Offset(std::initializer_list<std::size_t> index) const;
  [[nodiscard]] std::size_t Offset(const CellIndex& cell) const;
};

// Every name is one of schema.h's. A name that is absent throws std::out_of_range.
struct Dataset {
  using Attribute = std::variant<double, std::int64_t, std::string>;

  std::map<std::string, Variable, std::less<>> variables;
  std::map<std::string, Attribute, std::less<>> attributes;

  [[nodiscard]] const Variable& operator[](std::string_view name) const;
  [[nodiscard]] bool Has(std::string_view name) const { return variables.contains(name); }
  [[nodiscard]] std::size_t Size(std::string_view axis) const { return (*this)[axis].shape[0]; }
  // A trace is told from results by its axis `time`.
  [[nodiscard]] const VariableSpec& Spec(std::string_view name) const {
    return SpecOf(name, Has("time"));
  }

  // The value of a variable in a cell. It throws as Variable::at does.
  template <class T = double>
  [[nodiscard]] const T& At(std::string_view name, const CellIndex& cell) const {
    const Variable& variable = (*this)[name];
    return variable.all<T>()[variable.Offset(cell)];
  }
  // In row-major order. An axis that is absent counts as having one entry.
  [[nodiscard]] std::vector<CellIndex> Cells() const;

  template <class T = std::string>
  [[nodiscard]] const T& Get(std::string_view attribute) const {
    return std::get<T>(FindAttribute(attribute));
  }

  // Sets a variable whose axes are already set, and whose values fill them.
  void Set(std::string_view name, Variable::Values values);

 private:
  [[nodiscard]] const Attribute& FindAttribute(std::string_view name) const;
};

}  // namespace regretta
