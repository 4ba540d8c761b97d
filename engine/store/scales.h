// HDF5's dimension scales, which give each axis of each array its name and its labels.
//
// H5DSattach_scale rewrites both lists of references on every call, which takes half of a small
// run's time. This writes each list once, in the form that the Dimension Scale Specification gives.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/store/hdf5.h"

namespace regretta::hdf5 {

// One axis of an array.
struct Use {
  hobj_ref_t array;
  int axis;
};

class Scales {
 public:
  explicit Scales(hid_t group) : group_(group) {}

  // Makes the group's array of that name the scale of an axis. If it is one, it keeps its uses.
  void Define(const std::string& name, Handle array);
  // Gives a new array its axes, whose scales are all defined.
  void Attach(const std::string& name, hid_t array, const std::vector<std::string_view>& axes);
  // Tells each scale which arrays use it.
  void Close();

 private:
  struct Scale {
    Handle array;
    hobj_ref_t reference;
    std::vector<Use> uses;
  };

  hid_t group_;
  std::map<std::string, Scale> scales_;
};

// Whether HDF5 or netCDF uses an attribute of that name to tie arrays to their axes.
[[nodiscard]] bool DescribesAxes(std::string_view attribute);

// Has a scale forget the arrays that fail the test, and returns whether any are left.
bool KeepUses(hid_t scale, const std::function<bool(hobj_ref_t array)>& test);

// An array that netCDF has written knows its axes by number, and an axis that states no number is
// counted in the order of the file. So before that order changes, the root's axes must state
// theirs, and afterwards every other axis needs one that is not taken.
void PinAxisNumbers(hid_t file);
void NumberNewAxes(hid_t file);

}  // namespace regretta::hdf5
