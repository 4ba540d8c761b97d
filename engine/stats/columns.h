#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/stats/dataset.h"
#include "engine/stats/moments.h"

namespace regretta {

// The labels 0, 1, ... of an axis.
std::vector<std::int64_t> IndexLabels(std::size_t count);

// Variables that are being filled, value after value in row-major order.
class Columns {
 public:
  // A column of estimates: NAME + suffix, and NAME_stderr.
  struct Estimates {
    std::vector<double>& values;
    std::vector<double>& errors;

    void Add(Estimate estimate) const {
      values.push_back(estimate.value);
      errors.push_back(estimate.error);
    }
  };

  template <class T = double>
  std::vector<T>& Of(const std::string& name);  // for the types of Variable::Values
  Estimates Means(const std::string& name);
  Estimates Fits(const std::string& name);

  // Appends what fill(first, end, columns) adds for each part of [0, count), in their order. The
  // parts are those of ForEachPart, so they may be filled at the same time.
  using Filler = std::function<void(std::size_t first, std::size_t end, Columns& columns)>;
  void FillInParts(std::size_t count, std::size_t size, const Filler& fill);

  void MoveInto(Dataset& dataset);

 private:
  std::map<std::string, Variable::Values> columns_;
};

}  // namespace regretta
