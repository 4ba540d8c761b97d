#pragma once

#include <filesystem>
#include <string>
#include <string_view>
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

// The right to write a file. Where the file system has locks, one process holds it at a time.
class Output {
 public:
  // Throws InputError if the path cannot be written, or if another run is writing it.
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Whether a file is there that a save would replace.
  [[nodiscard]] bool occupied() const { return occupied_; }
  // Throws InputError if one is, with the advice to use --force.
  void RequireVacant() const;
  // As ReadResultsFile.
  [[nodiscard]] ResultsFile Read();
  // Declares that the file holds the results that are being extended, so that Save keeps what a
  // user has added to it. Throws InputError if an editor has it open, as its changes would be lost.
  void Extend();

  // These replace the file in one step: whatever happens, the path holds the old file or the new
  // one, and whoever reads the old one keeps it. They throw std::runtime_error.
  //
  // A file that an editor has open is not replaced, as the edits would be lost. The results then go
  // to a spare file beside it, and TrySave returns false. Save waits a little, and then throws.
  bool TrySave(const ResultsFile& file);
  void Save(const ResultsFile& file);
  void SaveTrace(const Dataset& trace);

 private:
  [[nodiscard]] std::filesystem::path Hidden(std::string_view suffix) const;
  void Lock();
  void RemoveStaleDrafts() const;
  void NoteEdits();
  void Write(std::string_view bytes, const std::filesystem::path& path) const;
  [[nodiscard]] std::runtime_error LeftAsItIs(std::string_view cause) const;
  void Publish(std::string_view bytes);

  std::string name_;  // as the user gave it
  std::filesystem::path path_;
  std::filesystem::path spare_;  // takes the results if the file cannot be replaced
  Descriptor lock_;
  bool locked_ = false;  // false on a file system without locks
  bool occupied_ = false;
  bool extending_ = false;
  bool spare_written_ = false;
  // The file as a user last left it, if it has additions. Every save starts from this and not from
  // the save before, since HDF5 forgets its free space and the file would grow each time.
  std::string edited_;
  std::size_t known_hash_ = 0;  // of a file that has no additions beyond those
  // Stays locked, to turn away an editor that had opened it and not yet locked it.
  Descriptor replaced_;
};

}  // namespace regretta
