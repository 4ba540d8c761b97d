#include "engine/store/seal.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <system_error>
#include <vector>

namespace regretta {
namespace {

struct Trailer {
  std::array<char, 8> mark{'R', 'E', 'G', 'R', 'E', 'T', 'T', 'A'};
  std::uint64_t checksum = 0;
};

// Each step is one-to-one, so a change within any one word always shows.
std::uint64_t Checksum(std::istream& file, std::streamoff bytes) {
  std::uint64_t sum = bytes;
  std::vector<std::uint64_t> words(8192);
  file.seekg(0);
  for (const std::streamoff piece = std::ssize(words) * 8; bytes > 0; bytes -= piece) {
    std::fill(words.begin(), words.end(), 0);
    file.read(reinterpret_cast<char*>(words.data()), std::min(bytes, piece));
    for (const std::uint64_t word : words) sum = (sum ^ (sum >> 32) ^ word) * 0x9E3779B97F4A7C15;
  }
  return sum;
}

}  // namespace

void Seal(const std::filesystem::path& path) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::ate | std::ios::binary);
  const Trailer trailer{.checksum = Checksum(file, file.tellg())};
  file.seekp(0, std::ios::end);
  file.write(reinterpret_cast<const char*>(&trailer), sizeof trailer);
  file.close();
  if (!file) throw std::runtime_error(std::generic_category().message(errno));
}

bool SealIsBroken(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  Trailer trailer;
  const std::streamoff bytes = file.seekg(-std::streamoff{sizeof trailer}, std::ios::end).tellg();
  const bool sealed = file.read(reinterpret_cast<char*>(&trailer), sizeof trailer) &&
                      trailer.mark == Trailer().mark;
  return sealed && trailer.checksum != Checksum(file, bytes);
}

}  // namespace regretta
