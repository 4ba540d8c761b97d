#include "engine/study/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/study/keys.h"

namespace regretta::study {
namespace {

std::string Shown(const toml::node& node) {
  if (const auto* text = node.as_string()) return "the text " + Quoted(text->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const std::optional<double> number = NumberIn(node)) return fmt::format("{}", *number);
  if (node.is_array_of_tables()) return "a list of tables";
  if (node.is_array()) return "a list";
  return node.is_table() ? "a table" : "a date or a time";
}

// In quotes unless it is a bare key, so that "a.b" is not taken for the key b of a table a.
std::string Spelling(std::string_view key) {
  const bool bare = !key.empty() && key.find_first_of(".[] ") == std::string_view::npos;
  return bare ? Printable(key) : Quoted(key);
}

bool IsAmong(std::string_view word, const Words& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool NamesASampleTime(std::string_view key) {
  return Spelled(key, Split("Ts dt timestep time_step sample_time sampling_time sampling_period"))
      .has_value();
}

// The table that most likely takes a key found in another.
std::optional<std::string_view> HomeOf(std::string_view name) {
  if (name == "name") return std::nullopt;  // parameters and policies both have one
  if (IsAmong(name, KeysOf("policy"))) return "policy";
  for (const Key& key : Keys()) {
    if (key.name == name) return key.table;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> NumberIn(const toml::node& node) {
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  return std::nullopt;
}

Value Value::At(const toml::node* node, std::string path, const toml::source_region* region) const {
  if (region != nullptr) {
    source_->positions[path] = {static_cast<int>(region->begin.line),
                                static_cast<int>(region->begin.column)};
  }
  Value place = *this;
  place.node_ = node;
  place.path_ = std::move(path);
  return place;
}

Value Value::operator[](std::string_view key) const {
  std::string path = ChildOf(path_, Spelling(key));
  if (is_table()) {
    const toml::table& table = *node_->as_table();
    if (const auto found = table.find(key); found != table.end()) {
      return At(&found->second, std::move(path), &found->first.source());
    }
  }
  return At(nullptr, std::move(path), nullptr);
}

Value Value::Element(std::size_t index) const {
  const toml::node* element = list() != nullptr ? list()->get(index) : node_;
  return At(element, ElementOf(path_, index), element != nullptr ? &element->source() : nullptr);
}

void Value::Expected(std::string_view expected) const {
  if (stated()) Complain(fmt::format("is {}, but must be {}.", Shown(*node_), expected));
}

std::optional<double> Value::Number() const {
  if (is_number()) return NumberIn(*node_);
  Expected(is_text() ? "a number, without quotes" : "a number");
  return std::nullopt;
}

std::optional<std::int64_t> Value::Count() const {
  if (stated() && node_->is_integer()) return node_->as_integer()->get();
  const std::optional<double> number = is_number() ? NumberIn(*node_) : std::nullopt;
  if (!number || *number != std::floor(*number)) {
    Expected(is_text() ? "a whole number, without quotes" : "a whole number");
  } else if (std::abs(*number) >= 0x1p63) {
    Complain(fmt::format("is {}, which is too large to count.", *number));
  } else {
    return static_cast<std::int64_t>(*number);
  }
  return std::nullopt;
}

std::optional<bool> Value::Flag() const {
  if (stated() && node_->is_boolean()) return node_->as_boolean()->get();
  Expected(is_text() ? "true or false, without quotes" : "true or false");
  return std::nullopt;
}

std::optional<std::string> Value::Text() const {
  if (is_text()) return node_->as_string()->get();
  Expected("text in quotes");
  return std::nullopt;
}

std::optional<std::size_t> Value::Choice(const Words& words) const {
  const std::optional<std::string> text = Text();
  if (!text) return std::nullopt;
  if (const std::optional<std::string_view> word = Spelled(*text, words)) {
    return std::find(words.begin(), words.end(), *word) - words.begin();
  }
  Complain(NotAChoice(*text, words));
  return std::nullopt;
}

// The key that was meant is excused: that it is missing would be the same mistake again.
void Value::ComplainOfKey(std::string_view key, std::string_view table) const {
  const auto complain = [&](std::string_view advice) {
    (*this)[key].Complain(fmt::format("is not a key of {}. {}", Heading(table), advice));
  };
  const Words known = KeysOf(table);
  if (const std::optional<std::string_view> home = HomeOf(key)) {
    complain(home->empty() ? "It belongs at the top of the file, above every table."
                           : fmt::format("It belongs in {}.", Heading(*home)));
    if (!home->empty()) mistakes_->Excuse(ChildOf(*home, key));
  } else if (NamesASampleTime(key)) {
    complain(
        "Regretta takes discrete-time plants, and needs no sample time. Discretize a continuous "
        "one first, with c2d in MATLAB or scipy.signal.cont2discrete in Python.");
  } else if (const std::optional<std::string_view> nearest = Nearest(key, known)) {
    complain(fmt::format("Did you mean {}?", *nearest));
    const Value meant = (*this)[*nearest];
    mistakes_->Excuse(meant.stated() ? LengthOf(meant.path()) : meant.path());
  } else {
    complain(fmt::format("Its keys are {}.", Listed(known)));
  }
}

bool Value::IsTableOf(std::string_view table) const {
  if (!is_table()) {
    Expected(fmt::format("a table, {}", Heading(table)));
    return false;
  }
  const Words known = KeysOf(table);
  for (const auto& [key, node] : *node_->as_table()) {
    if (!IsAmong(key.str(), known)) ComplainOfKey(key.str(), table);
  }
  return true;
}

std::vector<Value> Value::Elements(int limit) const {
  if (!stated()) return {};
  const std::int64_t count = list() != nullptr ? std::ssize(*list()) : 1;
  if (count > limit) {
    Complain(fmt::format("has {} entries, but the limit is {}.", count, limit));
    return {};
  }
  std::vector<Value> elements;
  elements.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) elements.push_back(Element(i));
  return elements;
}

}  // namespace regretta::study
