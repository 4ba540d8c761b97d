#pragma once

#include <cassert>
#include <cstddef>

namespace regretta::kernels {

// A matrix that someone else owns.
template <class Entry>
struct View {
  const Entry* data = nullptr;
  int rows = 0;
  int cols = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t col_stride = 0;

  static View RowMajor(const Entry* data, int rows, int cols) {
    return {data, rows, cols, cols, 1};
  }

  const Entry& operator()(int i, int j) const { return data[i * row_stride + j * col_stride]; }

  [[nodiscard]] View T() const { return {data, cols, rows, col_stride, row_stride}; }
  [[nodiscard]] View Block(int row, int col, int height, int width) const {
    assert(row >= 0 && col >= 0 && row + height <= rows && col + width <= cols);
    return {data + row * row_stride + col * col_stride, height, width, row_stride, col_stride};
  }
  [[nodiscard]] View Rows(int first, int count) const { return Block(first, 0, count, cols); }
  [[nodiscard]] View Cols(int first, int count) const { return Block(0, first, rows, count); }

  // These two need the entries to be contiguous, row by row.
  [[nodiscard]] View Reshaped(int height, int width) const { return RowMajor(data, height, width); }
  [[nodiscard]] View Vec() const { return Reshaped(rows * cols, 1); }
};

// A matrix that is the same in every lane.
using Constant = View<double>;

}  // namespace regretta::kernels
