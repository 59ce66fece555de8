/* The frames of a hardware encoder, and whether Weft's device can fill them. */
#include "media/ffmpeg/write/write.h"

int surfaces_create(const video_hardware *hardware, enum AVPixelFormat format, const weft_video_info *info,
                    AVBufferRef **pool) {
  if (!(*pool = av_hwframe_ctx_alloc(hardware->device)))
    return AVERROR(ENOMEM);
  AVHWFramesContext *frames = (AVHWFramesContext *)(*pool)->data;
  frames->format = hardware->kind->format;
  frames->sw_format = format;
  frames->width = (int)info->width;
  frames->height = (int)info->height;
  return av_hwframe_ctx_init(*pool);
}

static int fill_one(video_hardware *hardware, AVBufferRef *pool, const video_memory *memory) {
  AVFrame *frame = av_frame_alloc();
  int result = frame ? av_hwframe_get_buffer(pool, frame, 0) : AVERROR(ENOMEM);
  if (result >= 0)
    result = hardware_copy_in(hardware, memory, frame);
  av_frame_free(&frame);
  return result;
}

/* Frames that have stayed on the GPU have no other way to the encoder, so the way is tried before any does.
 */
static int rehearse(video_hardware *hardware, enum AVPixelFormat format, const weft_video_desc *desc,
                    video_store *store) {
  if (!hardware->is_direct)
    return AVERROR(ENODEV);
  const video_memory *memory = store->add(store, true);
  if (!memory)
    return AVERROR(ENOMEM);
  weft_video_info info = {.width = desc->width, .height = desc->height};
  AVBufferRef *pool = NULL;
  int result = surfaces_create(hardware, format, &info, &pool);
  if (result >= 0)
    result = fill_one(hardware, pool, memory);
  av_buffer_unref(&pool);
  return result;
}

video_hardware *encoder_hardware(const weft_video_desc *desc, video_store *store, video_route *route) {
  encoder_choice choice;
  const hardware_kind *kind = choose_encoder(desc, &choice, NULL) ? NULL : hardware_kind_for(choice.codec);
  if (kind)
    route->coder = kind->encoder;
  if (!kind || !store->shares_gpu)
    return NULL;
  video_hardware *hardware = NULL;
  int result = hardware_open(kind, store, &hardware);
  if (result >= 0 && (result = rehearse(hardware, choice.format, desc, store)) >= 0) {
    route->path = WEFT_PATH_GPU;
    return hardware;
  }
  snprintf(route->reason, sizeof route->reason, "%s: %s", kind->encoder, reason_for(result));
  hardware_close(hardware);
  return NULL;
}
