/* Samplers, each made when first needed and kept by its device. */
#include "graph/sampler.h"
#include "gpu/resource.h"

#include <stdlib.h>

struct gpu_sampler {
  uint32_t key;
  VkSampler handle;
  gpu_sampler *next;
};

bool format_filters(const weft_device *device, weft_format format) {
  return device->formats[format] & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
}

VkFilter resource_filter(const gpu_resource *image, weft_filter filter) {
  bool linear = filter == WEFT_FILTER_LINEAR && format_filters(image->device, image->shape.format);
  return linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
}

static VkSamplerCreateInfo describe(const weft_bind *settings, bool shadow) {
  static const VkSamplerAddressMode wraps[] = {[WEFT_WRAP_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                               [WEFT_WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                               [WEFT_WRAP_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                                               [WEFT_WRAP_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
  static const VkFilter filters[] = {
      [WEFT_FILTER_LINEAR] = VK_FILTER_LINEAR, [WEFT_FILTER_NEAREST] = VK_FILTER_NEAREST};
  bool blends_mips = bind_filter_of(settings, SAMPLER_MIP) == WEFT_FILTER_LINEAR;
  return (VkSamplerCreateInfo){.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                               .magFilter = filters[bind_filter_of(settings, SAMPLER_MAGNIFY)],
                               .minFilter = filters[bind_filter_of(settings, SAMPLER_MINIFY)],
                               .mipmapMode = blends_mips ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                         : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                               .addressModeU = wraps[bind_wrap(settings, 0)],
                               .addressModeV = wraps[bind_wrap(settings, 1)],
                               .addressModeW = wraps[bind_wrap(settings, 2)],
                               .anisotropyEnable = bind_anisotropy(settings) > 1,
                               .maxAnisotropy = (float)bind_anisotropy(settings),
                               .compareEnable = shadow,
                               .compareOp = native_compare(settings->compare),
                               .maxLod = VK_LOD_CLAMP_NONE};
}

/* Another thread may add its like meanwhile, and then both stay. */
static weft_status add_sampler(weft_device *device, const VkSamplerCreateInfo *info, uint32_t key,
                               VkSampler *sampler, weft_error *error) {
  gpu_sampler *added = malloc(sizeof *added);
  if (!added)
    return fail_memory(error);
  VkResult result = vkCreateSampler(device->handle, info, NULL, sampler);
  if (result != VK_SUCCESS) {
    free(added);
    return gpu_result(device, result, "creating a sampler", error);
  }
  *added = (gpu_sampler){.key = key, .handle = *sampler, .next = device->samplers};
  while (!atomic_compare_exchange_weak(&device->samplers, &added->next, added))
    continue;
  return WEFT_OK;
}

weft_status sampler_find(weft_device *device, const weft_bind *bind, bool shadow, bool filters,
                         VkSampler *sampler, weft_error *error) {
  /* Comparisons filter on every depth format. */
  weft_bind settings = {.filter = filters || shadow ? bind->filter : WEFT_FILTER_NEAREST,
                        .wrap = bind->wrap,
                        .compare = shadow ? bind->compare : WEFT_COMPARE_LESS_EQUAL};
  uint32_t key = bind_sampler_key(&settings) << 1 | shadow;
  for (const gpu_sampler *known = device->samplers; known; known = known->next)
    if (known->key == key) {
      *sampler = known->handle;
      return WEFT_OK;
    }
  VkSamplerCreateInfo info = describe(&settings, shadow);
  return add_sampler(device, &info, key, sampler, error);
}

void samplers_destroy(weft_device *device) {
  for (gpu_sampler *each = device->samplers, *next; each; each = next) {
    next = each->next;
    vkDestroySampler(device->handle, each->handle, NULL);
    free(each);
  }
}
