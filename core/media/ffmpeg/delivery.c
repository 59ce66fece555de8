#include "media/ffmpeg/delivery.h"

#include <libavutil/imgutils.h>
#include <libswscale/swscale.h>

/* The widest vector that FFmpeg's decoders load. They may read up to two past the end of a plane. */
enum { VECTOR_BYTES = 64 };

/* ---- The store ---- */

static void give_back(void *memory, uint8_t *data) {
  (void)data;
  ((video_memory *)memory)->is_taken = false;
}

static video_memory *find_free(const video_store *store, bool on_gpu) {
  for (video_memory *each = store->memories; each; each = each->next)
    if (!each->data == on_gpu && !atomic_exchange(&each->is_taken, true))
      return each;
  return NULL;
}

/* The memory is free again when the last reference to *buffer has gone. */
static video_memory *take(video_store *store, bool on_gpu, AVBufferRef **buffer) {
  video_memory *memory = find_free(store, on_gpu);
  if (!memory && !(memory = store->add(store, on_gpu)))
    return NULL;
  if ((*buffer = av_buffer_create(memory->data, on_gpu ? 0 : store->frame_bytes, give_back, memory, 0)))
    return memory;
  give_back(memory, NULL);
  return NULL;
}

static int take_for(video_store *store, bool on_gpu, video_frame *to) {
  to->memory = take(store, on_gpu, &to->hold);
  return to->memory ? 0 : AVERROR(ENOMEM);
}

void frame_release(video_frame *frame) {
  av_buffer_unref(&frame->hold);
  frame->memory = NULL;
}

/* ---- Layouts ---- */

/* Whether the shader that was made for the probed format can read this one, given its header. */
static bool lay_out_alike(const delivery *self, enum AVPixelFormat format, weft_video_info *own) {
  const weft_video_info *probed = self->info;
  *own = *probed;
  return lay_out(format, own) && own->bytes <= self->store->frame_bytes &&
         !memcmp(own->chroma_shift, probed->chroma_shift, sizeof own->chroma_shift) &&
         !own->components[1].step == !probed->components[1].step &&
         !own->components[3].step == !probed->components[3].step;
}

static bool is_readable(const delivery *self, enum AVPixelFormat format, weft_video_info *own) {
  return lay_out_alike(self, format, own) && own->depth == self->info->depth;
}

static bool has_probed_size(const delivery *self, const AVFrame *frame) {
  return frame->width == (int)self->info->width && frame->height == (int)self->info->height;
}

/* As weft_video_facts says. */
static void mark_if_whole(const delivery *self, const AVFrame *frame, weft_video_component header[4]) {
  if (!header[3].step)
    header[3].offset = self->frames_tell_fields && fields_of_frame(frame) == VIDEO_NO_FIELDS;
}

/* ---- Software ---- */

/* Lays a frame out with the margins that its decoder needs, and says whether that fits. Decoders count on a
 * plane's stride being the luma's halved, so the width is padded and not each stride. */
static bool pad(const delivery *self, AVCodecContext *codec, const AVFrame *frame, uint64_t offsets[4],
                int strides[4]) {
  int width = frame->width;
  int height = frame->height;
  int alignments[AV_NUM_DATA_POINTERS];
  size_t sizes[4];
  avcodec_align_dimensions2(codec, &width, &height, alignments);
  width = (int)round_up(width, VECTOR_BYTES << self->info->chroma_shift[0]);
  if (av_image_fill_linesizes(strides, frame->format, width) < 0 ||
      av_image_fill_plane_sizes(sizes, frame->format, height,
                                (ptrdiff_t[]){strides[0], strides[1], strides[2], strides[3]}) < 0)
    return false;
  uint64_t end = VIDEO_HEADER;
  for (int i = 0; i < 4; i++) {
    if (strides[i] % alignments[i])
      return false;
    offsets[i] = end;
    end += sizes[i] + 2 * (size_t)VECTOR_BYTES;
  }
  return end <= self->store->frame_bytes;
}

/* A decoder takes all its frames of one size to have the same strides. So the choice depends on nothing else,
 * and memory that has run out is a failure. */
int delivery_allocate(const delivery *self, AVCodecContext *codec, AVFrame *frame, int flags) {
  weft_video_info own;
  uint64_t offsets[4];
  int strides[4];
  if (!(codec->codec->capabilities & AV_CODEC_CAP_DR1) || !self->store->is_quick_read ||
      !is_readable(self, frame->format, &own) || !pad(self, codec, frame, offsets, strides))
    return avcodec_default_get_buffer2(codec, frame, flags);
  const video_memory *memory = take(self->store, false, &frame->buf[0]);
  if (!memory)
    return AVERROR(ENOMEM);
  for (int i = 0; i < 4; i++) {
    frame->data[i] = strides[i] ? memory->data + offsets[i] : NULL;
    frame->linesize[i] = strides[i];
  }
  frame->extended_data = frame->data;
  return 0;
}

static bool lies_in(const video_store *store, const video_memory *memory, const AVFrame *frame) {
  for (int i = 0; i < 4; i++)
    if (frame->linesize[i] < 0 ||
        (frame->data[i] && (uintptr_t)frame->data[i] - (uintptr_t)memory->data >= store->frame_bytes))
      return false;
  return true;
}

/* NULL unless all of the frame was decoded into one memory of the store, with its first row on top. */
static video_memory *memory_of(const video_store *store, const AVFrame *frame) {
  video_memory *each = store->memories;
  while (each && each->data != frame->buf[0]->data)
    each = each->next;
  return each && lies_in(store, each, frame) ? each : NULL;
}

/* Cropping has moved the planes' pointers, so the header is made from those. */
static int deliver_in_place(const delivery *self, const AVFrame *frame, video_memory *memory,
                            video_frame *to) {
  uint64_t offsets[4];
  for (int i = 0; i < 4; i++)
    offsets[i] = frame->data[i] ? (uint64_t)(frame->data[i] - memory->data) : 0;
  weft_video_component header[4];
  place_components(frame->format, offsets, frame->linesize, header);
  mark_if_whole(self, frame, header);
  /* A frame that is shown twice may be on its way to the GPU already. */
  if (memcmp(memory->data, header, VIDEO_HEADER) != 0)
    memcpy(memory->data, header, VIDEO_HEADER);
  to->memory = memory;
  to->route.path = WEFT_PATH_STAGING;
  return (to->hold = av_buffer_ref(frame->buf[0])) ? 0 : AVERROR(ENOMEM);
}

static void copy_planes(const AVFrame *frame, const weft_video_info *own, uint8_t *to) {
  frame_planes planes = planes_of(frame->format, own, to);
  memcpy(to, own->components, VIDEO_HEADER);
  av_image_copy(planes.data, planes.strides, (const uint8_t **)frame->data, frame->linesize, frame->format,
                frame->width, frame->height);
}

static int convert(delivery *self, const AVFrame *frame, uint8_t *to) {
  frame_planes planes = planes_of(self->layout, self->info, to);
  memcpy(to, self->info->components, VIDEO_HEADER);
  self->converter = sws_getCachedContext(self->converter, frame->width, frame->height, frame->format,
                                         (int)self->info->width, (int)self->info->height, self->layout,
                                         SWS_BICUBIC | SWS_ACCURATE_RND, NULL, NULL, NULL);
  if (!self->converter)
    return AVERROR_INVALIDDATA;
  return sws_scale(self->converter, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height,
                   planes.data, planes.strides);
}

/* Planes stay as they are, unless no shader could read them or the stream has changed its format. */
int deliver_software(delivery *self, const AVFrame *frame, video_frame *to) {
  weft_video_info own;
  bool as_is = has_probed_size(self, frame) && is_readable(self, frame->format, &own);
  video_memory *memory = as_is ? memory_of(self->store, frame) : NULL;
  if (memory)
    return deliver_in_place(self, frame, memory, to);
  AV_TRY(take_for(self->store, false, to));
  to->route.path = WEFT_PATH_COPY;
  if (!as_is)
    return convert(self, frame, to->memory->data);
  mark_if_whole(self, frame, own.components);
  copy_planes(frame, &own, to->memory->data);
  return 0;
}

/* ---- Hardware ---- */

/* Hardware may give deeper samples than the stream's, with those in the top bits. It crops only the right and
 * the bottom. */
static bool lay_out_surface(const delivery *self, const AVFrame *frame, weft_video_info *own) {
  uint32_t depth = self->info->depth;
  if (!frame->hw_frames_ctx || !has_probed_size(self, frame) || frame->crop_left || frame->crop_top ||
      !lay_out_alike(self, pool_of(frame)->sw_format, own) || own->depth < depth ||
      (own->depth > 8) != (depth > 8))
    return false;
  for (int i = 0; i < 4; i++)
    own->components[i].shift += own->depth - depth;
  return true;
}

static int download(const AVFrame *frame, const weft_video_info *own, const video_frame *to) {
  AVFrame *planes = av_frame_alloc();
  if (!planes || !(planes->buf[0] = av_buffer_ref(to->hold))) {
    av_frame_free(&planes);
    return AVERROR(ENOMEM);
  }
  point_frame(planes, pool_of(frame)->sw_format, own, to->memory->data);
  memcpy(to->memory->data, own->components, VIDEO_HEADER);
  int result = av_hwframe_transfer_data(planes, frame, 0);
  av_frame_free(&planes);
  return result;
}

/* Hardware whose frames turn out not to reach the GPU's memory still decodes. */
int deliver_hardware(const delivery *self, video_hardware *hardware, AVFrame *frame, video_frame *to) {
  weft_video_info own;
  if (!lay_out_surface(self, frame, &own)) {
    av_log(NULL, AV_LOG_ERROR, "its frames differ in size, cropping or format from the stream's first\n");
    return AVERROR_INVALIDDATA;
  }
  mark_if_whole(self, frame, own.components);
  to->route.path = WEFT_PATH_GPU;
  if (hardware->is_direct && take_for(self->store, true, to) == 0 &&
      hardware_copy_out(hardware, frame, own.components, to->memory) == 0)
    return 0;
  hardware->is_direct = false;
  frame_release(to);
  to->route.path = WEFT_PATH_STAGING;
  AV_TRY(take_for(self->store, false, to));
  return download(frame, &own, to);
}

void delivery_close(delivery *self) {
  sws_freeContext(self->converter);
}
