#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "engine/study/document.h"
#include "engine/study/keys.h"
#include "engine/study/study.h"

namespace regretta::study {

// The value of an integer or a float. Unlike toml++'s own conversion, it takes no boolean.
inline std::optional<double> NumberIn(const toml::node& node) {
  return node.is_integer() ? double(node.as_integer()->get()) : node.value_exact<double>();
}

// What the entries of one study share.
struct Context {
  Source& source;
  Diagnostics diagnostics = {};
  std::map<const toml::node*, const toml::node*> swept = {};  // each list, and its element at hand
};

// A key of a study: its description in keys.h, and its value in the file, if the file states one.
class Entry {
 public:
  // The top level. A study that was built in code has no document, so nothing in it is stated.
  Entry(const toml::table* document, Context& context) : node_(document), context_(&context) {}

  [[nodiscard]] bool stated() const { return node_ != nullptr; }
  [[nodiscard]] bool is_number() const { return stated() && node_->is_number(); }
  [[nodiscard]] bool is_text() const { return stated() && node_->is_string(); }
  [[nodiscard]] bool is_list() const { return stated() && node_->is_array(); }
  [[nodiscard]] bool is_table() const { return stated() && node_->is_table(); }
  [[nodiscard]] bool valid() const { return context_->diagnostics.IsValid(path_); }
  [[nodiscard]] bool mentioned() const { return stated() || !valid(); }  // perhaps misspelt
  [[nodiscard]] double number() const { return NumberIn(*node_).value_or(NAN); }
  [[nodiscard]] const toml::array& list() const { return *node_->as_array(); }
  [[nodiscard]] std::string text() const { return node_->value_or(std::string()); }
  [[nodiscard]] const Key& key() const { return key_; }
  // The length of a list. Any other value counts as a list of one.
  [[nodiscard]] std::size_t size() const { return is_list() ? list().size() : stated(); }

  Entry operator[](std::string_view name) const;
  [[nodiscard]] Entry Element(std::size_t index) const;
  [[nodiscard]] Words StatedKeys() const;  // in the order of the file
  // Makes this policy's table take the keys of a kind.
  void SetKind(const Kind* kind) { kind_ = kind; }
  // Makes this list read as one of its elements from now on.
  void Select(std::size_t index) const { context_->swept[node_] = &list()[index]; }

  // Each of these sets the field if the key is stated, and checks the field in either case. It
  // returns whether the field holds a valid value.
  bool Read(double& number) const;
  bool Read(std::int64_t& count) const;  // which may be written as 1e6
  bool Read(bool& flag) const;
  bool Read(std::string& text) const;
  bool Read(OptionValue& option) const;
  template <class T>
  bool Read(std::optional<T>& field) const {
    if (stated() && !field) field = T();
    if (field && !Read(*field)) field.reset();
    return field.has_value();
  }
  // A number, or the tag that stands for one of the key's words.
  template <class... Tags>
  bool Read(std::variant<double, Tags...>& field) const {
    const std::variant<double, Tags...> tags[] = {Tags()...};
    if (const auto choice = Choice()) field = tags[*choice];
    double* number = std::get_if<double>(&field);
    return number != nullptr ? Read(*number) : valid();
  }

  // Which of the key's words is stated. A numeric key may state a number instead.
  [[nodiscard]] std::optional<std::size_t> Choice() const;
  bool CheckRange(double number) const;
  // Reports a value that is not a table, each key that it does not take, and each that it lacks.
  void CheckKeys(const Words& required = {}) const;
  bool CheckKey(std::string_view name) const;

  // Reports an error, in words that continue the sentence that the key starts. Returns false.
  template <class... Values>
  bool Report(fmt::format_string<Values...> format, Values&&... values) const {
    const std::string predicate = fmt::format(format, std::forward<Values>(values)...);
    if (valid()) context_->diagnostics.found.push_back({path_, path_ + " " + predicate});
    Suppress();
    return false;
  }
  bool ReportMissing() const { return Report("is missing. Add {}.", key_.meaning); }
  bool ReportExpected(std::string_view expected) const;
  bool ReportConflict(std::string_view other) const {
    return Report("cannot be combined with {}.", other);
  }
  bool CheckLength(std::size_t length, std::size_t limit) const {
    return length <= limit || Report("has {} entries, but the limit is {}.", length, limit);
  }
  void CheckUnique(const std::string& name, std::set<std::string>& taken) const {
    if (!taken.insert(name).second) Report("is {} again. Each name must differ.", Quoted(name));
  }
  void Suppress() const { context_->diagnostics.Suppress(path_); }

 private:
  // Those of its table, and those that its kind shares and owns.
  [[nodiscard]] std::array<std::span<const Key>, 3> Keys() const;
  [[nodiscard]] Words KnownKeys() const;
  void RecordPosition(toml::source_position at) const {
    context_->source.positions[path_] = {at.line, at.column};
  }

  const toml::node* node_;
  Context* context_;
  std::string path_;   // "policy[1].warmup"
  std::string table_;  // "policy.warmup"
  Key key_;
  const Kind* kind_ = nullptr;
};

}  // namespace regretta::study
