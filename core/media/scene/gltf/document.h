/* A glTF as tinygltf has parsed it. Its values have the right types, but no index in it has been checked. */
#ifndef WEFT_MEDIA_SCENE_GLTF_DOCUMENT_H
#define WEFT_MEDIA_SCENE_GLTF_DOCUMENT_H

#include "media/scene/gltf/sieve.h"
#include "media/scene/reader.h"

#include <tiny_gltf.h>

namespace gltf {

using tinygltf::Value;

class document {
public:
  explicit document(const char *path);

  /* Each is read, or decompressed, when it is first asked for. */
  bytes buffer(int index);
  bytes view(int index);

  tinygltf::Model json;
  std::vector<resource> images;
  std::string folder; /* empty, or ending in a slash */

private:
  bytes read_buffer(int index);
  bytes read_view(int index);
  bytes slice(int buffer_index, size_t offset, size_t length, int view_index);

  bytes binary;
  std::vector<resource> buffers;
  std::vector<bytes> read_buffers, read_views;
};

/* Refuses an index that is out of range. `kind` is what the list holds, such as "node". */
void check_index(int index, size_t count, const char *kind);

template <typename type> const type &item(const std::vector<type> &list, int index, const char *kind) {
  check_index(index, list.size(), kind);
  return list[index];
}

/* These take a value of any type, and give null, or `otherwise`, for what is missing. */
const Value &extension(const tinygltf::ExtensionMap &extensions, const char *name);
const Value &field(const Value &object, const char *key);
const Value::Array &elements(const Value &list);
double number(const Value &value, double otherwise);
int integer(const Value &value, int otherwise);
std::string text(const Value &value);

/* Copies of texts and numbers for the model. */
const char *keep(const std::string &text);
const float *keep(const std::vector<double> &numbers);

} // namespace gltf

#endif
