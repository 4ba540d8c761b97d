#include "engine/store/references.h"

#include <cstddef>
#include <cstring>
#include <functional>

#include "engine/store/scales.h"

namespace regretta::hdf5 {
namespace {

// Gets one reference and its type, and returns whether it has changed it.
using Edit = std::function<bool(hid_t type, std::byte* reference)>;

bool HoldsReferences(hid_t type) { return Check(H5Tdetect_class(type, H5T_REFERENCE)) > 0; }

bool EditValues(hid_t type, std::byte* values, std::size_t count, const Edit& edit) {
  if (!HoldsReferences(type)) return false;
  const std::size_t size = H5Tget_size(type);
  const H5T_class_t kind = H5Tget_class(type);
  bool changed = false;
  for (std::byte* value = values; value < values + count * size; value += size) {
    if (kind == H5T_COMPOUND) {
      for (int m = 0; m < H5Tget_nmembers(type); ++m) {
        const Handle member(H5Tget_member_type(type, m));
        changed |= EditValues(member, value + H5Tget_member_offset(type, m), 1, edit);
      }
    } else if (kind == H5T_ARRAY) {
      const Handle item(H5Tget_super(type));
      changed |= EditValues(item, value, size / H5Tget_size(item), edit);
    } else if (kind == H5T_VLEN) {
      hvl_t list;
      std::memcpy(&list, value, sizeof list);
      const Handle item(H5Tget_super(type));
      changed |= EditValues(item, static_cast<std::byte*>(list.p), list.len, edit);
    } else {
      changed |= edit(type, value);
    }
  }
  return changed;
}

void EditStored(hid_t type, hid_t space, auto read, auto write, const Edit& edit) {
  const std::size_t count = Check(H5Sget_simple_extent_npoints(space));
  if (count == 0) return;
  std::vector<std::byte> values(count * H5Tget_size(type));
  Check(read(values.data()));
  if (EditValues(type, values.data(), count, edit)) Check(write(values.data()));
  Check(H5Dvlen_reclaim(type, space, H5P_DEFAULT, values.data()));
}

void EditObject(hid_t object, const Edit& edit) {
  for (const auto& [name, first] : AttributesOf(object)) {
    if (DescribesAxes(name)) continue;
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    if (!HoldsReferences(type)) continue;
    EditStored(
        type, Handle(H5Aget_space(attribute)),
        [&](void* values) { return H5Aread(attribute, type, values); },
        [&](void* values) { return H5Awrite(attribute, type, values); }, edit);
  }
  if (H5Iget_type(object) != H5I_DATASET) return;
  const Handle type(H5Dget_type(object));
  if (!HoldsReferences(type)) return;
  EditStored(
      type, Handle(H5Dget_space(object)),
      [&](void* values) { return H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); },
      [&](void* values) { return H5Dwrite(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values); },
      edit);
}

void EditReferences(hid_t file, const Edit& edit) {
  std::set<hobj_ref_t> seen{AddressOf(file, "/")};
  EditObject(file, edit);
  for (const auto& [path, hard] : AllLinks(file)) {
    if (hard && seen.insert(AddressOf(file, path)).second) EditObject(OpenObject(file, path), edit);
  }
}

}  // namespace

void ClearRegionsOf(hid_t file, const std::set<hobj_ref_t>& addresses) {
  EditReferences(file, [&](hid_t type, std::byte* reference) {
    if (H5Tequal(type, H5T_STD_REF_DSETREG) <= 0) return false;
    const hid_t array = H5Rdereference2(file, H5P_DEFAULT, H5R_DATASET_REGION, reference);
    if (array < 0 || !addresses.contains(AddressOf(Handle(array), "."))) return false;
    std::memset(reference, 0, sizeof(hdset_reg_ref_t));
    return true;
  });
}

void RedirectReferences(hid_t file, const std::map<hobj_ref_t, hobj_ref_t>& moves) {
  EditReferences(file, [&](hid_t type, std::byte* reference) {
    if (H5Tequal(type, H5T_STD_REF_OBJ) <= 0) return false;
    hobj_ref_t address = 0;
    std::memcpy(&address, reference, sizeof address);
    const auto move = moves.find(address);
    if (move == moves.end()) return false;
    std::memcpy(reference, &move->second, sizeof address);
    return true;
  });
}

}  // namespace regretta::hdf5
