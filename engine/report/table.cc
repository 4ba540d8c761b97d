#include "engine/report/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace regretta::report {
namespace {

constexpr std::string_view kColumnGap = "   ";

std::size_t Width(const std::string& text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::size_t Width(const Column& column) {
  std::size_t width = Width(column.heading);
  for (const std::string& entry : column.entries) width = std::max(width, Width(entry));
  return width;
}

}  // namespace

std::string WithError(Estimate estimate) {
  const auto [value, error] = estimate;
  if (std::isnan(value)) return "";
  if (!(error > 0) || std::isinf(error)) return fmt::format("{:.6g}", value);
  const auto decade = [](double x) { return static_cast<int>(std::floor(std::log10(x))); };
  const int decimals = 1 - decade(error);
  const double size = std::max(std::abs(value), error);
  if (decimals <= 7 && size < 1e7) {
    return fmt::format("{0:.{2}f} ± {1:.{2}f}", value, error, std::max(decimals, 0));
  }
  return fmt::format("{:.{}g} ± {:.2g}", value, std::min(decade(size) + decimals + 1, 8), error);
}

std::string ThreeDigits(double value) {
  if (std::isnan(value)) return "";
  const double size = std::abs(value);
  if (size < 99.95 || size >= 999'500) return fmt::format("{:#.3g}", value);
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(size)) - 2));
  return fmt::format("{:.0f}", std::round(value / unit) * unit);
}

void Table::Add(Column column) {
  const auto is_empty = [](const std::string& entry) { return entry.empty(); };
  if (std::all_of(column.entries.begin(), column.entries.end(), is_empty)) return;
  columns_.push_back(std::move(column));
}

std::vector<Table::Span> Table::Spans() const {
  std::vector<Span> spans;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    if (c == 0 || columns_[c].quantity != columns_[c - 1].quantity) spans.push_back({c, 0});
    ++spans.back().size;
  }
  return spans;
}

std::string Table::Text() const {
  if (columns_.empty()) return "";
  std::vector<std::size_t> widths;
  widths.reserve(columns_.size());
  for (const Column& column : columns_) widths.push_back(Width(column));

  std::vector<std::string> lines(columns_.front().entries.size() + 2);
  for (const auto [first, size] : Spans()) {
    const std::string& quantity = columns_[first].quantity;
    const std::string label = size > 1 && !quantity.empty() ? "- " + quantity + " -" : quantity;
    const std::size_t* width = &widths[first];
    const std::size_t room = std::accumulate(width, width + size, kColumnGap.size() * (size - 1));
    widths[first] += std::max(room, label.size()) - room;
    lines[0] += kColumnGap;
    lines[0] += label == quantity ? fmt::format("{:>{}}", label, room)
                                  : fmt::format("{:-^{}}", label, room);
  }
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    for (std::size_t row = 1; row < lines.size(); ++row) {
      const std::string& text = row == 1 ? columns_[c].heading : columns_[c].entries[row - 2];
      const std::string padding(widths[c] - Width(text), ' ');
      lines[row] += kColumnGap;
      lines[row] += columns_[c].is_text ? text + padding : padding + text;
    }
  }

  std::string text;
  for (std::string& line : lines) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) text += line + '\n';
  }
  return text;
}

}  // namespace regretta::report
