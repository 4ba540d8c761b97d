#include "engine/study/read.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "engine/study/tables.h"

namespace regretta {
namespace {

// Stops just past the limit, as a pipe has no size to ask for.
std::string ReadBoundedText(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char c = 0; std::ssize(text) <= kMaxFileBytes && file.get(c);) text += c;
  if (file.fail() && !file.eof()) {
    throw InputError(fmt::format("{}: The study file cannot be read: {}.", path.string(),
                                 std::generic_category().message(errno)));
  }
  return text;
}

// Reads the source, if there is one, on top of the given study.
CheckedStudy ReadAndCheck(std::optional<Source> source, Study given, Needs needs, bool needs_code) {
  CheckedStudy checked{std::move(given)};
  Study& study = checked.study;
  const toml::table document = source ? study::ParseDocument(*source) : toml::table();
  if (source) study.source = *source;
  study::Context context{study.source};
  const study::Entry top(source ? &document : nullptr, context);
  top.CheckKeys(study::Split(needs == Needs::kSystem ? "system" : "system truth study"));
  for (const char* table : {"system", "noise", "truth", "study"}) top[table].CheckKeys();
  top["title"].Read(study.title);
  ReadStacks(top["truth"], study.truth);
  const study::Sizes sizes = ReadSystem(top, checked, needs);
  ReadExperiment(top, study, sizes, needs);
  ReadPolicies(top["policy"], study, sizes, needs == Needs::kEverything && needs_code);
  if (context.diagnostics.found.empty()) return checked;
  throw StudyError(study.source, context.diagnostics.found);
}

}  // namespace

CheckedStudy Check(Study study, Needs needs) {
  return ReadAndCheck(std::nullopt, std::move(study), needs, /*needs_code=*/true);
}

Study ReadStudy(const std::filesystem::path& path, Needs needs) {
  return ParseStudy(ReadBoundedText(path), path.string(), needs);
}

Study ParseStudy(std::string text, std::string name, Needs needs) {
  return ReadAndCheck(Source{std::move(name), std::move(text)}, {}, needs, false).study;
}

CheckedStudy ReadCheckedStudy(const std::filesystem::path& path, Needs needs) {
  return ParseCheckedStudy(ReadBoundedText(path), path.string(), needs);
}

CheckedStudy ParseCheckedStudy(std::string text, std::string name, Needs needs, Study supplied) {
  return ReadAndCheck(Source{std::move(name), std::move(text)}, std::move(supplied), needs, true);
}

std::string ReadPlainToml(const std::filesystem::path& path) {
  const Source source{path.string(), ReadBoundedText(path)};
  study::ParseDocument(source);
  return study::PlainText(source);
}

}  // namespace regretta
