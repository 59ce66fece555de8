/* Copying between FFmpeg's Vulkan frames and Weft's memory, on a device of FFmpeg's own. It takes none of
 * FFmpeg's locks, so the codec must have no threads of its own. */
#include "base/frame_copier.h"
#include "weft/error.h"

#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_vulkan.h>
#include <libavutil/log.h>
#include <unistd.h>

#define OWN_MEMORY VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
#define COPYING (VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)

/* A copy waits for its decoder, and nothing else. */
static const uint64_t PATIENCE_NS = 30000000000;

typedef struct vulkan_copier {
  frame_copier copier;
  VkDevice device;
  uint32_t family;
  VkQueue queue;
  VkCommandPool pool;
  VkCommandBuffer commands;
  VkFence ended;
} vulkan_copier;

static int checked(VkResult result) {
  if (result == VK_SUCCESS)
    return 0;
  av_log(NULL, AV_LOG_ERROR, "Vulkan result %d\n", result);
  return AVERROR_EXTERNAL;
}

/* ---- Opening ---- */

/* A queue that only copies may be unable to stop at the edge of a picture that is smaller than its image. */
static int compute_family(const AVVulkanDeviceContext *context) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(59, 34, 100)
  for (int i = 0; i < context->nb_qf; i++)
    if (context->qf[i].flags & VK_QUEUE_COMPUTE_BIT)
      return context->qf[i].idx;
  return -1;
#else
  return context->queue_family_comp_index;
#endif
}

static VkDeviceQueueCreateFlags queue_flags(const AVVulkanDeviceContext *context) {
#ifdef FF_API_VULKAN_SYNC_QUEUES
  return context->queue_flags;
#else
  (void)context;
  return 0;
#endif
}

/* An opaque descriptor means something only to the same driver on the same GPU. */
static bool is_same_gpu(const AVVulkanDeviceContext *context, const gpu_identity *gpu) {
  VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            .pNext = &ids};
  vkGetPhysicalDeviceProperties2(context->phys_dev, &properties);
  return !memcmp(ids.deviceUUID, gpu->device_id, GPU_ID_BYTES) &&
         !memcmp(ids.driverUUID, gpu->driver_id, GPU_ID_BYTES);
}

static int make_commands(vulkan_copier *copier) {
  VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                  .queueFamilyIndex = copier->family};
  AV_TRY(checked(vkCreateCommandPool(copier->device, &pool, NULL, &copier->pool)));
  VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = copier->pool,
                                        .commandBufferCount = 1};
  AV_TRY(checked(vkAllocateCommandBuffers(copier->device, &buffer, &copier->commands)));
  VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  return checked(vkCreateFence(copier->device, &fence, NULL, &copier->ended));
}

static int open_device(vulkan_copier *copier, const gpu_identity *gpu) {
  char index[16];
  snprintf(index, sizeof index, "%u", gpu->index);
  AV_TRY(av_hwdevice_ctx_create(&copier->copier.device, AV_HWDEVICE_TYPE_VULKAN, index, NULL, 0));
  const AVVulkanDeviceContext *context = ((AVHWDeviceContext *)copier->copier.device->data)->hwctx;
  int family = compute_family(context);
  if (family < 0 || !is_same_gpu(context, gpu))
    return AVERROR(ENODEV);
  copier->device = context->act_dev;
  copier->family = (uint32_t)family;
  VkDeviceQueueInfo2 queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
                              .flags = queue_flags(context),
                              .queueFamilyIndex = copier->family};
  vkGetDeviceQueue2(copier->device, &queue, &copier->queue);
  return make_commands(copier);
}

static void close_copier(frame_copier *base) {
  vulkan_copier *copier = (vulkan_copier *)base;
  if (copier->device) {
    vkDestroyFence(copier->device, copier->ended, NULL);
    vkDestroyCommandPool(copier->device, copier->pool, NULL);
  }
  av_buffer_unref(&base->device);
  free(copier);
}

/* ---- Memory ---- */

static int import(frame_copier *base, int descriptor, gpu_allocation allocation, imported_memory *memory) {
  VkDevice device = ((vulkan_copier *)base)->device;
  VkDeviceMemory handle;
  VkBuffer made;
  VkImportMemoryFdInfoKHR source = {
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, .handleType = OWN_MEMORY, .fd = descriptor};
  VkMemoryAllocateInfo whole = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                .pNext = &source,
                                .allocationSize = allocation.bytes,
                                .memoryTypeIndex = allocation.type};
  int result = checked(vkAllocateMemory(device, &whole, NULL, &handle));
  if (result < 0) {
    close(descriptor);
    return result;
  }
  memory->handle = (uint64_t)handle;
  VkExternalMemoryBufferCreateInfo external = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                               .handleTypes = OWN_MEMORY};
  VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = &external,
                               .size = allocation.bytes,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  AV_TRY(checked(vkCreateBuffer(device, &buffer, NULL, &made)));
  memory->buffer = (uint64_t)made;
  return checked(vkBindBufferMemory(device, made, handle, 0));
}

static void forget(frame_copier *base, imported_memory memory) {
  VkDevice device = ((vulkan_copier *)base)->device;
  vkDestroyBuffer(device, (VkBuffer)memory.buffer, NULL);
  vkFreeMemory(device, (VkDeviceMemory)memory.handle, NULL);
}

/* ---- Copying ---- */

static AVVkFrame *images_of(const frame_copy *copy) {
  return (AVVkFrame *)copy->frame->data[0];
}

/* A frame is one image of several planes, or an image for each. */
static uint32_t image_count(const frame_copy *copy) {
  return copy->plane_count > 1 && images_of(copy)->img[1] ? (uint32_t)copy->plane_count : 1;
}

static VkBuffer buffer_of(const frame_copy *copy) {
  return (VkBuffer)copy->memory.buffer;
}

/* Takes the buffer from Weft's device, or hands it back. */
static void record_handover(const vulkan_copier *copier, const frame_copy *copy, bool taking) {
  VkBufferMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                   .srcAccessMask = taking ? 0 : COPYING,
                                   .dstAccessMask = taking ? COPYING : 0,
                                   .srcQueueFamilyIndex = taking ? VK_QUEUE_FAMILY_EXTERNAL : copier->family,
                                   .dstQueueFamilyIndex = taking ? copier->family : VK_QUEUE_FAMILY_EXTERNAL,
                                   .buffer = buffer_of(copy),
                                   .size = VK_WHOLE_SIZE};
  vkCmdPipelineBarrier(copier->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 1, &barrier, 0, NULL);
}

/* The general layout serves for copies both ways, and is the one that a dma-buf's other users expect. FFmpeg
 * reads from the frame which layout to take it back from. */
static void record_layout(const vulkan_copier *copier, AVVkFrame *images, uint32_t index) {
  VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = COPYING,
      .oldLayout = images->layout[index],
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = images->img[index],
      .subresourceRange = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1}};
  vkCmdPipelineBarrier(copier->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       0, 0, NULL, 0, NULL, 1, &barrier);
  images->layout[index] = barrier.newLayout;
  images->access[index] = barrier.dstAccessMask;
}

static void record_plane(const vulkan_copier *copier, const frame_copy *copy, int plane) {
  plane_place place = copy->planes[plane];
  bool has_own_image = image_count(copy) == (uint32_t)copy->plane_count;
  VkImage image = images_of(copy)->img[has_own_image ? plane : 0];
  VkImageAspectFlags aspect =
      has_own_image ? VK_IMAGE_ASPECT_COLOR_BIT : VK_IMAGE_ASPECT_PLANE_0_BIT << plane;
  VkBufferImageCopy region = {.bufferOffset = place.offset,
                              .bufferRowLength = place.stride / place.sample_bytes,
                              .imageSubresource = {.aspectMask = aspect, .layerCount = 1},
                              .imageExtent = {place.width, place.height, 1}};
  if (copy->to_frame)
    vkCmdCopyBufferToImage(copier->commands, buffer_of(copy), image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  else
    vkCmdCopyImageToBuffer(copier->commands, image, VK_IMAGE_LAYOUT_GENERAL, buffer_of(copy), 1, &region);
}

static int record(const vulkan_copier *copier, const frame_copy *copy) {
  VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                   .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  AV_TRY(checked(vkBeginCommandBuffer(copier->commands, &once)));
  record_handover(copier, copy, true);
  for (uint32_t i = 0; i < image_count(copy); i++)
    record_layout(copier, images_of(copy), i);
  if (!copy->to_frame)
    vkCmdUpdateBuffer(copier->commands, buffer_of(copy), 0, copy->header_bytes, copy->header);
  for (int i = 0; i < copy->plane_count; i++)
    record_plane(copier, copy, i);
  record_handover(copier, copy, false);
  return checked(vkEndCommandBuffer(copier->commands));
}

/* Whoever uses one of FFmpeg's images waits for its timeline, and raises that by one. */
static int submit(const vulkan_copier *copier, const frame_copy *copy) {
  AVVkFrame *images = images_of(copy);
  uint32_t count = image_count(copy);
  uint64_t raised[4];
  VkPipelineStageFlags stages[4];
  for (uint32_t i = 0; i < count; i++) {
    raised[i] = images->sem_value[i] + 1;
    stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  }
  VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                          .waitSemaphoreValueCount = count,
                                          .pWaitSemaphoreValues = images->sem_value,
                                          .signalSemaphoreValueCount = count,
                                          .pSignalSemaphoreValues = raised};
  VkSubmitInfo submission = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .pNext = &values,
                             .waitSemaphoreCount = count,
                             .pWaitSemaphores = images->sem,
                             .pWaitDstStageMask = stages,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &copier->commands,
                             .signalSemaphoreCount = count,
                             .pSignalSemaphores = images->sem};
  AV_TRY(checked(vkQueueSubmit(copier->queue, 1, &submission, copier->ended)));
  memcpy(images->sem_value, raised, count * sizeof *raised);
  return 0;
}

static int copy_frame(frame_copier *base, const frame_copy *copy) {
  const vulkan_copier *copier = (vulkan_copier *)base;
  AV_TRY(record(copier, copy));
  AV_TRY(submit(copier, copy));
  AV_TRY(checked(vkWaitForFences(copier->device, 1, &copier->ended, true, PATIENCE_NS)));
  return checked(vkResetFences(copier->device, 1, &copier->ended));
}

static frame_copier *open_copier(const gpu_identity *gpu) {
  vulkan_copier *copier = calloc(1, sizeof *copier);
  if (!copier)
    return NULL;
  copier->copier =
      (frame_copier){.import = import, .forget = forget, .copy = copy_frame, .close = close_copier};
  if (open_device(copier, gpu) >= 0)
    return &copier->copier;
  close_copier(&copier->copier);
  return NULL;
}

WEFT_API copier_opener *const weft_open_copier = open_copier;
