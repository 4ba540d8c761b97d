// A Dataset as an HDF5 group that is also valid netCDF-4.
#pragma once

#include <span>

#include "engine/stats/dataset.h"
#include "engine/store/hdf5.h"

namespace regretta::hdf5 {

// A creation property list of that class, which keeps the order of creation and no times.
Handle CreationProperties(hid_t property_class);

void WriteGroup(hid_t group, const Dataset& dataset, std::span<const VariableSpec> variables,
                std::span<const AttributeSpec> attributes);

// Reads what the tables name. Throws Error or std::out_of_range if any of it is missing or damaged.
Dataset ReadGroup(hid_t group, std::span<const VariableSpec> variables,
                  std::span<const AttributeSpec> attributes);

}  // namespace regretta::hdf5
