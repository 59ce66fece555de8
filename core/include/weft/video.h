/* Video files, as raw planes and tags. Y4M is built in; all else loads FFmpeg's libraries when first needed.
 * To read one, give its path to an upload whose target is a buffer of at least the probed `bytes`. Software
 * saves a copy of each frame if the buffer has room for rows of a multiple of 128 pixels, for a multiple of
 * 64 rows and 2 more, and for another KiB. */
#ifndef WEFT_VIDEO_H
#define WEFT_VIDEO_H

#include "format.h"
#include "metadata.h"
#include <stdbool.h>

typedef struct weft_video_writer weft_video_writer;

/* Sample (x, y) is at byte offset + y * stride + x * step of a frame: one byte up to 8 bits and else two, to
 * be shifted right by `shift`. */
typedef struct weft_video_component {
  uint32_t offset, stride, step, shift;
} weft_video_component;

/* What a stream says of its colour, by the numbers of ITU-T H.273. */
enum { WEFT_TAG_UNSPECIFIED = 2 };
typedef struct weft_video_tags {
  uint8_t primaries, transfer, matrix;
} weft_video_tags;

/* A frame begins with its four components (Y, Cb, Cr or R, G, B; then alpha), since a decoder may
 * lay them out in its own way. One that it lacks has a step of 0. */
typedef struct weft_video_info {
  uint32_t width, height; /* as stored */
  int32_t orientation[4]; /* stored (x, y) shows at (a x + c y, b x + d y) */
  int64_t frames;
  double fps;
  uint64_t bytes; /* of a frame */
  weft_video_component components[4];
  uint32_t depth, chroma_shift[2];
  weft_video_tags tags;  /* this and the next fill what was padding in release 0.1 */
  bool is_lossless;      /* of a video to be written: its encoder changes no sample */
  double chroma_site[2]; /* of the first chroma sample, in luma samples from the centre of the first */
  double luma[2];        /* the weights of red and blue; zero for RGB */
  bool full_range, has_audio;
  weft_space transfer; /* the space whose curve it has */
  double gamma;        /* or, above 0, a plain power */
  double primaries[8];
} weft_video_info;

WEFT_API weft_status weft_video_probe(const char *path, weft_video_info *info, weft_error *error);

/* By default each kind of hardware is tried in this order, and then software. One that is named and cannot
 * decode a video is `unsupported`. */
typedef enum weft_decoder {
  WEFT_DECODER_AUTO,
  WEFT_DECODER_NVDEC,
  WEFT_DECODER_VULKAN,
  WEFT_DECODER_VAAPI,
  WEFT_DECODER_SOFTWARE,
} weft_decoder;

/* How frames get between a codec and the graph. */
typedef enum weft_video_path {
  WEFT_PATH_COPY,    /* the host copies or converts each one, to or from staging memory */
  WEFT_PATH_STAGING, /* the codec, or the file, works on staging memory itself */
  WEFT_PATH_GPU,     /* they stay in the GPU's memory */
} weft_video_path;

/* A video that a run reads or writes, as its latest frame went. */
typedef struct weft_video_stream {
  const char *pass, *file;
  const char *coder; /* "nvdec", "nvenc", "vulkan", "vaapi" or "software"; "none" for Y4M */
  weft_video_path path;
  const char *reason; /* why hardware that was there has been passed over; or "" */
  uint32_t device;    /* from 0 */
} weft_video_stream;

/* Whether a video that is not given a pixel format keeps alpha. ProRes does only in its 4444 profiles. */
typedef enum weft_video_alpha {
  WEFT_VIDEO_ALPHA_UNKNOWN, /* in ProRes 4444, VP8 and VP9, and the codecs that have only RGB */
  WEFT_VIDEO_OPAQUE,        /* never */
  WEFT_VIDEO_TRANSPARENT,   /* wherever the codec can */
} weft_video_alpha;

/* What a video's samples are, as in weft_video_info. */
typedef struct weft_video_samples {
  uint32_t depth, chroma_shift[2];
  double chroma_site[2], luma[2];
  bool is_grey;
} weft_video_samples;

typedef struct weft_video_desc {
  const char *path; /* its ending names the container; see weft_video_target_of */
  uint32_t width, height;
  double fps;
  weft_space space;         /* any but ACEScg; PQ is tagged as HDR10 */
  uint32_t bits;            /* at least; default 8, or 10 for PQ and HLG */
  const char *codec;        /* by FFmpeg's name for it or its encoder; default the container's usual one */
  const char *pixel_format; /* by FFmpeg's name; default from the codec, its profile and `bits` */
  const char *options;      /* the encoder's, as "crf=12:preset=slow" */
  const char *audio;        /* a file whose sound it gets, if the container holds any */
  double audio_start;       /* seconds after that file's first frame, or with no picture its first sample */

  int64_t frames;   /* how many will come, if that is known; only then may sound be copied and not encoded */
  bool needs_audio; /* `audio` having no sound is an error, and its ending early a warning */
  bool full_range;  /* RGB and JPEG always are */
  bool strict;      /* what would be the writer's warning is its failure */
  uint32_t quality; /* from 1 to 100, for an encoder that has such a scale */
  weft_video_alpha alpha;
  weft_video_tags tags;    /* each that is not zero replaces the space's */
  weft_video_samples like; /* if it has a depth, the default pixel format is the encoder's nearest to it */
  weft_metadata metadata;
  int standard_output; /* its descriptor, if the host has moved it */
  double timeout;      /* the seconds for which a pipe's reader may take nothing; default 30 */
} weft_video_desc;

/* Standard output is "-", or with an ending as "-.mkv". It and a named pipe get the video as it comes, and
 * with no ending that is Y4M, or Matroska if there is a codec. */
typedef enum weft_video_target {
  WEFT_TARGET_FILE,
  WEFT_TARGET_STANDARD_OUTPUT,
  WEFT_TARGET_PIPE,
} weft_video_target;

WEFT_API weft_video_target weft_video_target_of(const char *path);

/* What frames a writer would take, which are always planar or biplanar. `has_audio` says whether the
 * container holds sound. It touches no file. */
WEFT_API weft_status weft_video_describe(const weft_video_desc *desc, weft_video_info *info,
                                         weft_error *error);

/* A file appears when the writer is finished, and not at all if it is only destroyed. An encoder in software
 * works on a thread of its own, so a frame's failure may come out of a later call. */
WEFT_API weft_status weft_video_writer_create(const weft_video_desc *desc, weft_video_writer **writer,
                                              weft_error *error);
WEFT_API weft_status weft_video_writer_add(weft_video_writer *writer, const weft_plane *frame,
                                           weft_error *error);

/* Says that no more frames come, and does not wait. Writers that are all told so finish side by side. */
WEFT_API void weft_video_writer_flush(weft_video_writer *writer);
WEFT_API weft_status weft_video_writer_finish(weft_video_writer *writer, weft_error *error);

/* Each thing that a finished writer has not been able to honour, such as damaged sound; NULL past the last.
 */
WEFT_API const weft_error *weft_video_writer_warning(const weft_video_writer *writer, uint32_t index);
WEFT_API void weft_video_writer_destroy(weft_video_writer *writer);

/* As in graph.h, each macro tells the library how long the host's struct is. */
WEFT_API weft_status weft_video_describe_sized(const weft_video_desc *desc, weft_video_info *info,
                                               weft_error *error, size_t desc_bytes);
#define weft_video_describe(...) weft_video_describe_sized(__VA_ARGS__, sizeof(weft_video_desc))
WEFT_API weft_status weft_video_writer_create_sized(const weft_video_desc *desc, weft_video_writer **writer,
                                                    weft_error *error, size_t desc_bytes);
#define weft_video_writer_create(...) weft_video_writer_create_sized(__VA_ARGS__, sizeof(weft_video_desc))

#endif
