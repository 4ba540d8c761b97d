// HDF5's dimension scales, which give each axis of each array its name and its labels.
//
// H5DSattach_scale rewrites both lists of references on every call, which takes half of a small
// run's time. This writes each list once, in the form that the Dimension Scale Specification gives.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/store/hdf5.h"

namespace regretta::hdf5 {

class Scales {
 public:
  explicit Scales(hid_t group) : group_(group) {}

  // Makes the group's array of that name the scale of an axis.
  void Define(const std::string& name, Handle array);
  // Gives an array its axes, whose scales are all defined.
  void Attach(const std::string& name, hid_t array, const std::vector<std::string_view>& axes);
  // Tells each scale which arrays use it.
  void Close();

 private:
  struct Use {
    hobj_ref_t array;
    int axis;
  };
  struct Scale {
    Handle array;
    hobj_ref_t reference;
    std::vector<Use> uses;
  };

  [[nodiscard]] hobj_ref_t ReferenceTo(const std::string& name) const;

  hid_t group_;
  std::map<std::string, Scale> scales_;
};

}  // namespace regretta::hdf5
