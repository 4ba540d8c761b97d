#pragma once

#include <string>
#include <string_view>

namespace regretta::study {

// toml++'s description of an error on `line`, as sentences. Where the line shows a habit from
// MATLAB, Python or a word processor, they go on to say how TOML writes the same thing.
std::string ExplainSyntax(std::string_view description, std::string_view line);

}  // namespace regretta::study
