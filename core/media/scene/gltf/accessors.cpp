#include "media/scene/gltf/accessors.h"

#include "media/scene/spread.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace gltf {

namespace {

enum { SHARE = 1 << 16 };

template <typename type> struct conversion {
  const gltf::stored &stored;
  type *values;
};

template <typename from, typename to> void convert_share(void *context, uint32_t first, uint32_t end) {
  const auto [stored, values] = *static_cast<conversion<to> *>(context);
  bool is_fraction = stored.normalized && std::is_integral_v<from> && std::is_floating_point_v<to>;
  for (size_t i = first; i < end; i++)
    for (size_t k = 0; k < stored.width; k++) {
      from value;
      memcpy(&value, stored.data + i * stored.stride + k * sizeof value, sizeof value);
      values[i * stored.width + k] =
          is_fraction ? (to)std::max((float)value / (float)std::numeric_limits<from>::max(), -1.0F)
                      : (to)value;
    }
}

template <typename to> spread_work *converter(int component_type) {
  switch (component_type) {
  case TINYGLTF_COMPONENT_TYPE_BYTE:
    return convert_share<int8_t, to>;
  case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
    return convert_share<uint8_t, to>;
  case TINYGLTF_COMPONENT_TYPE_SHORT:
    return convert_share<int16_t, to>;
  case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
    return convert_share<uint16_t, to>;
  case TINYGLTF_COMPONENT_TYPE_INT:
    return convert_share<int32_t, to>;
  case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
    return convert_share<uint32_t, to>;
  default:
    if (std::is_integral_v<to>)
      refuse("bad-file", "some of its indices are stored as floats");
    return convert_share<float, to>;
  }
}

template <typename type> type *converted(const stored &stored) {
  conversion<type> work = {stored, MODEL_NEW(type, (size_t)stored.count * stored.width)};
  if (stored.data)
    spread(stored.count, SHARE, converter<type>(stored.component_type), &work);
  return work.values;
}

template <typename type> array<type> to_array(const stored &stored) {
  int own_type =
      std::is_integral_v<type> ? TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT : TINYGLTF_COMPONENT_TYPE_FLOAT;
  bool is_ready = stored.data && stored.component_type == own_type &&
                  stored.stride == stored.width * sizeof(type) &&
                  reinterpret_cast<uintptr_t>(stored.data) % sizeof(type) == 0;
  return {is_ready ? reinterpret_cast<const type *>(stored.data) : converted<type>(stored), stored.count,
          stored.width};
}

/* Some elements, with no gaps between them and no place yet. */
stored shape_of(int accessor, size_t count, int type, int component_type, bool normalized) {
  if (component_type < TINYGLTF_COMPONENT_TYPE_BYTE || component_type > TINYGLTF_COMPONENT_TYPE_FLOAT)
    refuse("bad-file", "its accessor %d has the component type %d", accessor, component_type);
  /* Only their columns are ever padded, and nothing that Weft reads may be of these types. */
  if (type == TINYGLTF_TYPE_MAT2 || type == TINYGLTF_TYPE_MAT3)
    refuse("bad-file", "its accessor %d holds small matrices, which do not suit its use", accessor);
  if (count > MOST_VERTICES)
    refuse("limit", "its accessor %d claims %zu elements, and the most is %d", accessor, count,
           MOST_VERTICES);
  uint32_t width = tinygltf::GetNumComponentsInType(type);
  size_t size = (size_t)width * tinygltf::GetComponentSizeInBytes(component_type);
  return {nullptr, (uint32_t)count, width, size, component_type, normalized};
}

stored placed(document &file, int accessor, stored shape, int view_index, size_t offset, size_t stride) {
  bytes view = file.view(view_index);
  size_t size = shape.stride;
  if (stride && stride < size)
    refuse("bad-file", "its accessor %d has elements of %zu bytes, in strides of %zu", accessor, size,
           stride);
  shape.stride = stride ? stride : size;
  if (offset + (shape.count ? (shape.count - 1) * shape.stride + size : 0) > view.size())
    refuse("bad-file", "its accessor %d goes past the end of buffer view %d", accessor, view_index);
  shape.data = view.data() + offset;
  return shape;
}

template <typename type> void apply_sparse(document &file, int index, type *values, uint32_t width) {
  const tinygltf::Accessor &accessor = file.json.accessors[index];
  const auto &sparse = accessor.sparse;
  stored places = shape_of(index, sparse.count, TINYGLTF_TYPE_SCALAR, sparse.indices.componentType, false);
  stored changes = shape_of(index, sparse.count, accessor.type, accessor.componentType, accessor.normalized);
  array<uint32_t> at = to_array<uint32_t>(
      placed(file, index, places, sparse.indices.bufferView, sparse.indices.byteOffset, 0));
  array<type> to =
      to_array<type>(placed(file, index, changes, sparse.values.bufferView, sparse.values.byteOffset, 0));
  for (size_t i = 0; i < at.count; i++) {
    if (at.values[i] >= accessor.count)
      refuse("bad-file", "its sparse accessor %d changes element %u of %zu", index, at.values[i],
             accessor.count);
    std::copy_n(to.values + i * width, width, values + (size_t)at.values[i] * width);
  }
}

template <typename type> array<type> decode(document &file, int index) {
  const tinygltf::Accessor &accessor = file.json.accessors[index];
  stored found = shape_of(index, accessor.count, accessor.type, accessor.componentType, accessor.normalized);
  if (accessor.bufferView != NONE)
    found = placed(file, index, found, accessor.bufferView, accessor.byteOffset,
                   item(file.json.bufferViews, accessor.bufferView, "buffer view").byteStride);
  if (!accessor.sparse.isSparse)
    return to_array<type>(found);
  type *values = converted<type>(found);
  apply_sparse(file, index, values, found.width);
  return {values, found.count, found.width};
}

} // namespace

array<float> to_floats(const stored &stored) {
  return to_array<float>(stored);
}

void check_width(uint32_t found, uint32_t width, const std::string &use) {
  if (found != width)
    refuse("bad-file", "an accessor for %s has %u numbers to an element, not %u", use.c_str(), found, width);
}

accessors::accessors(document &file)
    : file(file), as_floats(file.json.accessors.size()), as_indices(file.json.accessors.size()) {
}

array<float> accessors::floats(int index) {
  if (!item(as_floats, index, "accessor").values)
    as_floats[index] = decode<float>(file, index);
  return as_floats[index];
}

array<float> accessors::floats(int index, uint32_t width, const std::string &use) {
  array<float> found = floats(index);
  check_width(found.width, width, use);
  return found;
}

array<uint32_t> accessors::indices(int index) {
  if (!item(as_indices, index, "accessor").values)
    as_indices[index] = decode<uint32_t>(file, index);
  check_width(as_indices[index].width, 1, "indices");
  return as_indices[index];
}

} // namespace gltf
