#include "engine/store/scales.h"

#include <hdf5_hl.h>

#include <algorithm>
#include <cstddef>

#include "engine/store/arrays.h"

namespace regretta::hdf5 {
namespace {

constexpr const char* kUses = "REFERENCE_LIST";
constexpr const char* kAxisNumber = "_Netcdf4Dimid";

template <class T>
void WriteList(hid_t owner, const char* name, hid_t type, const std::vector<T>& list) {
  const hsize_t size = list.size();
  PutAttribute(owner, name, type, Handle(H5Screate_simple(1, &size, nullptr)), list.data());
}

Handle TypeOfUse() {
  Handle type(H5Tcreate(H5T_COMPOUND, sizeof(Use)));
  Check(H5Tinsert(type, "dataset", offsetof(Use, array), H5T_STD_REF_OBJ));
  Check(H5Tinsert(type, "dimension", offsetof(Use, axis), H5T_NATIVE_INT));
  return type;
}

std::vector<Use> ReadUses(hid_t scale) {
  if (!HasAttribute(scale, kUses)) return {};
  const Handle list(H5Aopen(scale, kUses, H5P_DEFAULT));
  std::vector<Use> uses(Check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(list)))));
  Check(H5Aread(list, TypeOfUse(), uses.data()));
  return uses;
}

void WriteUses(hid_t scale, const std::vector<Use>& uses) {
  RemoveAttribute(scale, kUses);
  if (!uses.empty()) WriteList(scale, kUses, TypeOfUse(), uses);
}

std::vector<std::string> ScalePaths(hid_t file) {
  std::vector<std::string> paths;
  for (const auto& [path, hard] : AllLinks(file)) {
    if (!hard || Check(H5Aexists_by_name(file, path.c_str(), "CLASS", H5P_DEFAULT)) == 0) continue;
    if (H5DSis_scale(OpenObject(file, path)) > 0) paths.push_back(path);
  }
  return paths;
}

// The number that the axis states, or −1.
int NumberOf(hid_t scale) {
  return HasAttribute(scale, kAxisNumber) ? static_cast<int>(ReadInteger(scale, kAxisNumber)) : -1;
}

void Number(hid_t scale, int number) {
  PutAttribute(scale, kAxisNumber, H5T_NATIVE_INT, Handle(H5Screate(H5S_SCALAR)), &number);
}

}  // namespace

void Scales::Define(const std::string& name, Handle array) {
  if (!HasAttribute(array, "CLASS")) Check(H5DSset_scale(array, name.c_str()));
  std::vector<Use> uses = ReadUses(array);
  scales_.emplace(name, Scale{std::move(array), AddressOf(group_, name), std::move(uses)});
}

void Scales::Attach(const std::string& name, hid_t array,
                    const std::vector<std::string_view>& axes) {
  const hobj_ref_t reference = AddressOf(group_, name);
  std::vector<hvl_t> lists;
  for (const std::string_view axis : axes) {
    Scale& scale = scales_.at(std::string(axis));
    scale.uses.push_back({reference, static_cast<int>(lists.size())});
    lists.push_back({1, &scale.reference});
  }
  WriteList(array, "DIMENSION_LIST", Handle(H5Tvlen_create(H5T_STD_REF_OBJ)), lists);
}

void Scales::Close() {
  for (auto& [name, scale] : scales_) {
    WriteUses(scale.array, scale.uses);
    scale.array.Close();
  }
}

bool DescribesAxes(std::string_view attribute) {
  return attribute == "CLASS" || attribute == "NAME" || attribute == "DIMENSION_LIST" ||
         attribute == kUses || attribute == kAxisNumber || attribute == "_Netcdf4Coordinates";
}

bool KeepUses(hid_t scale, const std::function<bool(hobj_ref_t array)>& test) {
  std::vector<Use> uses = ReadUses(scale);
  if (std::erase_if(uses, [&](const Use& use) { return !test(use.array); }) > 0) {
    WriteUses(scale, uses);
  }
  return !uses.empty();
}

void PinAxisNumbers(hid_t file) {
  int last = -1;
  for (const std::string& path : ScalePaths(file)) {
    if (path.find('/') != std::string::npos) continue;
    const Handle scale = OpenObject(file, path);
    if (NumberOf(scale) < 0) Number(scale, last + 1);
    last = std::max(last, NumberOf(scale));
  }
}

void NumberNewAxes(hid_t file) {
  const std::vector<std::string> paths = ScalePaths(file);
  int last = -1;
  for (const std::string& path : paths) last = std::max(last, NumberOf(OpenObject(file, path)));
  for (const std::string& path : paths) {
    const Handle scale = OpenObject(file, path);
    if (NumberOf(scale) < 0) Number(scale, ++last);
  }
}

}  // namespace regretta::hdf5
