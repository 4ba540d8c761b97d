#pragma once

#include <string>

namespace regretta {

// A plain-text reference of the study file's tables, keys, noise laws and kinds of policy.
std::string StudyFileHelp();

}  // namespace regretta
