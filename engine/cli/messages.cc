#include "engine/cli/messages.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

#include "engine/stats/warnings.h"

namespace regretta::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

std::string RoughTime(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.3g} days", seconds / 86400);
}

double ShareDone(const Progress& progress) {
  return progress.total > 0 ? std::min(progress.done / progress.total, 1.0) : 0;
}

std::string ProgressText(const Progress& progress) {
  std::string text = fmt::format("{:3.0f}%  ", std::floor(100 * ShareDone(progress)));
  if (!progress.stage.empty()) return text + "planning: " + progress.stage;
  text += fmt::format("{} of {} trajectories", Grouped(std::llround(progress.done)),
                      Grouped(std::llround(progress.total)));
  if (progress.seconds_left) text += fmt::format(", {} left", RoughTime(*progress.seconds_left));
  return text;
}

std::string ProgressBar(const Progress& progress, int width) {
  const std::string text = ProgressText(progress);
  const int length = std::min(24, width - static_cast<int>(text.size()) - 3);
  if (length < 4) return text.substr(0, width);
  const std::string filled(static_cast<int>(ShareDone(progress) * length), '#');
  return fmt::format("[{:<{}}] {}", filled, length, text);
}

}  // namespace

Messages Messages::ToStandardError() {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return {std::cerr, 0};
  return {std::cerr, window.ws_col > 0 ? window.ws_col : 80};
}

void Messages::Note(const std::string& note) {
  ClearBar();
  out_ << note + '\n';
}

void Messages::Show(const Progress& progress, Seconds elapsed) {
  if (columns_ > 0) {
    out_ << fmt::format("{}{}", kClearLine, ProgressBar(progress, columns_ - 1));
    bar_shown_ = true;
  } else if (elapsed >= next_log_) {
    Note(ProgressText(progress));
    next_log_ = elapsed + std::min(elapsed, Seconds(std::chrono::minutes(10)));
  }
}

void Messages::ClearBar() {
  if (std::exchange(bar_shown_, false)) out_ << kClearLine;
}

}  // namespace regretta::cli
