/* Preloaded by spec/faults_spec.lua. WEFT_FAULT="NAME N" makes that Vulkan call fail from its N-th use on.
 * WEFT_FAULT=textureCompressionBC takes that feature from every device, and WEFT_FAULT=filter the linear
 * filtering of rgba32f. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Vulkan's results. Its types are left opaque, since only gpu/ includes its header. */
enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };

#define FAILING(name, result)                                                                                \
  __attribute__((visibility("default"))) int name(void *a, void *b, void *c, void *d) {                      \
    static atomic_long uses;                                                                                 \
    const char *fault = getenv("WEFT_FAULT");                                                                \
    if (fault && !strncmp(fault, #name " ", sizeof #name) &&                                                 \
        ++uses >= strtol(fault + sizeof #name, NULL, 10))                                                    \
      return result;                                                                                         \
    int (*real)(void *, void *, void *, void *);                                                             \
    *(void **)&real = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), #name);                                      \
    return real(a, b, c, d);                                                                                 \
  }

FAILING(vkAllocateMemory, OUT_OF_DEVICE_MEMORY)
FAILING(vkQueueSubmit2, DEVICE_LOST)

/* The start of a VkPhysicalDeviceFeatures2. */
typedef struct features {
  uint32_t type;
  void *next;
  uint32_t earlier[22], compression_bc;
} features;

__attribute__((visibility("default"))) void vkGetPhysicalDeviceFeatures2(void *device, features *found) {
  void (*real)(void *, features *);
  *(void **)&real = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetPhysicalDeviceFeatures2");
  real(device, found);
  const char *fault = getenv("WEFT_FAULT");
  if (fault && !strcmp(fault, "textureCompressionBC"))
    found->compression_bc = 0;
}

enum { RGBA32F = 109, FILTERS_LINEARLY = 0x1000 };

/* A VkFormatProperties. */
typedef struct format_features {
  uint32_t linear_tiling, optimal_tiling, buffer;
} format_features;

__attribute__((visibility("default"))) void vkGetPhysicalDeviceFormatProperties(void *device, int format,
                                                                                format_features *found) {
  void (*real)(void *, int, format_features *);
  *(void **)&real = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetPhysicalDeviceFormatProperties");
  real(device, format, found);
  const char *fault = getenv("WEFT_FAULT");
  if (fault && !strcmp(fault, "filter") && format == RGBA32F)
    found->optimal_tiling &= ~(uint32_t)FILTERS_LINEARLY;
}
