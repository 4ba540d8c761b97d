// A checksum of a whole file, in 16 bytes after its end.
//
// HDF5 has no checksum for text or for its index of chunks, and damage there can give a wrong value
// or hang the library. The seal is tested before HDF5 sees the file. Other readers ignore it, and
// one that edits the file cuts it off.
#pragma once

#include <filesystem>

namespace regretta {

// Throws std::runtime_error if the seal cannot be written.
void Seal(const std::filesystem::path& path);

// Whether the file has a seal that does not match it.
[[nodiscard]] bool SealIsBroken(const std::filesystem::path& path);

}  // namespace regretta
