/* Views of images and of texel buffers, each made when first needed. */
#include "base/hash.h"
#include "gpu/resource.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const image_view *view) {
  return hash_bytes(2 * (uint64_t)view->type + view->target, &view->parts, sizeof view->parts);
}

static const image_view *find_view(const gpu_resource *image, const image_view *wanted) {
  const image_view *known = image->views;
  for (uint64_t bits = hash_of(wanted); known; known = known->branches[bits & 1], bits >>= 1)
    if (known->type == wanted->type && known->target == wanted->target &&
        !memcmp(&known->parts, &wanted->parts, sizeof known->parts))
      break;
  return known;
}

/* Another thread may have added its like meanwhile, and then both stay. */
static void add_view(gpu_resource *image, image_view *added) {
  _Atomic(image_view *) *place = &image->views;
  image_view *there = NULL;
  for (uint64_t bits = hash_of(added); !atomic_compare_exchange_strong(place, &there, added); bits >>= 1) {
    place = &there->branches[bits & 1];
    there = NULL;
  }
}

weft_status resource_view(gpu_resource *image, part_range parts, VkImageViewType type, bool target,
                          VkImageView *view, weft_error *error) {
  target &= resource_has_stencil(&image->shape);
  const image_view *known = find_view(image, &(image_view){.parts = parts, .type = type, .target = target});
  if (known) {
    *view = known->handle;
    return WEFT_OK;
  }
  VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                .image = image->image,
                                .viewType = type,
                                .format = native_format(image->shape.format),
                                .subresourceRange = native_range(&image->shape, parts)};
  info.subresourceRange.aspectMask &= target ? ~(VkFlags)0 : ~(VkFlags)VK_IMAGE_ASPECT_STENCIL_BIT;
  image_view *added = malloc(sizeof *added);
  if (!added)
    return fail_memory(error);
  VkResult result = vkCreateImageView(image->device->handle, &info, NULL, view);
  if (result == VK_SUCCESS) {
    *added = (image_view){.handle = *view, .parts = parts, .type = type, .target = target};
    add_view(image, added);
  } else {
    free(added);
  }
  return gpu_result(image->device, result, "creating an image view", error);
}

weft_status resource_texel_view(gpu_resource *buffer, weft_format format, VkBufferView *view,
                                weft_error *error) {
  for (const texel_view *known = buffer->texel_views; known; known = known->next)
    if (known->format == format) {
      *view = known->handle;
      return WEFT_OK;
    }
  uint64_t texel = weft_format_describe(format)->bytes;
  VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                 .buffer = buffer->buffer,
                                 .format = native_format(format),
                                 .range = buffer->shape.bytes / texel * texel};
  texel_view *added = malloc(sizeof *added);
  if (!added)
    return fail_memory(error);
  VkResult result = vkCreateBufferView(buffer->device->handle, &info, NULL, view);
  if (result != VK_SUCCESS) {
    free(added);
    return gpu_result(buffer->device, result, "creating a view of texels", error);
  }
  *added = (texel_view){.handle = *view, .format = format, .next = buffer->texel_views};
  while (!atomic_compare_exchange_weak(&buffer->texel_views, &added->next, added))
    continue;
  return WEFT_OK;
}

void texel_views_destroy(gpu_resource *buffer) {
  for (texel_view *each = buffer->texel_views, *next; each; each = next) {
    next = each->next;
    vkDestroyBufferView(buffer->device->handle, each->handle, NULL);
    free(each);
  }
}
