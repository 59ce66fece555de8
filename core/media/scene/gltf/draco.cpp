#include "media/scene/gltf/draco.h"

#if HAS_DRACO
#include <draco/compression/decode.h>
#endif

namespace gltf {

#if HAS_DRACO

namespace {

int component_type_of(const draco::PointAttribute &attribute) {
  switch (attribute.data_type()) {
  case draco::DT_INT8:
    return TINYGLTF_COMPONENT_TYPE_BYTE;
  case draco::DT_UINT8:
    return TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE;
  case draco::DT_INT16:
    return TINYGLTF_COMPONENT_TYPE_SHORT;
  case draco::DT_UINT16:
    return TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT;
  case draco::DT_INT32:
    return TINYGLTF_COMPONENT_TYPE_INT;
  case draco::DT_UINT32:
    return TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  case draco::DT_FLOAT32:
    return TINYGLTF_COMPONENT_TYPE_FLOAT;
  default:
    refuse("bad-file", "its Draco data has a type of number that glTF lacks");
  }
}

array<float> values_of(const draco::PointAttribute &attribute, uint32_t count, bool normalized) {
  size_t stride = attribute.byte_stride();
  char *data = static_cast<char *>(model_alloc(count, stride));
  for (uint32_t i = 0; i < count; i++)
    attribute.GetMappedValue(draco::PointIndex(i), data + i * stride);
  return to_floats(
      {data, count, attribute.num_components(), stride, component_type_of(attribute), normalized});
}

array<uint32_t> indices_of(const draco::Mesh &mesh) {
  if (mesh.num_faces() > MOST_TRIANGLES)
    refuse_triangles();
  uint32_t count = 3 * mesh.num_faces(), *indices = MODEL_NEW(uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    indices[i] = mesh.face(draco::FaceIndex(i / 3))[i % 3].value();
  return {indices, count, 1};
}

void check(const draco::Status &status, int view) {
  if (!status.ok())
    refuse("bad-file", "the Draco data of its buffer view %d is damaged: %s", view, status.error_msg());
}

std::unique_ptr<draco::PointCloud> decode(bytes data, int view, draco_mesh &unpacked) {
  draco::DecoderBuffer buffer;
  buffer.Init(data.data(), data.size());
  auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
  check(type.status(), view);
  auto points = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
  check(points.status(), view);
  if (type.value() == draco::TRIANGULAR_MESH)
    unpacked.indices = indices_of(static_cast<const draco::Mesh &>(*points.value()));
  return std::move(points).value();
}

} // namespace

draco_mesh unpack_draco(document &file, const tinygltf::Primitive &primitive) {
  const Value &packed = extension(primitive.extensions, "KHR_draco_mesh_compression");
  draco_mesh unpacked;
  if (!packed.IsObject())
    return unpacked;
  int view = integer(field(packed, "bufferView"), NONE);
  std::unique_ptr<draco::PointCloud> points = decode(file.view(view), view, unpacked);
  for (const auto &[name, accessor] : primitive.attributes) {
    int id = integer(field(field(packed, "attributes"), name.c_str()), NONE);
    if (id == NONE)
      continue;
    const draco::PointAttribute *attribute = points->GetAttributeByUniqueId(id);
    if (!attribute)
      refuse("bad-file", "the Draco data of its buffer view %d has no %s", view, name.c_str());
    unpacked.attributes[name] = values_of(*attribute, points->num_points(),
                                          item(file.json.accessors, accessor, "accessor").normalized);
  }
  return unpacked;
}

#else

/* The sieve has left the extension out, so the primitive's own accessors serve. */
draco_mesh unpack_draco(document &, const tinygltf::Primitive &) {
  return {};
}

#endif

} // namespace gltf
