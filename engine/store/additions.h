// What users add to a results file. It stays where it lies in the file's bytes, and Regretta's own
// arrays are rewritten around it. Every function throws an std::exception if the file is damaged.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/store/hdf5.h"
#include "engine/store/manifest.h"

namespace regretta {

// The first attribute that each of Regretta's variables gets.
inline constexpr const char* kLongName = "long_name";
// xarray takes the variables that this attribute of the root lists for coordinates.
inline constexpr const char* kCoordinates = "coordinates";

// Of one of Regretta's arrays. A long name that is not the first attribute has replaced Regretta's.
[[nodiscard]] std::vector<std::string> UsersAttributes(hid_t array);

// Whether the file has any link or attribute that Regretta did not write. The arrays that are known
// to be `untouched` are not opened.
[[nodiscard]] bool HoldsAdditions(hid_t file, const Manifest& manifest,
                                  const std::set<std::string>& untouched = {});

// Most of Regretta's arrays can be overwritten in place. This removes the others, whose shape or
// labels are out of date, and hands on what users had tied to them once they are written anew.
class Replacement {
 public:
  Replacement(hid_t file, const Dataset& results);
  void Finish();

 private:
  struct Removed {
    hobj_ref_t address;
    std::vector<std::string> aliases;        // users' hard links to it
    std::optional<hdf5::Handle> attributes;  // a nameless group with those that users gave it
  };

  void Remove(const std::string& path, bool returns);
  void RemoveAttributes(const Dataset& results) const;
  void MoveAside(const std::string& name) const;

  hid_t file_;
  Manifest manifest_;
  std::multimap<hobj_ref_t, std::string> paths_;  // of every object that is still there
  std::map<std::string, Removed> removed_;
  bool moves_variables_ = false;
};

}  // namespace regretta
