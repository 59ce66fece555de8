/* Loading the module that copies FFmpeg's Vulkan frames. It is loaded on first use, and stays. */
#include "base/home.h"
#include "gpu/gpu.h"

#include <dlfcn.h>

frame_copier *gpu_open_copier(const gpu_identity *gpu) {
  char library[PATH_MAX];
  home_path("video-copier.so", library);
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  copier_opener *const *open = handle ? dlsym(handle, "weft_open_copier") : NULL;
  return open ? (*open)(gpu) : NULL;
}
