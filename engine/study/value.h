#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/study/document.h"
#include "engine/study/mistakes.h"
#include "engine/study/source.h"
#include "engine/study/wording.h"

namespace regretta::study {

// A place in the document, which the file may have left out. Asking for a type gives nothing if it
// did. It also gives nothing, and records the mistake, if the value is of another type.
class Value {
 public:
  // The top of the document. Every place reached from it records its position in `source`.
  Value(const toml::table& document, Source& source, Mistakes& mistakes)
      : node_(&document), source_(&source), mistakes_(&mistakes) {}

  [[nodiscard]] bool stated() const { return node_ != nullptr; }
  [[nodiscard]] bool is_number() const { return stated() && node_->is_number(); }
  [[nodiscard]] bool is_text() const { return stated() && node_->is_string(); }
  [[nodiscard]] bool is_table() const { return stated() && node_->is_table(); }
  [[nodiscard]] const toml::array* list() const { return stated() ? node_->as_array() : nullptr; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Mistakes& mistakes() const { return *mistakes_; }

  Value operator[](std::string_view key) const;
  [[nodiscard]] Value Element(std::size_t index) const;

  [[nodiscard]] std::optional<double> Number() const;
  // An integer, which may be written as 1e6.
  [[nodiscard]] std::optional<std::int64_t> Count() const;
  [[nodiscard]] std::optional<bool> Flag() const;
  [[nodiscard]] std::optional<std::string> Text() const;
  // The index of the word that the text spells.
  [[nodiscard]] std::optional<std::size_t> Choice(const Words& words) const;

  // Whether this is a table. Any key that keys.h does not list under `table` is a mistake.
  [[nodiscard]] bool IsTableOf(std::string_view table) const;
  // The elements of a list of at most `limit`. Any other value stands for a list of one.
  [[nodiscard]] std::vector<Value> Elements(int limit) const;

  void Complain(std::string_view complaint) const { mistakes_->Add(path_, complaint); }
  // "is true, but must be `expected`."
  void Expected(std::string_view expected) const;

 private:
  [[nodiscard]] Value At(const toml::node* node, std::string path,
                         const toml::source_region* region) const;
  void ComplainOfKey(std::string_view key, std::string_view table) const;

  const toml::node* node_;
  std::string path_;
  Source* source_;
  Mistakes* mistakes_;
};

// The value of an integer or a float. Unlike toml++'s own conversion, it takes no boolean.
std::optional<double> NumberIn(const toml::node& node);

}  // namespace regretta::study
