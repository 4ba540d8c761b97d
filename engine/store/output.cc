#include "engine/store/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "engine/input_error.h"

namespace regretta {
namespace {

namespace fs = std::filesystem;

std::string LastError() { return std::generic_category().message(errno); }

// Waits until a file, or a folder's list of names, is on the disk.
bool Synced(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file.number() >= 0 && fsync(file.number()) == 0;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Output::Output(const fs::path& path) : name_(path.string()) {
  std::error_code error;
  // A link is followed and not replaced, even if its target is yet to be written.
  const fs::path target =
      fs::is_symlink(path, error) ? path.parent_path() / fs::read_symlink(path) : path;
  path_ = fs::weakly_canonical(fs::absolute(target), error);
  if (error) throw InputError(fmt::format("{}: cannot be written: {}.", name_, error.message()));
  if (!path_.has_filename() || (fs::exists(path_) && !fs::is_regular_file(path_))) {
    throw InputError(
        fmt::format("{}: cannot be written: the output must be an ordinary file.", name_));
  }
  if (fs::exists(path_) && access(path_.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: cannot be written: {}.", name_, LastError()));
  }
  Lock();
  occupied_ = fs::exists(path_);
}

Output::~Output() { unlink(Beside("lock").c_str()); }

fs::path Output::Beside(std::string_view suffix) const {
  return path_.parent_path() / fmt::format(".{}.{}", path_.filename().string(), suffix);
}

// The kernel drops the lock of a process that dies, so a lock file that is left behind blocks
// nobody.
void Output::Lock() {
  const fs::path lock = Beside("lock");
  // The last holder may have removed the file between its opening and its locking here.
  for (struct stat status{}; status.st_nlink == 0; fstat(lock_.number(), &status)) {
    lock_ = Descriptor(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock_.number() < 0)
      throw InputError(fmt::format("{}: cannot be written: {}.", name_, LastError()));
    // Any other failure means a file system without locks, where a save is still atomic.
    if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw InputError(fmt::format(
          "{}: another run is writing this file. Wait for it, or choose another output.", name_));
    }
  }
}

void Output::Save(const ResultsFile& file) {
  const fs::path draft = Beside("part");
  try {
    fs::remove(draft);
    WriteResultsFile(draft, file);
    if (!Synced(draft)) throw std::runtime_error(LastError());
  } catch (const std::runtime_error& error) {
    unlink(draft.c_str());
    throw std::runtime_error(fmt::format("{}: cannot be saved: {}.{}", name_, error.what(),
                                         occupied_ ? " What was saved before is intact." : ""));
  }
  if (fs::exists(path_)) {
    if (!occupied_) {
      throw std::runtime_error(fmt::format(
          "{}: another file has appeared here, and is left as it is. The results are in {}.", name_,
          draft.string()));
    }
    std::error_code unsupported;
    fs::permissions(draft, fs::status(path_).permissions(), unsupported);
  }
  fs::rename(draft, path_);
  occupied_ = true;
  Synced(path_.parent_path());  // not every file system can
}

}  // namespace regretta
