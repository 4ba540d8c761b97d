#include "engine/study/read.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "engine/study/document.h"
#include "engine/study/keys.h"
#include "engine/study/limits.h"
#include "engine/study/read_tables.h"

namespace regretta {
namespace {

// Stops just past the limit, as a pipe has no size to ask for.
std::string ReadBoundedText(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 14> buffer{};
  while (file && std::ssize(text) <= kMaxFileBytes) {
    file.read(buffer.data(), buffer.size());
    text.append(buffer.data(), file.gcount());
  }
  if (file.fail() && !file.eof()) {
    throw InputError(fmt::format("{}: The study file cannot be read: {}.", path.string(),
                                 std::generic_category().message(errno)));
  }
  return text;
}

void RequireTable(const study::Value& table) {
  if (!table.stated()) table.Complain(study::Missing(table.path()));
}

void ReadTables(const study::Value& top, Needs needs, Study& result) {
  if (!top.IsTableOf("")) return;
  RequireTable(top["system"]);
  if (needs == Needs::kEverything) {
    RequireTable(top["truth"]);
    RequireTable(top["study"]);
  }
  result.title = top["title"].Text().value_or("");
  result.system = study::ReadSystem(top["system"], needs);
  const study::Sizes sizes = study::SizesOf(result.system.family, top.mistakes());
  result.noise = study::ReadNoise(top["noise"], sizes);
  result.truth = study::ReadTruth(top["truth"], sizes);
  result.sampling = study::ReadSampling(top["study"]);
  result.policies = study::ReadPolicies(top["policy"], sizes);
}

}  // namespace

Study ReadStudy(const std::filesystem::path& path, Needs needs) {
  return ParseStudy(ReadBoundedText(path), path.string(), needs);
}

Study ParseStudy(std::string text, std::string name, Needs needs) {
  if (std::ssize(text) > kMaxFileBytes) {
    throw InputError(fmt::format("{}: The file is larger than {} MiB, the limit for a study.", name,
                                 kMaxFileBytes >> 20));
  }
  Study result;
  result.source.name = std::move(name);
  result.source.text = std::move(text);
  const toml::table document = study::ParseDocument(result.source);
  study::Mistakes mistakes;
  ReadTables(study::Value(document, result.source, mistakes), needs, result);
  study::CheckExperiment(result, needs, mistakes);
  mistakes.ThrowIfAny(result.source);
  return result;
}

}  // namespace regretta
