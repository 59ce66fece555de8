#include "media/scene/gltf/document.h"

#include "media/scene/gltf/meshopt.h"

namespace gltf {

namespace {

const Value NOTHING;

void restore_extras(tinygltf::Model &json) {
  for (tinygltf::BufferView &view : json.bufferViews)
    view.byteStride = integer(view.extras, 0);
  for (tinygltf::Mesh &mesh : json.meshes)
    for (tinygltf::Primitive &primitive : mesh.primitives)
      primitive.indices = integer(primitive.extras, NONE);
}

/* tinygltf takes a skin's inverse bind matrices to be required, though it goes on without them. */
std::string first_complaint(std::string errors) {
  const std::string idle = "'inverseBindMatrices' property is missing in Skin.\n";
  for (size_t at; (at = errors.find(idle)) != errors.npos;)
    errors.erase(at, idle.size());
  return errors.substr(0, errors.find_first_of('\n'));
}

} // namespace

document::document(const char *path) : folder(path) {
  folder.erase(folder.find_last_of('/') + 1);
  container file = open_container(path);
  sieved parts = sieve(file.json);
  std::string errors, warnings;
  if (!tinygltf::TinyGLTF().LoadASCIIFromString(&json, &errors, &warnings, parts.json.data(),
                                                parts.json.size(), "", tinygltf::NO_REQUIRE))
    refuse("bad-file", "%s", first_complaint(errors).c_str());
  restore_extras(json);
  binary = file.binary;
  buffers = std::move(parts.buffers);
  images = std::move(parts.images);
  read_buffers.resize(buffers.size());
  read_views.resize(json.bufferViews.size());
}

bytes document::read_buffer(int index) {
  const resource &buffer = buffers[index];
  if (buffer.uri.empty() && (index > 0 || !binary.data()))
    refuse("bad-file", "its buffer %d has no URI, and is no chunk of a GLB", index);
  bytes found = buffer.uri.empty() ? binary : read_uri(buffer.uri, folder);
  if (found.size() < buffer.length)
    refuse("bad-file", "its buffer %d is cut short, with %zu of %zu bytes", index, found.size(),
           buffer.length);
  return found;
}

bytes document::buffer(int index) {
  if (!item(read_buffers, index, "buffer").data())
    read_buffers[index] = read_buffer(index);
  return read_buffers[index];
}

bytes document::slice(int buffer_index, size_t offset, size_t length, int view_index) {
  bytes whole = buffer(buffer_index);
  if (offset + length > whole.size())
    refuse("bad-file", "its buffer view %d goes past the end of buffer %d", view_index, buffer_index);
  return whole.substr(offset, length);
}

bytes document::read_view(int index) {
  const tinygltf::BufferView &view = json.bufferViews[index];
  for (const char *name : {"KHR_meshopt_compression", "EXT_meshopt_compression"})
    if (const Value &packed = extension(view.extensions, name); packed.IsObject()) {
      bytes source = slice(integer(field(packed, "buffer"), NONE), integer(field(packed, "byteOffset"), 0),
                           integer(field(packed, "byteLength"), 0), index);
      return unpack_meshopt({.view = index,
                             .count = (size_t)integer(field(packed, "count"), 0),
                             .stride = (size_t)integer(field(packed, "byteStride"), 0),
                             .mode = text(field(packed, "mode")),
                             .filter = text(field(packed, "filter"))},
                            source);
    }
  return slice(view.buffer, view.byteOffset, view.byteLength, index);
}

bytes document::view(int index) {
  if (!item(read_views, index, "buffer view").data())
    read_views[index] = read_view(index);
  return read_views[index];
}

void check_index(int index, size_t count, const char *kind) {
  if (index < 0 || (size_t)index >= count)
    refuse("bad-file", "it refers to %s %d, and has only %zu", kind, index, count);
}

const Value &extension(const tinygltf::ExtensionMap &extensions, const char *name) {
  auto found = extensions.empty() ? extensions.end() : extensions.find(name);
  return found == extensions.end() ? NOTHING : found->second;
}

const Value &field(const Value &object, const char *key) {
  return object.IsObject() ? object.Get(key) : NOTHING;
}

const Value::Array &elements(const Value &list) {
  return list.Get<Value::Array>();
}

double number(const Value &value, double otherwise) {
  return value.IsNumber() ? value.GetNumberAsDouble() : otherwise;
}

int integer(const Value &value, int otherwise) {
  return value.IsInt() ? value.GetNumberAsInt() : otherwise;
}

std::string text(const Value &value) {
  return value.Get<std::string>();
}

const char *keep(const std::string &text) {
  return model_text("%s", text.c_str());
}

const float *keep(const std::vector<double> &numbers) {
  float *floats = MODEL_NEW(float, numbers.size());
  std::copy(numbers.begin(), numbers.end(), floats);
  return floats;
}

} // namespace gltf
