#pragma once

#include "engine/describe/manifest.h"
#include "engine/stats/dataset.h"
#include "engine/store/hdf5.h"

namespace regretta {

inline constexpr const char* kTallyGroup = "tallies";
// The two arrays of that group. Formats 1 and 2 have an array for each list instead.
inline constexpr const char* kManifestName = "manifest";
inline constexpr const char* kListsName = "lists";

inline std::string TallyPath(const std::string& name) { return kTallyGroup + ("/" + name); }

[[nodiscard]] Manifest ManifestOf(const Dataset& results);

// A file of format 1 has no manifest, so it gets one that describes it. Throws an std::exception
// if the file is damaged.
[[nodiscard]] Manifest ReadManifest(hid_t file);

}  // namespace regretta
