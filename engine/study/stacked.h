#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/model/family.h"

namespace regretta {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// A matrix for each trajectory. Copies share their numbers, of which there may be gigabytes.
class Stacked {
 public:
  Stacked() = default;
  // `entries` holds one matrix after another, each row by row.
  Stacked(std::vector<double> entries, Eigen::Index rows, Eigen::Index cols)
      : entries_(std::make_shared<const std::vector<double>>(std::move(entries))),
        rows_(rows),
        cols_(cols) {}

  [[nodiscard]] std::span<const double> entries() const {
    return entries_ ? *entries_ : std::span<const double>();
  }
  [[nodiscard]] std::int64_t count() const {
    return rows_ * cols_ > 0 ? std::ssize(entries()) / (rows_ * cols_) : 0;
  }
  [[nodiscard]] bool empty() const { return count() == 0; }
  [[nodiscard]] Eigen::Index rows() const { return rows_; }
  [[nodiscard]] Eigen::Index cols() const { return cols_; }

  [[nodiscard]] Eigen::Map<const RowMajorMatrix> operator[](std::int64_t i) const {
    return {entries().data() + i * rows_ * cols_, rows_, cols_};
  }
  // The rows of all the matrices, one below another.
  [[nodiscard]] Eigen::Map<const RowMajorMatrix> AllRows() const {
    return {entries().data(), count() * rows_, cols_};
  }

 private:
  std::shared_ptr<const std::vector<double>> entries_;
  Eigen::Index rows_ = 0;
  Eigen::Index cols_ = 0;
};

}  // namespace regretta
