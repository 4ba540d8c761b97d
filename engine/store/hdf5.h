// HDF5's C interface with every call checked and every handle closed.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace regretta::hdf5 {

// Throws a std::runtime_error with the innermost message on HDF5's error stack.
[[noreturn]] void ThrowLastError();

template <class Status>
Status Check(Status status) {
  if (status < 0) ThrowLastError();
  return status;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(Check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

  // Closing is when the last bytes are written, so a writer must know that it worked.
  void Close() { Check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

// Every use of HDF5 holds this lock, as most builds of HDF5 are not thread-safe. It must outlive
// the handles. HDF5 prints no errors meanwhile.
class LibraryLock {
 public:
  LibraryLock();
  LibraryLock(const LibraryLock&) = delete;
  LibraryLock& operator=(const LibraryLock&) = delete;
  ~LibraryLock() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

[[nodiscard]] Handle OpenFile(const std::filesystem::path& path);  // for reading

// Calls `edit` on the file that those bytes hold, or on a new one if there are none, and leaves the
// edited file in them. HDF5 never writes to a disk itself, since it cannot close a file on a full
// one, and then crashes when the program exits.
void EditInMemory(std::string& bytes, const std::function<void(hid_t file)>& edit);

// A creation property list of that class, which keeps the order of creation and no times.
[[nodiscard]] Handle CreationProperties(hid_t property_class);

[[nodiscard]] std::size_t LinkCount(hid_t group);
[[nodiscard]] bool HasLink(hid_t group, const std::string& name);
[[nodiscard]] bool HasAttribute(hid_t owner, const std::string& name);
void RemoveAttribute(hid_t owner, const std::string& name);  // if it is there

[[nodiscard]] Handle OpenObject(hid_t group, const std::string& path);
[[nodiscard]] hobj_ref_t AddressOf(hid_t group, const std::string& path);

struct Link {
  std::string path;
  bool hard = false;  // it names an object of this file, and not another path
};
// In the order of their creation, where a group records it.
[[nodiscard]] std::vector<Link> AllLinks(hid_t file);

struct AttributeName {
  std::string name;
  bool first = false;  // no other attribute of its object was made before it
};
[[nodiscard]] std::vector<AttributeName> AttributesOf(hid_t object);

}  // namespace regretta::hdf5
