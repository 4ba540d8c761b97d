#include "engine/store/scales.h"

#include <hdf5_hl.h>

#include <cstddef>

namespace regretta::hdf5 {
namespace {

template <class T>
void WriteList(hid_t owner, const char* name, hid_t type, const std::vector<T>& list) {
  const hsize_t size = list.size();
  const Handle space(H5Screate_simple(1, &size, nullptr));
  Check(H5Awrite(Handle(H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
                 list.data()));
}

}  // namespace

hobj_ref_t Scales::ReferenceTo(const std::string& name) const {
  hobj_ref_t reference{};
  Check(H5Rcreate(&reference, group_, name.c_str(), H5R_OBJECT, -1));
  return reference;
}

void Scales::Define(const std::string& name, Handle array) {
  Check(H5DSset_scale(array, name.c_str()));
  scales_.emplace(name, Scale{std::move(array), ReferenceTo(name), {}});
}

void Scales::Attach(const std::string& name, hid_t array,
                    const std::vector<std::string_view>& axes) {
  const hobj_ref_t reference = ReferenceTo(name);
  std::vector<hvl_t> lists;
  for (const std::string_view axis : axes) {
    Scale& scale = scales_.at(std::string(axis));
    scale.uses.push_back({reference, static_cast<int>(lists.size())});
    lists.push_back({1, &scale.reference});
  }
  WriteList(array, "DIMENSION_LIST", Handle(H5Tvlen_create(H5T_STD_REF_OBJ)), lists);
}

void Scales::Close() {
  const Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Use)));
  Check(H5Tinsert(type, "dataset", offsetof(Use, array), H5T_STD_REF_OBJ));
  Check(H5Tinsert(type, "dimension", offsetof(Use, axis), H5T_NATIVE_INT));
  for (auto& [name, scale] : scales_) {
    if (!scale.uses.empty()) WriteList(scale.array, "REFERENCE_LIST", type, scale.uses);
    scale.array.Close();
  }
}

}  // namespace regretta::hdf5
