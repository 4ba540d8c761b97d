#include "engine/store/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <random>
#include <system_error>
#include <thread>

#include "engine/input_error.h"

namespace regretta {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftEnding = ".part";
constexpr std::size_t kTagLength = 8;
constexpr std::chrono::seconds kPatienceWithEditors(10);

std::string LastError() { return std::generic_category().message(errno); }

InputError Unwritable(const std::string& name, std::string_view cause) {
  return InputError(fmt::format("{}: cannot be written: {}.", name, cause));
}

// Waits until the bytes are on the disk. If it fails, errno says why.
bool WriteNewFile(const fs::path& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.number() < 0) return false;
  while (!bytes.empty()) {
    const ssize_t count = write(file.number(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return fsync(file.number()) == 0;
}

std::string ContentsOf(const fs::path& path) {
  std::string bytes(fs::file_size(path), '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), std::ssize(bytes))) throw std::runtime_error(LastError());
  return bytes;
}

Descriptor OpenToRead(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

// HDF5 holds an exclusive lock on a file that it has open for writing. Returns false if an editor
// has it, and otherwise keeps editors out until the descriptor is closed.
bool LockOutEditors(const Descriptor& file) {
  return flock(file.number(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

std::size_t HashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

// Links are followed and not replaced, even if the last one's target is yet to be written.
fs::path Resolved(fs::path path, std::error_code& error) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == kMaxLinks) {
      error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
      return {};
    }
    path = path.parent_path() / fs::read_symlink(path);
  }
  return fs::weakly_canonical(fs::absolute(path), error);
}

std::string Tag(std::size_t number) {
  return fmt::format("{:0{}x}", static_cast<std::uint32_t>(number), kTagLength);
}

std::string RandomTag() { return Tag(std::random_device()()); }

std::string HostTag() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return Tag(HashOf(name.data()));
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Output::Output(const fs::path& path) : name_(path.string()) {
  std::error_code error;
  path_ = Resolved(path, error);
  if (error) throw Unwritable(name_, error.message());
  if (!path_.has_filename() || (fs::exists(path_) && !fs::is_regular_file(path_))) {
    throw Unwritable(name_, "the output must be an ordinary file");
  }
  if (fs::exists(path_) && access(path_.c_str(), W_OK) != 0) throw Unwritable(name_, LastError());
  // A draft has the longest of the names, and a run must not find that out at its first save.
  std::ignore = fs::exists(Hidden(Tag(0) + Tag(0) + std::string(kDraftEnding)), error);
  if (error) throw Unwritable(name_, error.message());
  spare_ = fs::path(path_).replace_extension(RandomTag() + ".h5");
  Lock();
  occupied_ = fs::exists(path_);
}

Output::~Output() { unlink(Hidden("lock").c_str()); }

fs::path Output::Hidden(std::string_view suffix) const {
  return path_.parent_path() / fmt::format(".{}.{}", path_.filename().string(), suffix);
}

// The kernel drops the lock of a process that dies, so a lock file that is left behind blocks
// nobody.
void Output::Lock() {
  const fs::path lock = Hidden("lock");
  // The last holder may have removed the file between its opening and its locking here.
  for (struct stat status{}; status.st_nlink == 0; fstat(lock_.number(), &status)) {
    lock_ = Descriptor(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock_.number() < 0) throw Unwritable(name_, LastError());
    // Any other failure means a file system without locks, where a save is still atomic.
    locked_ = flock(lock_.number(), LOCK_EX | LOCK_NB) == 0;
    if (!locked_ && errno == EWOULDBLOCK) {
      throw InputError(fmt::format(
          "{}: another run is writing this file. Wait for it, or choose another output.", name_));
    }
  }
}

void Output::RequireVacant() const {
  if (!occupied_) return;
  throw InputError(
      fmt::format("{}: the file exists, and is left as it is: choose another output, or replace it "
                  "with --force.",
                  name_));
}

// Opening its arrays is most of the time that a small file takes, so they are searched for
// additions while they are open. The hash is taken first, so that any edit after it shows as a
// change.
ResultsFile Output::Read() {
  constexpr std::uintmax_t kSmall = 1 << 21;
  if (access(path_.c_str(), R_OK) != 0 || fs::file_size(path_) > kSmall)
    return ReadResultsFile(name_);
  const std::size_t hash = HashOf(ContentsOf(path_));
  bool holds_additions = false;
  ResultsFile file = ReadResultsFile(name_, &holds_additions);
  if (!holds_additions) known_hash_ = hash;
  return file;
}

void Output::Extend() {
  if (!LockOutEditors(OpenToRead(path_))) {
    throw InputError(fmt::format(
        "{}: another program has this file open for writing. Close it there, and run again.",
        name_));
  }
  extending_ = true;
}

// A writer that is killed leaves its draft behind. The lock proves that a draft is abandoned only
// if it came from this machine, as some file systems do not share locks between machines.
void Output::RemoveStaleDrafts() const {
  const std::string start = Hidden("").filename().string();
  const std::string from_here = start + HostTag();
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code error;
  for (fs::directory_iterator entry(path_.parent_path(), error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    const bool is_draft = name.starts_with(start) && name.ends_with(kDraftEnding) &&
                          name.size() == start.size() + 2 * kTagLength + kDraftEnding.size();
    if (is_draft &&
        ((locked_ && name.starts_with(from_here)) || entry->last_write_time(error) < yesterday)) {
      fs::remove(entry->path(), error);
    }
  }
}

void Output::Write(std::string_view bytes, const fs::path& path) const {
  RemoveStaleDrafts();
  const fs::path draft = Hidden(HostTag() + RandomTag() + std::string(kDraftEnding));
  try {
    if (!WriteNewFile(draft, bytes)) throw std::runtime_error(LastError());
    std::error_code unsupported;
    if (fs::exists(path_)) fs::permissions(draft, fs::status(path_).permissions(), unsupported);
    fs::rename(draft, path);
  } catch (const std::exception& error) {
    unlink(draft.c_str());
    throw std::runtime_error(fmt::format("{}: cannot be saved: {}.{}", name_, error.what(),
                                         occupied_ ? " What was saved before is intact." : ""));
  }
  fsync(OpenToRead(path.parent_path()).number());  // some file systems cannot sync a folder
}

std::runtime_error Output::LeftAsItIs(std::string_view cause) const {
  return std::runtime_error(fmt::format("{}: {}, and is left as it is. The results are in {}.",
                                        name_, cause, spare_.string()));
}

void Output::Publish(std::string_view bytes) {
  if (!occupied_ && fs::exists(path_)) {
    Write(bytes, spare_);
    throw LeftAsItIs("another file has appeared here");
  }
  Write(bytes, path_);
  occupied_ = true;
}

void Output::NoteEdits() {
  std::string bytes = ContentsOf(path_);
  if (HashOf(bytes) == known_hash_) return;
  edited_ = HoldsAdditions(path_) ? std::move(bytes) : std::string();
}

bool Output::TrySave(const ResultsFile& file) {
  Descriptor current = extending_ ? OpenToRead(path_) : Descriptor();
  if (!LockOutEditors(current)) {
    Write(ResultsBytes(file), spare_);
    spare_written_ = true;
    return false;
  }
  std::string bytes;
  try {
    if (current.number() >= 0) NoteEdits();
    if (!edited_.empty()) bytes = ResultsBytes(file, edited_);
  } catch (const std::exception& error) {
    Write(ResultsBytes(file), spare_);
    throw LeftAsItIs(
        fmt::format("the file holds something that cannot be kept ({})", error.what()));
  }
  if (edited_.empty()) bytes = ResultsBytes(file);
  Publish(bytes);
  if (std::exchange(spare_written_, false)) unlink(spare_.c_str());
  known_hash_ = HashOf(bytes);
  replaced_ = std::move(current);
  extending_ = true;
  return true;
}

void Output::Save(const ResultsFile& file) {
  if (TrySave(file)) return;
  const auto deadline = std::chrono::steady_clock::now() + kPatienceWithEditors;
  while (std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (LockOutEditors(OpenToRead(path_)) && TrySave(file)) return;
  }
  throw LeftAsItIs("the file is open for writing in another program");
}

void Output::SaveTrace(const Dataset& trace) { Publish(TraceBytes(trace)); }

}  // namespace regretta
