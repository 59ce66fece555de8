/* What writes a video, and how both Y4M and the module read a weft_video_desc. */
#ifndef WEFT_MEDIA_VIDEO_ENCODING_H
#define WEFT_MEDIA_VIDEO_ENCODING_H

#include "base/attributes.h"
#include "media/video_memory.h"
#include "media/video_sink.h"

#include <math.h>

struct video_hardware;

/* `close` takes a half-built encoder. Those that follow `describe` may rely on its having succeeded. */
typedef struct video_encoding {
  weft_status (*describe)(const weft_video_desc *desc, weft_video_info *info, weft_error *error);
  weft_status (*open)(const weft_video_desc *desc, const weft_video_info *info, video_sink *sink,
                      void **encoder, weft_error *error);
  /* A NULL frame ends the video. */
  weft_status (*add)(void *encoder, const uint8_t *frame, weft_error *error);
  /* A frame in the GPU's memory, through what open_hardware gave for the same video. */
  weft_status (*add_shared)(void *encoder, struct video_hardware *hardware, const video_memory *frame,
                            weft_error *error);
  /* Begins to end the video, and does not wait. NULL if there is nothing to begin. */
  void (*flush)(void *encoder);
  void (*close)(void *encoder);
} video_encoding;

extern const video_encoding y4m_encoding;

/* The ending that names the container. A pipe need have none, and then gets one that suits the codec. */
static inline const char *video_ending(const weft_video_desc *desc) {
  const char *dot = strrchr(desc->path, '.');
  if (dot && !strchr(dot, '/'))
    return dot + 1;
  if (!desc->codec)
    return "y4m";
  return !strcmp(desc->codec, "rawvideo") ? "nut" : !strcmp(desc->codec, "gif") ? "gif" : "mkv";
}

static inline uint32_t video_bits(const weft_video_desc *desc) {
  if (desc->bits || desc->like.depth)
    return desc->bits ? desc->bits : desc->like.depth;
  return desc->space == WEFT_SPACE_PQ || desc->space == WEFT_SPACE_HLG ? 10 : 8;
}

/* Whether a video that has been laid out has the subsampling of `like`, and so takes its siting. */
static inline bool video_keeps_chroma(const weft_video_desc *desc, const weft_video_info *info) {
  return desc->like.depth && !memcmp(desc->like.chroma_shift, info->chroma_shift, sizeof info->chroma_shift);
}

/* Whether a rate is 1000/1001 of a whole number. */
static inline bool video_is_ntsc(double fps) {
  return fps != round(fps) && fabs(remainder(fps * 1.001, 1)) < 1e-4;
}

typedef enum video_fields { VIDEO_NO_FIELDS, VIDEO_TOP_FIRST, VIDEO_BOTTOM_FIRST } video_fields;

static inline video_fields video_fields_of(const weft_metadata *metadata) {
  const char *order = metadata_text(metadata, "field_order");
  if (order && !strcmp(order, "top"))
    return VIDEO_TOP_FIRST;
  return order && !strcmp(order, "bottom") ? VIDEO_BOTTOM_FIRST : VIDEO_NO_FIELDS;
}

/* Files keep an aspect as a ratio of whole numbers, which go up to this. */
enum { VIDEO_ASPECT_PARTS = 4096 };

static inline double video_pixel_aspect(const weft_metadata *metadata) {
  const double *aspect = metadata_numbers(metadata, "pixel_aspect", 1);
  return aspect && *aspect > 0 ? fmin(fmax(*aspect, 1.0 / VIDEO_ASPECT_PARTS), VIDEO_ASPECT_PARTS) : 1;
}

#endif
