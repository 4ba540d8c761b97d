// A table whose rows are cells of the results.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/report/table.h"
#include "engine/stats/dataset.h"

namespace regretta::report {

// The mean or the fit NAME with its standard error. NaN if the results have no such variable.
[[nodiscard]] Estimate EstimateAt(const Dataset& results, const std::string& name, CellIndex cell);

// The indices of all horizons, or of about ten that are evenly spaced in ln T if there are many.
[[nodiscard]] std::vector<std::size_t> ShownHorizons(const Dataset& results);

// Each function adds columns, and leaves out those for which the results have no values.
class CellRows : public Table {
 public:
  CellRows(const Dataset& results, std::vector<CellIndex> cells)
      : results_(results), cells_(std::move(cells)) {}

  // Fills in the column's entries.
  void Add(Column column, const std::function<std::string(CellIndex)>& entry);
  // The entries are the texts of the variable of that name.
  void AddText(std::string quantity, std::string heading, std::string_view name);
  void AddHorizon(std::string heading = "T");
  void AddEstimate(std::string quantity, std::string heading, const std::string& name);
  // The floor, and the mean Bellman loss as a multiple of it.
  void AddFloor(const std::string& quantity, std::string heading, std::string multiple_heading);
  void AddQuantile(std::string quantity, std::string heading, const std::string& name,
                   double level);

 private:
  const Dataset& results_;
  std::vector<CellIndex> cells_;
};

}  // namespace regretta::report
