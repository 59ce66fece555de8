/* EXT_meshopt_compression and KHR_meshopt_compression. */
#ifndef WEFT_MEDIA_SCENE_GLTF_MESHOPT_H
#define WEFT_MEDIA_SCENE_GLTF_MESHOPT_H

#include "media/scene/gltf/files.h"

namespace gltf {

struct packing {
  int view;
  size_t count, stride;
  std::string mode, filter;
};

bytes unpack_meshopt(const packing &packing, bytes source);

} // namespace gltf

#endif
