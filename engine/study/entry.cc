#include "engine/study/entry.h"

namespace regretta::study {
namespace {

constexpr kernels::Range kAnyNumber{-1e150, 1e150, false, true, "a number"};

// The names of keys that other tools take and Regretta does not, and how to do without them.
constexpr std::pair<std::string_view, std::string_view> kForeignKeys[] = {
    {"Ts dt timestep time_step sample_time sampling_time sampling_period",
     "Regretta takes discrete-time plants, and needs no sample time. Discretize a continuous one "
     "first, with c2d in MATLAB or scipy.signal.cont2discrete in Python."},
    {"N S M cross cross_term cross_cost cross_weight Qxu",
     "To remove a cross term 2 x'Nu from the cost, substitute u = v − R⁻¹N'x: replace A by "
     "A − B R⁻¹N' (in the parameters and the truth too) and Q by Q − N R⁻¹N'. A gain K for v is "
     "the gain K + R⁻¹N' for u."},
    {"gamma discount discount_factor",
     "Regretta takes the average cost. For the optimal gain under a discount γ, multiply A and B "
     "by √γ (in the parameters and the truth too). The regret is then that of the scaled plant."},
};

std::string PathOf(std::string_view path, std::string_view name) {
  return path.empty() ? std::string(name) : fmt::format("{}.{}", path, name);
}

std::string Shown(const toml::node& node) {
  if (const auto* text = node.as_string()) return "the text " + Quoted(text->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const std::optional<double> number = NumberIn(node)) return fmt::format("{}", *number);
  if (node.is_array()) return node.is_array_of_tables() ? "a list of tables" : "a list";
  return node.is_table() ? "a table" : "a date or a time";
}

// A computed count such as 10^(log10 64) is off by round-off. That of single precision is forgiven
// only while it is far from any fraction that someone might mean.
bool IsNearlyWhole(double number) {
  const double size = std::abs(number);
  const double round_off = std::max(1e-13 * size, std::min(0x1p-20 * size, 0.005));
  return std::isinf(number) || std::abs(number - std::round(number)) <= round_off;
}

}  // namespace

std::array<std::span<const Key>, 3> Entry::Keys() const {
  const Table* table = FindNamed(Tables(), table_);
  if (table == nullptr) return {};
  if (kind_ == nullptr) return {table->keys};
  return {table->keys, kind_->shared, kind_->own};
}

Words Entry::KnownKeys() const {
  Words names;
  for (const std::span<const Key> keys : Keys()) {
    for (const Key& key : keys) names.push_back(key.name);
  }
  return names;
}

Entry Entry::operator[](std::string_view name) const {
  // Quotes keep "a.b" from being taken for the key b of a table a.
  const std::string quoted = Quoted(name);
  const bool bare = quoted.size() > 2 && quoted.find_first_of(".[] \\") == std::string::npos;
  Entry child(nullptr, *context_);
  child.path_ = PathOf(path_, bare ? name : quoted);
  child.table_ = PathOf(table_, name);
  child.key_ = {name, "", "", kAnyNumber};
  for (const std::span<const Key> keys : Keys()) {
    if (const Key* known = FindNamed(keys, name)) child.key_ = *known;
  }
  if (is_table() && node_->as_table()->contains(name)) {
    const auto found = node_->as_table()->find(name);
    const auto swept = context_->swept.find(&found->second);
    child.node_ = swept != context_->swept.end() ? swept->second : &found->second;
    child.RecordPosition(found->first.source().begin);
  }
  return child;
}

Entry Entry::Element(std::size_t index) const {
  Entry element = *this;
  element.path_ += fmt::format("[{}]", index);
  if (is_list()) element.node_ = node_->as_array()->get(index);
  if (element.stated()) element.RecordPosition(element.node_->source().begin);
  return element;
}

Words Entry::StatedKeys() const {
  Words names;
  if (!is_table()) return names;
  for (const auto& [name, value] : *node_->as_table()) names.push_back(name.str());
  std::sort(names.begin(), names.end(), [&](std::string_view a, std::string_view b) {
    return node_->as_table()->at(a).source().begin < node_->as_table()->at(b).source().begin;
  });
  return names;
}

bool Entry::ReportExpected(std::string_view expected) const {
  const bool quoted = is_text() && !ContainsAny(expected, {"\"", "{", "table"});
  return Report("is {}, but must be {}{}.", Shown(*node_), expected,
                quoted ? ", without quotes" : "");
}

bool Entry::CheckRange(double number) const {
  const auto& [low, high, open, takes_inf, text] = key_.range;
  const bool within = open ? number > low && number < high : number >= low && number <= high;
  if (within || (takes_inf && std::isinf(number) && number > 0)) return valid();
  const bool huge = high == kernels::kMaxMagnitude && number >= high;
  return Report("is {}, but must be {}.", number, huge ? "below 1e150" : text);
}

bool Entry::Read(double& number) const {
  if (stated() && !is_number()) return ReportExpected("a number");
  if (stated()) number = this->number();
  return CheckRange(number);
}

bool Entry::Read(std::int64_t& count) const {
  if (stated()) {
    if (!IsNearlyWhole(number())) return ReportExpected("a whole number");
    if (!node_->is_integer() && std::abs(number()) >= 0x1p63)
      return Report("is too large to count.");
    count = node_->is_integer() ? node_->value_or(count) : std::llround(number());
  }
  return CheckRange(static_cast<double>(count));
}

bool Entry::Read(bool& flag) const {
  if (stated() && !node_->is_boolean()) return ReportExpected("true or false");
  if (stated()) flag = node_->as_boolean()->get();
  return valid();
}

// Names label the axes of the results and the rows of tables, so only a title may span lines.
bool Entry::Read(std::string& text) const {
  if (stated() && !is_text()) return ReportExpected("text in quotes");
  if (stated()) text = node_->as_string()->get();
  const auto refused = [&](char c) { return IsControl(c) && (c != '\n' || path_ != "title"); };
  if (std::none_of(text.begin(), text.end(), refused)) return valid();
  return Report("has a control character. To keep a backslash, put the text in single quotes.");
}

bool Entry::Read(OptionValue& option) const {
  const bool is_flag = key_.type == Key::Type::kFlag;
  const Words words = Split(key_.word);
  if (stated()) option = is_flag ? OptionValue(false) : OptionValue(0.0);
  if (const auto choice = Choice()) option = std::string(words[*choice]);
  if (auto* flag = std::get_if<bool>(&option); flag != nullptr && is_flag) return Read(*flag);
  if (auto* value = std::get_if<double>(&option); value != nullptr && !is_flag) return Read(*value);
  const auto* word = std::get_if<std::string>(&option);
  if (word != nullptr && std::count(words.begin(), words.end(), *word) > 0) return valid();
  return Report("must be {}.", is_flag ? "true or false" : Alternatives(words, key_.range.text));
}

std::optional<std::size_t> Entry::Choice() const {
  const Words words = Split(key_.word);
  const bool numeric = !key_.range.text.empty();
  if (!stated() || words.empty() || (numeric && is_number())) return std::nullopt;
  if (const std::optional<std::size_t> index = IndexOfWord(text(), words)) return index;
  const std::optional<std::string_view> nearest = Nearest(text(), words);
  Report("is {}, but must be {}.{}", Shown(*node_), Alternatives(words, numeric ? "a number" : ""),
         nearest ? fmt::format(" Did you mean \"{}\"?", *nearest) : "");
  return std::nullopt;
}

// The key that was meant is suppressed, as it would be reported missing for the same error.
bool Entry::CheckKey(std::string_view name) const {
  const Words known = KnownKeys();
  if (std::count(known.begin(), known.end(), name) > 0) return true;
  std::vector<std::string> homes;
  for (const Table& home : Tables()) {
    if (FindNamed(home.keys, name) == nullptr) continue;
    if (homes.empty()) context_->diagnostics.Suppress(fmt::format("{}.{}", home.name, name));
    homes.push_back(Heading(home.name));
  }
  for (const Kind& kind : Kinds()) {
    if (!FindNamed(kind.own, name) && !FindNamed(kind.shared, name)) continue;
    if (table_ == "policy" && kind_ == nullptr) return true;  // the error is in the kind
    homes.push_back(Quoted(kind.name));
  }
  std::string advice = "Its keys are " + Listed(known) + ".";
  if (!homes.empty()) advice = "It belongs to " + Listed({homes.begin(), homes.end()}, "or") + ".";
  if (const std::optional<std::string_view> nearest = Nearest(name, known)) {
    advice = fmt::format("{}Did you mean {}?", homes.empty() ? "" : advice + " ", *nearest);
    const Entry meant = (*this)[*nearest];
    if (!meant.stated() || meant.node_->is_array_of_tables()) meant.Suppress();
  }
  for (const auto& [names, remedy] : kForeignKeys) {
    if (IndexOfWord(name, Split(names)) && (table_ == "system" || name.size() > 1)) advice = remedy;
  }
  const std::string owner = kind_ != nullptr ? "kind " + Quoted(kind_->name) : Heading(table_);
  return (*this)[name].Report("is not a key of {}. {}", owner, advice);
}

void Entry::CheckKeys(const Words& required) const {
  if (stated() && !is_table()) ReportExpected("a table, with the keys " + Listed(KnownKeys()));
  for (const std::string_view name : StatedKeys()) CheckKey(name);
  for (const std::string_view name : required) {
    if (stated() && !(*this)[name].stated()) (*this)[name].ReportMissing();
  }
}

}  // namespace regretta::study
