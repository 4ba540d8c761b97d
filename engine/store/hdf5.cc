#include "engine/store/hdf5.h"

#include <new>
#include <string>

namespace regretta::hdf5 {
namespace {

std::recursive_mutex library_mutex;

constexpr std::size_t kMemoryIncrement = 1 << 16;
// HDF5 looks for a file's name on the disk even if it is in memory, and this one cannot be there.
constexpr const char* kNameInMemory = "/dev/null/results";

// Has HDF5 use the string itself wherever it would allocate or copy a file's bytes.
Handle AccessTo(std::string& bytes) {
  using Operation = H5FD_file_image_op_t;
  H5FD_file_image_callbacks_t callbacks{
      .image_malloc = [](std::size_t, Operation, void* text) -> void* {
        return static_cast<std::string*>(text)->data();
      },
      .image_memcpy = [](void* to, const void*, std::size_t, Operation, void*) { return to; },
      .image_realloc = [](void*, std::size_t size, Operation, void* text) -> void* {
        try {
          static_cast<std::string*>(text)->resize(size);
          return static_cast<std::string*>(text)->data();
        } catch (const std::bad_alloc&) {
          return nullptr;
        }
      },
      .image_free = [](void*, Operation, void*) { return 0; },
      .udata_copy = [](void* text) { return text; },
      .udata_free = [](void*) { return 0; },
      .udata = &bytes};
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  Check(H5Pset_fapl_core(access, kMemoryIncrement, false));
  Check(H5Pset_file_image_callbacks(access, &callbacks));
  if (bytes.empty()) return access;
  Check(H5Pset_file_image(access, bytes.data(), bytes.size()));
  // HDF5 would set aside blocks for small things, and lose what is left of them when it closes.
  Check(H5Pset_meta_block_size(access, 0));
  Check(H5Pset_small_data_block_size(access, 0));
  return access;
}

// The superblock is HDF5 1.8's, since a later one stays marked as in use when an editor dies.
Handle CreateFile(hid_t access) {
  Check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  return Handle(
      H5Fcreate(kNameInMemory, H5F_ACC_EXCL, CreationProperties(H5P_FILE_CREATE), access));
}

}  // namespace

void ThrowLastError() {
  std::string message = "unknown error";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &message);
  throw std::runtime_error(message);
}

LibraryLock::LibraryLock() : lock_(library_mutex) {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Handle OpenFile(const std::filesystem::path& path) {
  // With the default driver, HDF5 would share the file with an h5py in this process that has it
  // open, and refuse because their settings differ.
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  Check(H5Pset_fapl_stdio(access));
  Check(H5Pset_file_locking(access, false, true));  // Output does the locking
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

void EditInMemory(std::string& bytes, const std::function<void(hid_t file)>& edit) {
  const Handle access = AccessTo(bytes);
  Handle file =
      bytes.empty() ? CreateFile(access) : Handle(H5Fopen(kNameInMemory, H5F_ACC_RDWR, access));
  // The arrays are HDF5 1.10's, since only there does the index of chunks have a checksum.
  Check(H5Fset_libver_bounds(file, H5F_LIBVER_V110, H5F_LIBVER_V110));
  edit(file);
  Check(H5Fflush(file, H5F_SCOPE_LOCAL));
  const std::size_t size = Check(H5Fget_file_image(file, nullptr, 0));
  file.Close();
  bytes.resize(size);
}

Handle CreationProperties(hid_t property_class) {
  constexpr unsigned kOrdered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
  Handle properties(H5Pcreate(property_class));
  Check(H5Pset_obj_track_times(properties, false));
  Check(H5Pset_attr_creation_order(properties, kOrdered));
  if (property_class != H5P_DATASET_CREATE) Check(H5Pset_link_creation_order(properties, kOrdered));
  return properties;
}

std::size_t LinkCount(hid_t group) {
  H5G_info_t info;
  Check(H5Gget_info(group, &info));
  return info.nlinks;
}

bool HasLink(hid_t group, const std::string& name) {
  return Check(H5Lexists(group, name.c_str(), H5P_DEFAULT)) > 0;
}

bool HasAttribute(hid_t owner, const std::string& name) {
  return Check(H5Aexists(owner, name.c_str())) > 0;
}

void RemoveAttribute(hid_t owner, const std::string& name) {
  if (HasAttribute(owner, name)) Check(H5Adelete(owner, name.c_str()));
}

Handle OpenObject(hid_t group, const std::string& path) {
  return Handle(H5Oopen(group, path.c_str(), H5P_DEFAULT));
}

hobj_ref_t AddressOf(hid_t group, const std::string& path) {
  hobj_ref_t address{};
  Check(H5Rcreate(&address, group, path.c_str(), H5R_OBJECT, -1));
  return address;
}

std::vector<Link> AllLinks(hid_t file) {
  std::vector<Link> links;
  const auto note = [](hid_t /*group*/, const char* path, const H5L_info_t* info, void* list) {
    static_cast<std::vector<Link>*>(list)->push_back({path, info->type == H5L_TYPE_HARD});
    return 0;
  };
  Check(H5Lvisit(file, H5_INDEX_CRT_ORDER, H5_ITER_INC, note, &links));
  return links;
}

std::vector<AttributeName> AttributesOf(hid_t object) {
  std::vector<AttributeName> names;
  const auto note = [](hid_t /*object*/, const char* name, const H5A_info_t* info, void* list) {
    static_cast<std::vector<AttributeName>*>(list)->push_back({name, info->corder == 0});
    return 0;
  };
  Check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names));
  return names;
}

}  // namespace regretta::hdf5
