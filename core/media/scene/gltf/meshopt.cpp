#include "media/scene/gltf/meshopt.h"

#include "media/scene/gltf/meshopt_newer.h"
#include "media/scene/reader.h"

#if HAS_MESHOPT
#include <meshoptimizer.h>
#endif

namespace gltf {

#if HAS_MESHOPT

namespace {

using decoder = int (*)(void *to, size_t count, size_t stride, const unsigned char *from, size_t size);
using filter = void (*)(void *values, size_t count, size_t stride);

int decode_attributes(void *to, size_t count, size_t stride, const unsigned char *from, size_t size) {
  if (size && from[0] == NEWER_ATTRIBUTES_MARK)
    return !decode_newer_attributes(static_cast<uint8_t *>(to), count, stride, from, size);
  return meshopt_decodeVertexBuffer(to, count, stride, from, size);
}

/* The library only asserts what these two check. */
decoder decoder_of(const packing &packing) {
  size_t stride = packing.stride;
  if (packing.mode == "ATTRIBUTES" && stride && stride % 4 == 0 && stride <= 256)
    return decode_attributes;
  if (packing.mode == "TRIANGLES" && (stride == 2 || stride == 4) && packing.count % 3 == 0)
    return meshopt_decodeIndexBuffer;
  if (packing.mode == "INDICES" && (stride == 2 || stride == 4))
    return meshopt_decodeIndexSequence;
  refuse("bad-file", "its buffer view %d cannot hold %zu items of %zu bytes in meshopt's mode \"%s\"",
         packing.view, packing.count, stride, packing.mode.c_str());
}

filter filter_of(const packing &packing) {
  size_t stride = packing.stride;
  if (packing.filter.empty() || packing.filter == "NONE")
    return nullptr;
  if (packing.filter == "OCTAHEDRAL" && (stride == 4 || stride == 8))
    return meshopt_decodeFilterOct;
  if (packing.filter == "QUATERNION" && stride == 8)
    return meshopt_decodeFilterQuat;
  if (packing.filter == "EXPONENTIAL" && stride % 4 == 0)
    return meshopt_decodeFilterExp;
  if (packing.filter == "COLOR" && (stride == 4 || stride == 8))
    return decode_color_filter;
  refuse("bad-file", "its buffer view %d cannot take meshopt's filter \"%s\" with a stride of %zu",
         packing.view, packing.filter.c_str(), stride);
}

} // namespace

bytes unpack_meshopt(const packing &packing, bytes source) {
  decoder decode = decoder_of(packing);
  filter finish = filter_of(packing);
  if (packing.count > MOST_VERTICES)
    refuse("limit", "its buffer view %d claims %zu items", packing.view, packing.count);
  char *values = static_cast<char *>(model_alloc(packing.count, packing.stride));
  if (decode(values, packing.count, packing.stride, reinterpret_cast<const uint8_t *>(source.data()),
             source.size()))
    refuse("bad-file", "the meshopt data of its buffer view %d is damaged", packing.view);
  if (finish)
    finish(values, packing.count, packing.stride);
  return {values, packing.count * packing.stride};
}

#else

/* Nothing comes here, since the sieve leaves the extension out. */
bytes unpack_meshopt(const packing &, bytes) {
  refuse("unsupported", "this Weft was built without meshoptimizer");
}

#endif

} // namespace gltf
