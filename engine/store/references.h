// An HDF5 reference is an address, and an array that changes its shape gets a new one. These mend
// the references of a file, and read no array or attribute that holds none.
#pragma once

#include <map>
#include <set>

#include "engine/store/hdf5.h"

namespace regretta::hdf5 {

// Makes null each reference to a region of the arrays at those addresses, which must still exist.
void ClearRegionsOf(hid_t file, const std::set<hobj_ref_t>& addresses);

// Replaces each old address by the new one, or by 0 for an object that is gone.
void RedirectReferences(hid_t file, const std::map<hobj_ref_t, hobj_ref_t>& moves);

}  // namespace regretta::hdf5
