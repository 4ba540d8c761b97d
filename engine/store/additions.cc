#include "engine/store/additions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/stats/sweeps.h"
#include "engine/store/arrays.h"
#include "engine/store/references.h"
#include "engine/store/scales.h"

namespace regretta {
namespace {

using hdf5::Check;
using hdf5::Handle;

std::vector<std::string> TallyPaths(const Manifest& manifest) {
  std::vector<std::string> paths{TallyPath(kManifestName)};
  for (const std::string& name : manifest.tallies) paths.push_back(TallyPath(name));
  return paths;
}

bool IsAxis(const std::string& name) {
  return std::ranges::any_of(ResultVariables(), [&](const VariableSpec& spec) {
    return spec.name == name && spec.axes == name;
  });
}

// Whether the file has an array of that name that can take the new values where it lies.
bool Fits(hid_t file, const std::string& name, const Dataset& results) {
  if (!results.Has(name) || !hdf5::HasLink(file, name)) return false;
  const Handle array = hdf5::OpenObject(file, name);
  return hdf5::HasFormOf(array, results[name]) &&
         hdf5::HasAttribute(array, IsAxis(name) ? "CLASS" : "DIMENSION_LIST");
}

bool KeepsItsLabels(hid_t file, const std::string& axis, const Dataset& results) {
  return Fits(file, axis, results) &&
         hdf5::ReadArray(hdf5::OpenObject(file, axis), SpecOf(axis).type) == results[axis].values;
}

}  // namespace

std::vector<std::string> UsersAttributes(hid_t array) {
  std::vector<std::string> names;
  for (const auto& [name, first] : hdf5::AttributesOf(array)) {
    if (!hdf5::DescribesAxes(name) && !(first && name == kLongName)) names.push_back(name);
  }
  return names;
}

bool HoldsAdditions(hid_t file, const Manifest& manifest, const std::set<std::string>& untouched) {
  const Handle tallies = hdf5::OpenObject(file, kTallyGroup);
  std::vector<std::string> paths = TallyPaths(manifest);
  for (const auto& [name, texts] : manifest.variables) paths.push_back(name);
  const std::size_t own_links = paths.size() + 1;  // with that to the group
  if (hdf5::LinkCount(file) + hdf5::LinkCount(tallies) != own_links) return true;
  for (const std::string& path : paths) {
    if (untouched.contains(path)) continue;
    if (!hdf5::HasLink(file, path) || !UsersAttributes(hdf5::OpenObject(file, path)).empty())
      return true;
  }

  const bool swept = !SweptVariables(manifest.variables).empty();
  for (const auto& [name, first] : hdf5::AttributesOf(file)) {
    if (!manifest.attributes.contains(name) && !(swept && name == kCoordinates)) return true;
  }
  return !hdf5::AttributesOf(tallies).empty();
}

Replacement::Replacement(hid_t file, const Dataset& results)
    : file_(file), manifest_(ReadManifest(file)) {
  hdf5::PinAxisNumbers(file);
  for (const auto& [path, hard] : hdf5::AllLinks(file)) {
    if (hard) paths_.emplace(hdf5::AddressOf(file, path), path);
  }

  std::set<std::string, std::less<>> old_axes;
  std::vector<std::string> old_variables;
  for (const auto& [name, texts] : manifest_.variables) {
    if (IsAxis(name) && !KeepsItsLabels(file, name, results)) old_axes.insert(name);
  }
  const auto is_old = [&](std::string_view axis) { return old_axes.contains(axis); };
  for (const auto& [name, texts] : manifest_.variables) {
    if (IsAxis(name)) continue;
    if (!Fits(file, name, results) || std::ranges::any_of(AxesOf(SpecOf(name)), is_old)) {
      old_variables.push_back(name);
    }
  }

  moves_variables_ = !old_axes.empty() || !old_variables.empty();
  if (moves_variables_) {
    std::set<hobj_ref_t> addresses;
    for (const auto& [address, path] : paths_) {
      if (is_old(path) || std::ranges::count(old_variables, path) > 0) addresses.insert(address);
    }
    hdf5::ClearRegionsOf(file, addresses);
  }
  for (const std::string& path : TallyPaths(manifest_)) Remove(path, true);
  for (const std::string& name : old_variables) Remove(name, results.Has(name));
  for (const auto& [name, texts] : manifest_.variables) {
    if (!IsAxis(name) || !hdf5::HasLink(file, name)) continue;
    const bool in_use = hdf5::KeepUses(hdf5::OpenObject(file, name),
                                       [&](hobj_ref_t array) { return paths_.contains(array); });
    if (!is_old(name)) continue;
    // Only users' arrays are left on an old axis, and they need the labels that they were made for.
    in_use ? MoveAside(name) : Remove(name, results.Has(name));
  }
  for (const auto& [name, variable] : results.variables) {
    if (!manifest_.variables.contains(name) && hdf5::HasLink(file, name)) MoveAside(name);
  }
  RemoveAttributes(results);
}

void Replacement::Remove(const std::string& path, bool returns) {
  if (!hdf5::HasLink(file_, path)) return;
  Removed old{hdf5::AddressOf(file_, path), {}, {}};
  for (const std::string& name : UsersAttributes(hdf5::OpenObject(file_, path))) {
    if (!old.attributes) old.attributes.emplace(H5Gcreate_anon(file_, H5P_DEFAULT, H5P_DEFAULT));
    hdf5::CopyAttribute(hdf5::OpenObject(file_, path), *old.attributes, name);
  }
  Check(H5Ldelete(file_, path.c_str(), H5P_DEFAULT));
  // A variable that the results no longer have lives on under a user's link.
  if (!returns && paths_.count(old.address) > 1) return;
  for (auto [link, end] = paths_.equal_range(old.address); link != end; ++link) {
    if (!hdf5::HasLink(file_, link->second)) continue;
    Check(H5Ldelete(file_, link->second.c_str(), H5P_DEFAULT));
    old.aliases.push_back(link->second);
  }
  paths_.erase(old.address);
  removed_.emplace(path, std::move(old));
}

void Replacement::RemoveAttributes(const Dataset& results) const {
  for (const auto& [name, texts] : manifest_.attributes) {
    if (!results.attributes.contains(name)) hdf5::RemoveAttribute(file_, name);
  }
  if (SweptVariables(manifest_.variables) != SweptVariables(results.variables)) {
    hdf5::RemoveAttribute(file_, kCoordinates);
  }
}

void Replacement::MoveAside(const std::string& name) const {
  std::string vacant = "earlier_" + name;
  for (int k = 2; hdf5::HasLink(file_, vacant); ++k) vacant = fmt::format("earlier_{}_{}", name, k);
  Check(H5Lmove(file_, name.c_str(), file_, vacant.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void Replacement::Finish() {
  std::map<hobj_ref_t, hobj_ref_t> moves;
  for (const auto& [path, old] : removed_) {
    const bool returned = hdf5::HasLink(file_, path);
    moves[old.address] = returned ? hdf5::AddressOf(file_, path) : 0;
    if (!returned) continue;
    const Handle array = hdf5::OpenObject(file_, path);
    for (const std::string& alias : old.aliases) {
      Check(H5Olink(array, file_, alias.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    }
    if (!old.attributes) continue;
    for (const auto& [name, first] : hdf5::AttributesOf(*old.attributes)) {
      hdf5::CopyAttribute(*old.attributes, array, name);
    }
  }
  removed_.clear();
  if (moves_variables_) hdf5::RedirectReferences(file_, moves);
  hdf5::NumberNewAxes(file_);
}

}  // namespace regretta
