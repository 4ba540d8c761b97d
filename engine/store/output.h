#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "engine/store/results_file.h"

namespace regretta {

// An open POSIX file descriptor, or −1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

// The right to write a results file. One process holds it at a time.
class Output {
 public:
  // Throws InputError if the path cannot be written, or if another run is writing it.
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Whether a file is there that Save would replace.
  [[nodiscard]] bool occupied() const { return occupied_; }

  // Replaces the file in one step: whatever happens, the path holds the old file or the new one,
  // and whoever has the old one open keeps it. Throws std::runtime_error.
  void Save(const ResultsFile& file);

 private:
  [[nodiscard]] std::filesystem::path Beside(std::string_view suffix) const;
  void Lock();

  std::string name_;  // as the user gave it
  std::filesystem::path path_;
  Descriptor lock_;
  bool occupied_ = false;
};

}  // namespace regretta
