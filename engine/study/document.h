#pragma once

// As a header-only library in a debug build, toml++ asserts on text such as "[=", which it would
// otherwise go on to refuse.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include "engine/study/source.h"

namespace regretta::study {

// The source's text as TOML. The minus signs and spaces of typeset text count as plain ones.
// Throws InputError at the first error of syntax, as nothing after it can be trusted.
toml::table ParseDocument(const Source& source);

}  // namespace regretta::study
