/* The kinds of hardware, and what they share. */
#include "media/ffmpeg/hardware.h"

#include <libavutil/imgutils.h>

static int adopt(video_hardware *hardware, frame_copier *copier) {
  if (!(hardware->copier = copier))
    return AVERROR(ENODEV);
  return (hardware->device = av_buffer_ref(copier->device)) ? 0 : AVERROR(ENOMEM);
}

static int open_cuda(video_hardware *hardware, const video_store *store) {
  return adopt(hardware, cuda_open_copier(&store->gpu));
}

static int open_vulkan(video_hardware *hardware, const video_store *store) {
  return adopt(hardware, store->open_copier(&store->gpu));
}

static const hardware_kind KINDS[] = {
    /* FFmpeg waits for each frame as it hands it over. A second thread has the next one decoded meanwhile. */
    [WEFT_DECODER_NVDEC] = {.decoder = "nvdec",
                            .encoder = "nvenc",
                            .lack = "there is no NVIDIA GPU with its driver's libraries",
                            .type = AV_HWDEVICE_TYPE_CUDA,
                            .format = AV_PIX_FMT_CUDA,
                            .threads = 2,
                            .serves_any_gpu = true,
                            .open = open_cuda},
    /* FFmpeg decodes so from 6.1, and encodes from 7.1. The copier allows no threads: with three, and its
     * locks taken, FFmpeg 9 hung on 8K HEVC. */
    [WEFT_DECODER_VULKAN] = {.decoder = "vulkan",
                             .encoder = "vulkan",
                             .lack = "FFmpeg cannot open a Vulkan device",
                             .type = AV_HWDEVICE_TYPE_VULKAN,
                             .format = AV_PIX_FMT_VULKAN,
                             .threads = 1,
                             .open = open_vulkan},
    [WEFT_DECODER_VAAPI] = {.decoder = "vaapi",
                            .encoder = "vaapi",
                            .lack = "there is no GPU with a VA-API driver",
                            .type = AV_HWDEVICE_TYPE_VAAPI,
                            .format = AV_PIX_FMT_VAAPI,
                            .threads = 1,
                            .serves_any_gpu = true,
                            .open = vaapi_open,
                            .map = vaapi_map},
};

const hardware_kind *hardware_kind_of(weft_decoder decoder) {
  return (size_t)decoder < COUNT_OF(KINDS) && KINDS[decoder].open ? &KINDS[decoder] : NULL;
}

const hardware_kind *hardware_kind_for(const AVCodec *encoder) {
  const char *ending = strrchr(encoder->name, '_');
  for (size_t i = 0; ending && i < COUNT_OF(KINDS); i++)
    if (KINDS[i].open && !strcmp(ending + 1, KINDS[i].encoder))
      return &KINDS[i];
  return NULL;
}

/* ---- Opening ---- */

static int open_on(const hardware_kind *kind, const video_store *store, video_hardware **made) {
  video_hardware *hardware = calloc(1, sizeof *hardware);
  if (!hardware)
    return AVERROR(ENOMEM);
  hardware->kind = kind;
  int result = store ? kind->open(hardware, store)
                     : av_hwdevice_ctx_create(&hardware->device, kind->type, NULL, NULL, 0);
  hardware->is_direct = store && store->shares_gpu && hardware->copier;
  if (result < 0)
    hardware_close(hardware);
  else
    *made = hardware;
  return result;
}

int hardware_open(const hardware_kind *kind, const video_store *store, video_hardware **hardware) {
  int result = open_on(kind, store, hardware);
  return result < 0 && store && kind->serves_any_gpu ? open_on(kind, NULL, hardware) : result;
}

void hardware_close(video_hardware *hardware) {
  if (!hardware)
    return;
  frame_copier *copier = hardware->copier;
  av_buffer_unref(&hardware->mapped_pool);
  av_buffer_unref(&hardware->device);
  for (uint32_t i = 0; copier && i < hardware->imports.count; i++)
    copier->forget(copier, hardware->imports.items[i].made);
  if (copier)
    copier->close(copier);
  arena_free(&hardware->arena);
  free(hardware);
}

/* ---- Copying ---- */

static int import_once(video_hardware *hardware, const video_memory *memory, imported_memory *found) {
  for (uint32_t i = 0; i < hardware->imports.count; i++)
    if (hardware->imports.items[i].memory == memory) {
      *found = hardware->imports.items[i].made;
      return 0;
    }
  import *added = LIST_ADD(&hardware->arena, hardware->imports);
  if (!added)
    return AVERROR(ENOMEM);
  *added = (import){0};
  int descriptor = memory->open_descriptor(memory);
  if (descriptor < 0)
    return AVERROR(EMFILE);
  AV_TRY(hardware->copier->import(hardware->copier, descriptor, memory->allocation, &added->made));
  added->memory = memory;
  *found = added->made;
  return 0;
}

static int place_copy(frame_copy *copy) {
  enum AVPixelFormat format = pool_of(copy->frame)->sw_format;
  weft_video_info info = {.width = (uint32_t)copy->frame->width, .height = (uint32_t)copy->frame->height};
  if (!lay_out(format, &info))
    return AVERROR(ENOSYS);
  uint64_t offsets[4];
  int strides[4];
  int steps[4];
  place_planes(format, &info, offsets, strides);
  av_image_fill_max_pixsteps(steps, NULL, av_pix_fmt_desc_get(format));
  copy->plane_count = av_pix_fmt_count_planes(format);
  for (int i = 0; i < copy->plane_count; i++)
    copy->planes[i] = (plane_place){.offset = offsets[i],
                                    .stride = (uint32_t)strides[i],
                                    .sample_bytes = (uint32_t)steps[i],
                                    .width = video_samples(&info, i, 0),
                                    .height = video_samples(&info, i, 1)};
  return 0;
}

static int copy_mapped(video_hardware *hardware, frame_copy copy) {
  AVFrame *mapped = av_frame_alloc();
  int result = mapped ? hardware->kind->map(hardware, copy.frame, copy.to_frame, mapped) : AVERROR(ENOMEM);
  copy.frame = mapped;
  if (result >= 0)
    result = hardware->copier->copy(hardware->copier, &copy);
  av_frame_free(&mapped);
  return result;
}

static int copy_frame(video_hardware *hardware, frame_copy copy, const video_memory *memory) {
  AV_TRY(place_copy(&copy));
  AV_TRY(import_once(hardware, memory, &copy.memory));
  return hardware->kind->map ? copy_mapped(hardware, copy) : hardware->copier->copy(hardware->copier, &copy);
}

int hardware_copy_out(video_hardware *hardware, AVFrame *frame, const weft_video_component header[4],
                      const video_memory *to) {
  return copy_frame(hardware, (frame_copy){.frame = frame, .header = header, .header_bytes = VIDEO_HEADER},
                    to);
}

int hardware_copy_in(video_hardware *hardware, const video_memory *from, AVFrame *frame) {
  return copy_frame(hardware, (frame_copy){.frame = frame, .to_frame = true}, from);
}
