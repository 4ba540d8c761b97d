#include "engine/store/arrays.h"

#include <algorithm>
#include <span>

namespace regretta::hdf5 {
namespace {

// An array of up to this many bytes fits in its header, where the header's checksum covers it.
constexpr std::size_t kSmallBytes = 60'000;
constexpr std::size_t kTextReferenceBytes = 16;
constexpr hsize_t kPieceBytes = 4096;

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

// Returns write(pointer), for the values in the form that HDF5 takes.
template <class T>
auto WithBuffer(std::span<const T> values, auto write) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> texts(values.size());
    std::ranges::transform(values, texts.begin(), [](const T& text) { return text.c_str(); });
    return write(static_cast<const void*>(texts.data()));
  } else {
    return write(values.data());
  }
}

// The `count` values that read(pointer) delivers.
Variable::Values ReadValues(ValueType type, std::size_t count, auto read) {
  const auto filled = [&](auto values) {
    if (count > 0) Check(read(static_cast<void*>(values.data())));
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

// Chunks of whole trailing axes, up to a megabyte.
std::vector<hsize_t> LargeChunk(std::vector<hsize_t> shape) {
  hsize_t room = 1 << 17;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    // Chunks of equal size, so that the last is not mostly padding.
    const hsize_t chunks = (shape[axis] + room - 1) / room;
    shape[axis] = (shape[axis] + chunks - 1) / chunks;
    room = chunks == 1 ? room / shape[axis] : 1;
  }
  return shape;
}

std::vector<hsize_t> Piece(std::size_t rank, hsize_t length) {
  std::vector<hsize_t> shape(rank, 1);
  shape.back() = length;
  return shape;
}

std::size_t CountOf(hid_t space) { return Check(H5Sget_simple_extent_npoints(space)); }

bool HasValue(hid_t owner, const std::string& name, const Dataset::Attribute& value) {
  const auto type = static_cast<ValueType>(value.index());
  const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
  return H5Tequal(Handle(H5Aget_type(attribute)), TypeOf(type)) > 0 &&
         CountOf(Handle(H5Aget_space(attribute))) == 1 && ReadAttribute(owner, name, type) == value;
}

}  // namespace

void PutAttribute(hid_t owner, const std::string& name, hid_t type, hid_t space,
                  const void* values) {
  const Handle attribute(H5Acreate2(owner, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (CountOf(space) > 0) Check(H5Awrite(attribute, type, values));
}

void CopyAttribute(hid_t from, hid_t to, const std::string& name) {
  const Handle original(H5Aopen(from, name.c_str(), H5P_DEFAULT));
  const Handle type(H5Tcopy(Handle(H5Aget_type(original))));
  const Handle space(H5Aget_space(original));
  std::vector<std::byte> values(CountOf(space) * H5Tget_size(type));
  if (!values.empty()) Check(H5Aread(original, type, values.data()));
  RemoveAttribute(to, name);
  PutAttribute(to, name, type, space, values.data());
  if (!values.empty()) Check(H5Dvlen_reclaim(type, space, H5P_DEFAULT, values.data()));
}

void WriteAttribute(hid_t owner, const std::string& name, const Dataset::Attribute& value) {
  if (HasAttribute(owner, name)) {
    if (HasValue(owner, name, value)) return;  // HDF5 never frees the text of an attribute
    RemoveAttribute(owner, name);
  }
  const Handle type = TypeOf(static_cast<ValueType>(value.index()));
  const Handle scalar(H5Screate(H5S_SCALAR));
  const auto write = [&](const void* buffer) { PutAttribute(owner, name, type, scalar, buffer); };
  std::visit([&](const auto& one) { WithBuffer(std::span(&one, 1), write); }, value);
}

Dataset::Attribute ReadAttribute(hid_t owner, const std::string& name, ValueType type) {
  const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
  if (CountOf(Handle(H5Aget_space(attribute))) != 1) {
    throw std::runtime_error("the attribute " + name + " is not one value");
  }
  const auto read = [&](void* buffer) { return H5Aread(attribute, TypeOf(type), buffer); };
  return std::visit([](const auto& one) { return Dataset::Attribute(one[0]); },
                    ReadValues(type, 1, read));
}

std::int64_t ReadInteger(hid_t owner, const std::string& name) {
  return std::get<std::int64_t>(ReadAttribute(owner, name, ValueType::kInteger));
}

ArrayWriter::ArrayWriter(hid_t group, Space space)
    : group_(group),
      space_(space),
      small_properties_(CreationProperties(H5P_DATASET_CREATE)),
      transfer_properties_(TransferProperties()) {
  Check(H5Pset_layout(small_properties_, H5D_COMPACT));
}

Handle ArrayWriter::Write(const std::string& name, const Variable& variable) const {
  const auto write = [&](const void* values) {
    return Write(name, TypeOf(static_cast<ValueType>(variable.values.index())),
                 {variable.shape.begin(), variable.shape.end()}, values);
  };
  return std::visit([&](const auto& list) { return WithBuffer(std::span(list), write); },
                    variable.values);
}

Handle ArrayWriter::WriteBytes(const std::string& name, const std::string& bytes) const {
  return Write(name, H5T_NATIVE_UCHAR, {bytes.size()}, bytes.data());
}

Handle ArrayWriter::Write(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                          const void* values) const {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const auto create = [&](hid_t properties) {
    return Handle(
        H5Dcreate2(group_, name.c_str(), type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
  };
  const bool text = H5Tget_class(type) == H5T_STRING;
  const std::size_t bytes = CountOf(space) * (text ? kTextReferenceBytes : H5Tget_size(type));
  const hsize_t piece_length = kPieceBytes / H5Tget_size(type);
  const bool in_pieces =
      space_ == Space::kFreed && !text && !shape.empty() && shape.back() > piece_length;
  const auto create_large_or_empty = [&] {
    const Handle properties = CreationProperties(H5P_DATASET_CREATE);
    if (bytes > 0 && !text) {
      const std::vector<hsize_t> chunk =
          in_pieces ? Piece(shape.size(), piece_length) : LargeChunk(shape);
      Check(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
      Check(H5Pset_fletcher32(properties));
    }
    return create(properties);
  };
  const bool small = bytes > 0 && bytes <= kSmallBytes && !in_pieces;
  Handle array = small ? create(small_properties_) : create_large_or_empty();
  if (bytes > 0) Check(H5Dwrite(array, type, H5S_ALL, H5S_ALL, transfer_properties_, values));
  return array;
}

bool HasFormOf(hid_t array, const Variable& variable) {
  const Handle space(H5Dget_space(array));
  std::vector<hsize_t> shape(Check(H5Sget_simple_extent_ndims(space)));
  Check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  const Handle type = TypeOf(static_cast<ValueType>(variable.values.index()));
  return std::ranges::equal(shape, variable.shape) &&
         H5Tequal(Handle(H5Dget_type(array)), type) > 0;
}

void Overwrite(hid_t array, const Variable& variable) {
  const Handle type = TypeOf(static_cast<ValueType>(variable.values.index()));
  const auto write = [&](const void* values) {
    Check(H5Dwrite(array, type, H5S_ALL, H5S_ALL, TransferProperties(), values));
  };
  std::visit([&](const auto& list) { WithBuffer(std::span(list), write); }, variable.values);
}

Variable::Values ReadArray(hid_t array, ValueType type) {
  const auto read = [&](hid_t transfer, void* buffer) {
    return Check(H5Dread(array, TypeOf(type), H5S_ALL, H5S_ALL, transfer, buffer));
  };
  return ReadValues(type, CountOf(Handle(H5Dget_space(array))), [&](void* buffer) {
    return type == ValueType::kText ? read(TransferProperties(), buffer)
                                    : read(H5P_DEFAULT, buffer);
  });
}

std::string ReadBytes(hid_t array) {
  std::string bytes(CountOf(Handle(H5Dget_space(array))), '\0');
  Check(H5Dread(array, H5T_NATIVE_UCHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  return bytes;
}

}  // namespace regretta::hdf5
