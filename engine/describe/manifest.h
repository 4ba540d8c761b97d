// What Regretta wrote into a results file: every name, and a copy of all text.
//
// The names tell its own arrays from those that a user adds. The copy is there because HDF5 keeps
// no checksum of text, and damaged text can even make it hang. The manifest is an array of bytes,
// which has a checksum, and Regretta reads its text from there.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace regretta {

struct Manifest {
  // For each name, its texts. There are none if it holds numbers.
  using Texts = std::map<std::string, std::vector<std::string>, std::less<>>;

  Texts attributes;
  Texts variables;
  std::vector<std::string> tallies;  // the arrays of that group
};

// As JSON, and back. The second throws an std::exception for any other text.
[[nodiscard]] std::string ManifestJson(const Manifest& manifest);
[[nodiscard]] Manifest ParseManifest(const std::string& text);

}  // namespace regretta
