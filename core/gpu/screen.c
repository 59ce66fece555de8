/* A window's swapchain. A finished frame's image is copied into it on the render queue. */
#include "gpu/record.h"

#include <stdlib.h>

/* VK_KHR_xlib_surface, whose own header needs Xlib's. */
typedef struct xlib_surface_info {
  VkStructureType type;
  const void *next;
  VkFlags flags;
  void *display;
  unsigned long window;
} xlib_surface_info;

typedef VkResult create_xlib_surface(VkInstance, const xlib_surface_info *, const void *, VkSurfaceKHR *);

enum { MOST_IMAGES = 8 };

#define WHITE_NITS 203
#define DOING "presenting"
#define PATIENCE_NS UINT64_C(100000000) /* a hidden window may never give an image, or show one */

struct gpu_screen {
  weft_device *device;
  gpu_queue *queue;
  VkSurfaceKHR surface;
  VkSurfaceFormatKHR format;
  weft_space space;
  float peak_nits; /* as the swapchain was last told */
  VkSwapchainKHR swapchain;
  VkExtent2D extent;
  VkImage images[MOST_IMAGES];
  VkSemaphore acquired, copied[MOST_IMAGES];
  VkFence idle;
  VkCommandPool pool;
  VkCommandBuffer buffer;
  uint64_t presents;
  bool stale;
};

static VkResult create_objects(gpu_screen *screen) {
  VkDevice device = screen->device->handle;
  VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
  VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .queueFamilyIndex = screen->queue->place.family};
  VkResult result = vkCreateSemaphore(device, &semaphore, NULL, &screen->acquired);
  for (int i = 0; i < MOST_IMAGES && !result; i++)
    result = vkCreateSemaphore(device, &semaphore, NULL, &screen->copied[i]);
  result = result ? result : vkCreateFence(device, &fence, NULL, &screen->idle);
  result = result ? result : vkCreateCommandPool(device, &pool, NULL, &screen->pool);
  VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = screen->pool,
                                        .commandBufferCount = 1};
  return result ? result : vkAllocateCommandBuffers(device, &buffer, &screen->buffer);
}

/* The image is encoded already, so it wants a format that encodes nothing. */
static void choose_format(gpu_screen *screen) {
  static const struct {
    VkSurfaceFormatKHR format;
    weft_space space;
  } best_last[] = {
      {{VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}, WEFT_SPACE_SRGB},
      {{VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}, WEFT_SPACE_SRGB},
      {{VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT}, WEFT_SPACE_PQ},
      {{VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT}, WEFT_SPACE_PQ},
      {{VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT}, WEFT_SPACE_LINEAR}};
  VkSurfaceFormatKHR offered[64] = {0};
  uint32_t count = COUNT_OF(offered);
  vkGetPhysicalDeviceSurfaceFormatsKHR(screen->device->adapter.handle, screen->surface, &count, offered);
  screen->format = offered[0];
  screen->space = WEFT_SPACE_SRGB;
  for (size_t rank = 0; rank < COUNT_OF(best_last); rank++)
    for (uint32_t i = 0; i < count; i++)
      if (offered[i].format == best_last[rank].format.format &&
          offered[i].colorSpace == best_last[rank].format.colorSpace) {
        screen->format = offered[i];
        screen->space = best_last[rank].space;
      }
}

weft_space gpu_screen_space(const gpu_screen *screen) {
  return screen->space;
}

weft_status gpu_screen_create(weft_device *device, const weft_window *window, gpu_screen **screen,
                              weft_error *error) {
  gpu_screen *made = *screen = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (gpu_screen){.device = device, .queue = &device->queues[0], .stale = true};
  if (!device->presents)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a run with a window needs a device made with `presents`");
  create_xlib_surface *create =
      (create_xlib_surface *)vkGetInstanceProcAddr(device->instance->handle, "vkCreateXlibSurfaceKHR");
  xlib_surface_info info = {VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, NULL, 0, window->x11_display,
                            window->x11_window};
  TRY(gpu_result(device, create(device->instance->handle, &info, NULL, &made->surface), DOING, error));
  VkBool32 can = false;
  vkGetPhysicalDeviceSurfaceSupportKHR(device->adapter.handle, made->queue->place.family, made->surface,
                                       &can);
  if (!can)
    return fail(error, WEFT_DEVICE, NOWHERE,
                "the device %s cannot draw on this display; pick another with --device",
                device->adapter.info.name);
  choose_format(made);
  return gpu_result(device, create_objects(made), DOING, error);
}

static void drop_swapchain(gpu_screen *screen) {
  if (!screen->swapchain)
    return;
  uv_mutex_lock(&screen->queue->lock);
  vkQueueWaitIdle(screen->queue->handle);
  uv_mutex_unlock(&screen->queue->lock);
  vkDestroySwapchainKHR(screen->device->handle, screen->swapchain, NULL);
  screen->swapchain = VK_NULL_HANDLE;
}

void gpu_screen_destroy(gpu_screen *screen) {
  if (!screen)
    return;
  VkDevice device = screen->device->handle;
  drop_swapchain(screen);
  vkDestroySemaphore(device, screen->acquired, NULL);
  for (int i = 0; i < MOST_IMAGES; i++)
    vkDestroySemaphore(device, screen->copied[i], NULL);
  vkDestroyFence(device, screen->idle, NULL);
  vkDestroyCommandPool(device, screen->pool, NULL);
  if (screen->surface)
    vkDestroySurfaceKHR(screen->device->instance->handle, screen->surface, NULL);
  free(screen);
}

static void describe_mastering(gpu_screen *screen, float peak_nits) {
  VkHdrMetadataEXT metadata = {.sType = VK_STRUCTURE_TYPE_HDR_METADATA_EXT,
                               .displayPrimaryRed = {0.708F, 0.292F},
                               .displayPrimaryGreen = {0.17F, 0.797F},
                               .displayPrimaryBlue = {0.131F, 0.046F},
                               .whitePoint = {0.3127F, 0.329F},
                               .maxLuminance = peak_nits,
                               .maxContentLightLevel = peak_nits};
  if (screen->space != WEFT_SPACE_SRGB && screen->device->set_mastering && peak_nits != screen->peak_nits)
    screen->device->set_mastering(screen->device->handle, 1, &screen->swapchain, &metadata);
  screen->peak_nits = peak_nits;
}

/* A window with no area gets none. */
static VkResult renew_swapchain(gpu_screen *screen) {
  VkSurfaceCapabilitiesKHR can;
  drop_swapchain(screen);
  VkResult result =
      vkGetPhysicalDeviceSurfaceCapabilitiesKHR(screen->device->adapter.handle, screen->surface, &can);
  if (result || !can.currentExtent.width || !can.currentExtent.height)
    return result;
  VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .surface = screen->surface,
      .minImageCount = can.minImageCount,
      .imageFormat = screen->format.format,
      .imageColorSpace = screen->format.colorSpace,
      .imageExtent = can.currentExtent,
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
      .preTransform = can.currentTransform,
      .compositeAlpha =
          (VkCompositeAlphaFlagBitsKHR)(can.supportedCompositeAlpha & -can.supportedCompositeAlpha),
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
      .clipped = true};
  screen->extent = can.currentExtent;
  screen->stale = false;
  screen->peak_nits = 0;
  uint32_t count = 0;
  result = vkCreateSwapchainKHR(screen->device->handle, &info, NULL, &screen->swapchain);
  result = result ? result : vkGetSwapchainImagesKHR(screen->device->handle, screen->swapchain, &count, NULL);
  if (result || count > MOST_IMAGES)
    return result ? result : VK_ERROR_INITIALIZATION_FAILED;
  return vkGetSwapchainImagesKHR(screen->device->handle, screen->swapchain, &count, screen->images);
}

static void record_present(const gpu_screen *screen, gpu_resource *from, VkImage image) {
  gpu_resource target = {.device = screen->device,
                         .image = image,
                         .shape = {.kind = RESOURCE_IMAGE,
                                   .width = screen->extent.width,
                                   .height = screen->extent.height,
                                   .slices = 1,
                                   .mips = 1,
                                   .layers = 1}};
  VkImageMemoryBarrier2 transition =
      image_transition(&target, &(plan_barrier){.parts = {0, 1, 0, 1},
                                                .from = {SYNC_ALL, ACCESS_ALL},
                                                .to = {SYNC_ALL, ACCESS_ALL},
                                                .from_layout = LAYOUT_UNDEFINED});
  VkMemoryBarrier2 everything = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                 NULL,
                                 transition.srcStageMask,
                                 transition.srcAccessMask,
                                 transition.dstStageMask,
                                 transition.dstAccessMask};
  VkDependencyInfo dependency = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                 .memoryBarrierCount = 1,
                                 .pMemoryBarriers = &everything,
                                 .imageMemoryBarrierCount = 1,
                                 .pImageMemoryBarriers = &transition};
  vkCmdPipelineBarrier2(screen->buffer, &dependency);
  record_scale(screen->buffer, region_whole(from), region_whole(&target), WEFT_FILTER_NEAREST);
  transition.oldLayout = VK_IMAGE_LAYOUT_GENERAL;
  transition.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
  vkCmdPipelineBarrier2(screen->buffer, &dependency);
}

/* Returns when the copy is done, so that the frame's image is free. */
static VkResult copy_and_present(gpu_screen *screen, gpu_resource *from, uint32_t index) {
  VkDevice device = screen->device->handle;
  vkResetCommandPool(device, screen->pool, 0);
  vkResetFences(device, 1, &screen->idle);
  vkBeginCommandBuffer(screen->buffer,
                       &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
  record_present(screen, from, screen->images[index]);
  VkResult result = vkEndCommandBuffer(screen->buffer);
  VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         NULL,
                         1,
                         &screen->acquired,
                         &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                         1,
                         &screen->buffer,
                         1,
                         &screen->copied[index]};
  VkPresentIdKHR id = {VK_STRUCTURE_TYPE_PRESENT_ID_KHR, NULL, 1, &(uint64_t){++screen->presents}};
  VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                              gpu_screen_has_feedback(screen) ? &id : NULL,
                              1,
                              &screen->copied[index],
                              1,
                              &screen->swapchain,
                              &index,
                              NULL};
  uv_mutex_lock(&screen->queue->lock);
  result = result ? result : vkQueueSubmit(screen->queue->handle, 1, &submit, screen->idle);
  VkResult shown = result ? result : vkQueuePresentKHR(screen->queue->handle, &present);
  uv_mutex_unlock(&screen->queue->lock);
  result = result ? result : vkWaitForFences(device, 1, &screen->idle, true, 100 * PATIENCE_NS);
  return result == VK_TIMEOUT ? VK_ERROR_DEVICE_LOST : result ? result : shown;
}

bool gpu_screen_has_feedback(const gpu_screen *screen) {
  return screen->device->wait_for_present;
}

weft_status gpu_screen_present(gpu_screen *screen, gpu_resource *image, float headroom, bool *seen,
                               weft_error *error) {
  weft_device *device = screen->device;
  uint32_t index;
  *seen = false;
  if (screen->stale)
    TRY(gpu_result(device, renew_swapchain(screen), DOING, error));
  if (!screen->swapchain)
    return WEFT_OK;
  describe_mastering(screen, WHITE_NITS * MAX(headroom, 1));
  VkResult result = vkAcquireNextImageKHR(device->handle, screen->swapchain, PATIENCE_NS, screen->acquired,
                                          VK_NULL_HANDLE, &index);
  screen->stale = result == VK_SUBOPTIMAL_KHR;
  if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR)
    result = copy_and_present(screen, image, index);
  if (result == VK_SUCCESS && device->wait_for_present)
    *seen = device->wait_for_present(device->handle, screen->swapchain, screen->presents, PATIENCE_NS) ==
            VK_SUCCESS;
  screen->stale |= result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR;
  return result == VK_ERROR_OUT_OF_DATE_KHR ? WEFT_OK : gpu_result(device, result, DOING, error);
}
