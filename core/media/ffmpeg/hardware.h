/* Hardware decoders and encoders. FFmpeg drives them, on a device of its own; a copier moves planes between
 * their frames and memory that Weft's device has exported. One thread at a time may use one. */
#ifndef WEFT_MEDIA_FFMPEG_HARDWARE_H
#define WEFT_MEDIA_FFMPEG_HARDWARE_H

#include "media/ffmpeg/module.h"

#include <libavutil/hwcontext.h>

typedef struct hardware_kind {
  const char *decoder, *encoder; /* Weft's names for them; FFmpeg's for an encoder ends in _ and the second */
  const char *lack;              /* what to say if it does not open */
  enum AVHWDeviceType type;
  enum AVPixelFormat format;
  int threads;         /* that keep its decoder fed */
  bool serves_any_gpu; /* it is worth using through the host, for a graph that runs on another device */
  /* Sets `device` to one on the store's GPU, and `copier` if it can. */
  int (*open)(video_hardware *hardware, const video_store *store);
  /* Makes of a frame one that the copier takes; NULL if it takes them as they are. */
  int (*map)(video_hardware *hardware, const AVFrame *frame, bool writes, AVFrame *mapped);
} hardware_kind;

typedef struct import {
  const video_memory *memory;
  imported_memory made;
} import;

struct video_hardware {
  const hardware_kind *kind;
  AVBufferRef *device;
  frame_copier *copier;
  bool is_direct; /* frames go to and from the GPU's memory */
  arena arena;
  LIST(import) imports;
  AVBufferRef *mapped_pool; /* for `map`, which keeps alive the pool that it is derived from */
  const void *mapped_from;
};

/* ---- cuda.c and vaapi_linux.c ---- */

copier_opener cuda_open_copier;
int vaapi_open(video_hardware *hardware, const video_store *store);
int vaapi_map(video_hardware *hardware, const AVFrame *frame, bool writes, AVFrame *mapped);

/* ---- hardware.c ---- */

/* By weft_decoder, which is also the order in which they are tried; NULL for any other value. */
const hardware_kind *hardware_kind_of(weft_decoder decoder);
const hardware_kind *hardware_kind_for(const AVCodec *encoder);

/* Opens the kind on the store's GPU; or, if that fails or `store` is NULL, on any. */
int hardware_open(const hardware_kind *kind, const video_store *store, video_hardware **hardware);
void hardware_close(video_hardware *hardware);

/* Out of a decoder's frame, and into an encoder's. In the memory the planes lie where lay_out puts them. */
int hardware_copy_out(video_hardware *hardware, AVFrame *frame, const weft_video_component header[4],
                      const video_memory *to);
int hardware_copy_in(video_hardware *hardware, const video_memory *from, AVFrame *frame);

/* ---- surfaces.c ---- */

/* A pool of frames for an encoder. Unreference *pool even on failure. */
int surfaces_create(const video_hardware *hardware, enum AVPixelFormat format, const weft_video_info *info,
                    AVBufferRef **pool);

static inline AVHWFramesContext *pool_of(const AVFrame *frame) {
  return (AVHWFramesContext *)frame->hw_frames_ctx->data;
}

#endif
