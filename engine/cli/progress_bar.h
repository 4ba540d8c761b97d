#pragma once

#include <string>

#include "engine/api/run.h"

namespace regretta::cli {

// One line, at most `width` characters wide.
[[nodiscard]] std::string ProgressLine(const Progress& progress, int width);

// Redraws that line on standard error, and clears it at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Whether standard error is a terminal.
  [[nodiscard]] static bool Visible();
  void Show(const Progress& progress);

 private:
  bool shown_ = false;
};

}  // namespace regretta::cli
