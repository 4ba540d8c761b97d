#include "engine/stats/columns.h"

#include <numeric>

#include "engine/stats/parallel.h"

namespace regretta {

std::vector<std::int64_t> IndexLabels(std::size_t count) {
  std::vector<std::int64_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

template <class T>
std::vector<T>& Columns::Of(const std::string& name) {
  return std::get<std::vector<T>>(columns_.try_emplace(name, std::vector<T>()).first->second);
}
template std::vector<double>& Columns::Of(const std::string& name);
template std::vector<std::int64_t>& Columns::Of(const std::string& name);
template std::vector<std::string>& Columns::Of(const std::string& name);

Columns::Estimates Columns::Means(const std::string& name) {
  return {Of(name + "_mean"), Of(name + "_stderr")};
}

Columns::Estimates Columns::Fits(const std::string& name) {
  return {Of(name), Of(name + "_stderr")};
}

void Columns::MoveInto(Dataset& dataset) {
  for (auto& [name, values] : columns_) dataset.Set(name, std::move(values));
}

void Columns::FillInParts(std::size_t count, std::size_t size, const Filler& fill) {
  std::vector<Columns> parts((count + size - 1) / size);
  ForEachPart(count, size,
              [&](std::size_t first, std::size_t end) { fill(first, end, parts[first / size]); });
  for (Columns& part : parts) {
    for (const auto& column : part.columns_) {
      const auto append = [&]<class T>(const std::vector<T>& values) {
        std::vector<T>& whole = Of<T>(column.first);
        whole.reserve(parts.size() * values.size());
        whole.insert(whole.end(), values.begin(), values.end());
      };
      std::visit(append, column.second);
    }
    part = {};
  }
}

}  // namespace regretta
