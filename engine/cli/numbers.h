// Numbers on the command line. Each function throws InputError, naming the option.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/model/family.h"
#include "engine/plan/blocks.h"

namespace regretta::cli {

// 1000000 or 1e6.
std::int64_t ParseCount(std::string_view option, const std::string& text, std::int64_t least,
                        std::int64_t most);
// 90s, 15m, 2h or 1d.
std::chrono::duration<double> ParseDuration(std::string_view option, const std::string& text);
// K/N.
Shard ParseShard(const std::string& text);
// Numbers separated by commas.
Vector ParseVector(std::string_view option, const std::string& text);

}  // namespace regretta::cli
