/* VA-API. FFmpeg exports a surface as a dma-buf and imports that as Vulkan images, which are then copied. */
#include "media/ffmpeg/hardware.h"

/* Before FFmpeg 7.1 the images of an import can only be read. */
#define CAN_WRITE (LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(59, 39, 100))

int vaapi_open(video_hardware *hardware, const video_store *store) {
  char node[32];
  if (!store->gpu.render_node)
    return AVERROR(ENODEV);
  snprintf(node, sizeof node, "/dev/dri/renderD%u", store->gpu.render_node);
  AV_TRY(av_hwdevice_ctx_create(&hardware->device, AV_HWDEVICE_TYPE_VAAPI, node, NULL, 0));
  hardware->copier = store->shares_gpu ? store->open_copier(&store->gpu) : NULL;
  return 0;
}

/* A mapped frame needs a pool of its own kind, derived from the surface's. */
static int follow_pool(video_hardware *hardware, AVBufferRef *surfaces, int access) {
  if (hardware->mapped_pool && hardware->mapped_from == surfaces->data)
    return 0;
  av_buffer_unref(&hardware->mapped_pool);
  hardware->mapped_from = surfaces->data;
  return av_hwframe_ctx_create_derived(&hardware->mapped_pool, AV_PIX_FMT_VULKAN, hardware->copier->device,
                                       surfaces, access);
}

int vaapi_map(video_hardware *hardware, const AVFrame *frame, bool writes, AVFrame *mapped) {
  int access = writes ? AV_HWFRAME_MAP_WRITE | AV_HWFRAME_MAP_OVERWRITE : AV_HWFRAME_MAP_READ;
  if (writes && !CAN_WRITE)
    return AVERROR(ENOSYS);
  AV_TRY(follow_pool(hardware, frame->hw_frames_ctx, access));
  mapped->format = AV_PIX_FMT_VULKAN;
  if (!(mapped->hw_frames_ctx = av_buffer_ref(hardware->mapped_pool)))
    return AVERROR(ENOMEM);
  return av_hwframe_map(mapped, frame, access);
}
