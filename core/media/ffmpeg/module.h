/* The video module, over libavformat and libavcodec. Functions that return an int return FFmpeg's codes. */
#ifndef WEFT_MEDIA_FFMPEG_MODULE_H
#define WEFT_MEDIA_FFMPEG_MODULE_H

#include "base/arena.h"
#include "base/number.h"
#include "media/video.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>

/* The attributes that mean the same in every type of file, for av_match_name. */
#define COMMON_NAMES                                                                                         \
  "timecode,reel,fps,pixel_aspect,field_order,mastering_primaries,mastering_luminance,light_levels,"         \
  "data_window,display_window"

/* ---- demuxer.c and log.c ---- */

/* Opens a local file, and returns the index of its picture stream. Close *format even on failure. */
int open_input(const char *path, AVFormatContext **format);
/* The last error that FFmpeg logged on this thread, which says more than its code. */
const char *reason_for(int code);

/* A broadcast may list a stream that never comes. */
static inline bool is_sound(const AVStream *stream) {
  return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && stream->codecpar->sample_rate > 0;
}

/* A longer leap in the times of a broadcast is where two are joined. */
enum { JUMP_SECONDS = 10 };

/* ---- formats.c ---- */

typedef struct frame_planes {
  uint8_t *data[4];
  int strides[4];
} frame_planes;

/* Sets the layout fields of `info`, whose size is set. False if a shader could not read that format. */
bool lay_out(enum AVPixelFormat format, weft_video_info *info);
frame_planes planes_of(enum AVPixelFormat format, const weft_video_info *info, const uint8_t *frame);
void point_frame(AVFrame *frame, enum AVPixelFormat format, const weft_video_info *info,
                 const uint8_t *memory);

/* The two halves of lay_out. The first returns the frame's size. */
uint64_t place_planes(enum AVPixelFormat format, const weft_video_info *info, uint64_t offsets[4],
                      int strides[4]);
void place_components(enum AVPixelFormat format, const uint64_t offsets[4], const int strides[4],
                      weft_video_component components[4]);

/* ---- tags.c ---- */

typedef struct space_tags {
  enum AVColorTransferCharacteristic curve;
  enum AVColorPrimaries primaries;
} space_tags;

space_tags tags_of_space(weft_space space);
/* The container's tags fill in for the frame's. False if its matrix is one that Weft cannot undo. */
bool read_tags(const AVStream *stream, AVFrame *frame, enum AVPixelFormat format, weft_video_facts *facts);
void set_luma(enum AVColorSpace matrix, weft_video_info *info);
/* NULL if it has none of that type. */
const void *stream_side_data(const AVStream *stream, enum AVPacketSideDataType type);

bool is_key_frame(const AVFrame *frame);
video_fields fields_of_frame(const AVFrame *frame);
video_fields fields_of_tag(enum AVFieldOrder tag);

/* ---- metadata.c ---- */

/* `frame` is the first, and `info` is complete. */
void read_metadata(AVFormatContext *format, AVStream *stream, AVFrame *frame, video_fields order,
                   const weft_video_info *info, weft_metadata *metadata);

/* ---- The members of video_module ---- */

weft_status decoder_open(const char *path, video_reader *reader, weft_error *error);
weft_status decoder_open_pipe(const char *path, video_source *source, video_reader *reader,
                              weft_error *error);
void decoder_prepare(video_decoder *decoder, video_store *store, weft_decoder choice);
weft_status decoder_read(video_decoder *decoder, int64_t number, video_frame *frame, weft_error *error);
void frame_release(video_frame *frame);
void decoder_close(video_decoder *decoder);

#endif
