// From the text of a study file to a checked Study. docs/study-file.md describes the format.
#pragma once

#include <filesystem>
#include <string>

#include "engine/study/study.h"
#include "engine/study/validate.h"

namespace regretta {

// Both return a study that `Checked` would leave as it is, or throw InputError with every mistake
// of the file. `name` stands for the file in the messages.
Study ReadStudy(const std::filesystem::path& path, Needs needs = Needs::kEverything);
Study ParseStudy(std::string text, std::string name, Needs needs = Needs::kEverything);

}  // namespace regretta
