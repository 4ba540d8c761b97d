#include "engine/store/group.h"

#include <algorithm>
#include <string>

#include "engine/store/scales.h"

namespace regretta::hdf5 {
namespace {

Handle TypeOf(ValueType type) {
  if (type == ValueType::kReal) return Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
  if (type == ValueType::kInteger) return Handle(H5Tcopy(H5T_NATIVE_INT64));
  Handle text(H5Tcopy(H5T_C_S1));
  Check(H5Tset_size(text, H5T_VARIABLE));
  Check(H5Tset_cset(text, H5T_CSET_UTF8));
  return text;
}

// HDF5 clears a megabyte for each array of text, which is slow beside a few names.
Handle TransferProperties() {
  Handle properties(H5Pcreate(H5P_DATASET_XFER));
  Check(H5Pset_buffer(properties, 1 << 14, nullptr, nullptr));
  return properties;
}

// Calls write(pointer) on the values in the form that HDF5 takes.
template <class T>
void WithBuffer(std::span<const T> values, auto write) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> texts(values.size());
    std::transform(values.begin(), values.end(), texts.begin(),
                   [](const T& x) { return x.c_str(); });
    Check(write(texts.data()));
  } else {
    Check(write(values.data()));
  }
}

// The `count` values that read(pointer) delivers.
Variable::Values ReadValues(ValueType type, std::size_t count, auto read) {
  const auto filled = [&](auto values) {
    if (count > 0) Check(read(values.data()));
    return values;
  };
  if (type == ValueType::kReal) return filled(std::vector<double>(count));
  if (type == ValueType::kInteger) return filled(std::vector<std::int64_t>(count));
  std::vector<std::string> texts;
  for (char* text : filled(std::vector<char*>(count))) {
    texts.emplace_back(text != nullptr ? text : "");
    H5free_memory(text);
  }
  return texts;
}

void WriteAttribute(hid_t owner, std::string_view name, const Dataset::Attribute& value) {
  const Handle type = TypeOf(static_cast<ValueType>(value.index()));
  const Handle scalar(H5Screate(H5S_SCALAR));
  const Handle attribute(
      H5Acreate2(owner, std::string(name).c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT));
  const auto write = [&](const void* buffer) { return H5Awrite(attribute, type, buffer); };
  std::visit([&](const auto& one) { WithBuffer(std::span(&one, 1), write); }, value);
}

Dataset::Attribute ReadAttribute(hid_t owner, const AttributeSpec& spec) {
  const Handle attribute(H5Aopen(owner, std::string(spec.name).c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    throw Error("the attribute " + std::string(spec.name) + " is not one value");
  }
  const auto read = [&](void* buffer) { return H5Aread(attribute, TypeOf(spec.type), buffer); };
  return std::visit([](const auto& one) { return Dataset::Attribute(one[0]); },
                    ReadValues(spec.type, 1, read));
}

// Whole trailing axes, up to a megabyte.
std::vector<hsize_t> ChunkShape(std::vector<hsize_t> shape) {
  hsize_t room = 1 << 17;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    shape[axis] = std::clamp<hsize_t>(room, 1, shape[axis]);
    room /= shape[axis];
  }
  return shape;
}

Handle WriteVariable(hid_t group, const VariableSpec& spec, const Variable& variable) {
  const std::vector<hsize_t> shape(variable.shape.begin(), variable.shape.end());
  const int rank = static_cast<int>(shape.size());
  const bool empty = std::count(shape.begin(), shape.end(), 0) > 0;
  const Handle properties = CreationProperties(H5P_DATASET_CREATE);
  if (spec.type != ValueType::kText && !empty) {  // a checksum needs chunks, and cannot cover text
    Check(H5Pset_chunk(properties, rank, ChunkShape(shape).data()));
    Check(H5Pset_fletcher32(properties));
  }
  const Handle type = TypeOf(spec.type);
  Handle array(H5Dcreate2(group, std::string(spec.name).c_str(), type,
                          Handle(H5Screate_simple(rank, shape.data(), nullptr)), H5P_DEFAULT,
                          properties, H5P_DEFAULT));
  const auto write = [&](const void* buffer) {
    return H5Dwrite(array, type, H5S_ALL, H5S_ALL, TransferProperties(), buffer);
  };
  if (!empty)
    std::visit([&](const auto& list) { WithBuffer(std::span(list), write); }, variable.values);
  WriteAttribute(array, "long_name", std::string(spec.meaning));
  return array;
}

}  // namespace

Handle CreationProperties(hid_t property_class) {
  constexpr unsigned kOrdered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
  Handle properties(H5Pcreate(property_class));
  Check(H5Pset_obj_track_times(properties, false));
  Check(H5Pset_attr_creation_order(properties, kOrdered));
  if (property_class != H5P_DATASET_CREATE) Check(H5Pset_link_creation_order(properties, kOrdered));
  return properties;
}

void WriteGroup(hid_t group, const Dataset& dataset, std::span<const VariableSpec> variables,
                std::span<const AttributeSpec> attributes) {
  for (const AttributeSpec& spec : attributes) {
    WriteAttribute(group, spec.name, dataset.attributes.at(std::string(spec.name)));
  }
  Scales scales(group);
  for (const VariableSpec& spec : variables) {
    if (spec.optional && !dataset.Has(spec.name)) continue;
    Handle array = WriteVariable(group, spec, dataset[spec.name]);
    if (spec.axes == spec.name) {
      scales.Define(std::string(spec.name), std::move(array));
    } else {
      scales.Attach(std::string(spec.name), array, AxesOf(spec));
      array.Close();
    }
  }
  scales.Close();
}

Dataset ReadGroup(hid_t group, std::span<const VariableSpec> variables,
                  std::span<const AttributeSpec> attributes) {
  Dataset dataset;
  for (const AttributeSpec& spec : attributes) {
    dataset.attributes.emplace(spec.name, ReadAttribute(group, spec));
  }
  for (const VariableSpec& spec : variables) {
    const std::string name(spec.name);
    if (spec.optional && Check(H5Lexists(group, name.c_str(), H5P_DEFAULT)) == 0) continue;
    const Handle array(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
    const hssize_t count = Check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(array))));
    dataset.Set(name, ReadValues(spec.type, count, [&](void* buffer) {
                  return H5Dread(array, TypeOf(spec.type), H5S_ALL, H5S_ALL, TransferProperties(),
                                 buffer);
                }));
  }
  return dataset;
}

}  // namespace regretta::hdf5
