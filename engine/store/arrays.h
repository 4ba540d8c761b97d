// Single arrays and attributes, to and from HDF5. Every function throws std::runtime_error.
#pragma once

#include <string>
#include <vector>

#include "engine/stats/dataset.h"
#include "engine/store/hdf5.h"

namespace regretta::hdf5 {

// The owner must have none of that name.
void PutAttribute(hid_t owner, const std::string& name, hid_t type, hid_t space,
                  const void* values);
// Both replace an attribute of that name.
void CopyAttribute(hid_t from, hid_t to, const std::string& name);
void WriteAttribute(hid_t owner, const std::string& name, const Dataset::Attribute& value);
[[nodiscard]] Dataset::Attribute ReadAttribute(hid_t owner, const std::string& name,
                                               ValueType type);
[[nodiscard]] std::int64_t ReadInteger(hid_t owner, const std::string& name);

// Where space has been freed, long arrays are cut into pieces of one size, so that an array which
// has grown fills the holes that it left.
enum class Space : bool { kFresh, kFreed };

// Writes arrays into a group. HDF5 keeps a checksum of numbers and bytes, but not of text.
class ArrayWriter {
 public:
  ArrayWriter(hid_t group, Space space);

  [[nodiscard]] Handle Write(const std::string& name, const Variable& variable) const;
  [[nodiscard]] Handle WriteBytes(const std::string& name, const std::string& bytes) const;

 private:
  [[nodiscard]] Handle Write(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                             const void* values) const;

  hid_t group_;
  Space space_;
  Handle small_properties_;
  Handle transfer_properties_;
};

// Whether the array has the variable's type and shape, which Overwrite needs.
[[nodiscard]] bool HasFormOf(hid_t array, const Variable& variable);
void Overwrite(hid_t array, const Variable& variable);

[[nodiscard]] Variable::Values ReadArray(hid_t array, ValueType type);
[[nodiscard]] std::string ReadBytes(hid_t array);

}  // namespace regretta::hdf5
