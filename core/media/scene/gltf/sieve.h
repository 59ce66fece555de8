/* What comes before tinygltf.
 *
 * Left alone, tinygltf 2.7 takes a value of the wrong type, such as 1.0 for an index, to be missing, wraps
 * large numbers, and skips a primitive or a channel that it cannot read, all with no word. It refuses the
 * valid files that have indices with no buffer view, a buffer with no URI, or a picture of a newer type. And
 * it copies every buffer and picture. So it is given only properties whose types are checked, and no buffers
 * or images. */
#ifndef WEFT_MEDIA_SCENE_GLTF_SIEVE_H
#define WEFT_MEDIA_SCENE_GLTF_SIEVE_H

#include "media/scene/gltf/files.h"

#include <vector>

namespace gltf {

/* A buffer or an image. */
struct resource {
  std::string_view uri; /* empty if it has none */
  int view = -1;
  size_t length = 0;
};

struct sieved {
  std::string json; /* a primitive's `indices` and a buffer view's `byteStride` are now their `extras` */
  std::vector<resource> buffers, images;
};

/* It also checks the version and the extensions, and leaves out those that Weft lacks. */
sieved sieve(bytes json);

} // namespace gltf

#endif
