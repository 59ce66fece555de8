/* Pixel formats: how they lie in a frame. */
#include "media/ffmpeg/module.h"

#include <libavutil/imgutils.h>

#define ODD_FORMATS                                                                                          \
  (AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_HWACCEL |          \
   AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_FLOAT)
enum { ROW_ALIGNMENT = 16 };

uint64_t place_planes(enum AVPixelFormat format, const weft_video_info *info, uint64_t offsets[4],
                      int strides[4]) {
  uint64_t bytes = VIDEO_HEADER;
  av_image_fill_linesizes(strides, format, (int)info->width);
  for (int i = 0; i < 4; i++) {
    offsets[i] = bytes;
    strides[i] = (int)round_up(strides[i], ROW_ALIGNMENT);
    bytes += (uint64_t)strides[i] * video_samples(info, i, 1);
  }
  return bytes;
}

void place_components(enum AVPixelFormat format, const uint64_t offsets[4], const int strides[4],
                      weft_video_component components[4]) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  memset(components, 0, VIDEO_HEADER);
  for (int i = 0; i < about->nb_components; i++) {
    AVComponentDescriptor part = about->comp[i];
    components[about->nb_components == 2 ? 3 * i : i] =
        (weft_video_component){offsets[part.plane] + part.offset, strides[part.plane], part.step, part.shift};
  }
}

bool lay_out(enum AVPixelFormat format, weft_video_info *info) {
  const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
  if (!about || about->flags & ODD_FORMATS || format == AV_PIX_FMT_XYZ12LE || format == AV_PIX_FMT_UYYVYY411)
    return false;
  uint64_t offsets[4];
  int strides[4];
  info->depth = about->comp->depth;
  info->chroma_shift[0] = about->log2_chroma_w;
  info->chroma_shift[1] = about->log2_chroma_h;
  info->bytes = place_planes(format, info, offsets, strides);
  place_components(format, offsets, strides, info->components);
  bool plain = info->depth >= 8 && info->depth <= 16;
  for (int i = 0; i < about->nb_components; i++) {
    AVComponentDescriptor part = about->comp[i];
    plain &= part.depth == (int)info->depth && part.shift + part.depth <= (part.depth > 8 ? 16 : 8) &&
             (part.depth == 8 || part.offset % 2 == 0);
  }
  return plain;
}

frame_planes planes_of(enum AVPixelFormat format, const weft_video_info *info, const uint8_t *frame) {
  frame_planes planes;
  uint64_t offsets[4];
  place_planes(format, info, offsets, planes.strides);
  for (int i = 0; i < 4; i++)
    planes.data[i] = planes.strides[i] ? (uint8_t *)frame + offsets[i] : NULL;
  return planes;
}

void point_frame(AVFrame *frame, enum AVPixelFormat format, const weft_video_info *info,
                 const uint8_t *memory) {
  frame_planes planes = planes_of(format, info, memory);
  frame->format = format;
  frame->width = (int)info->width;
  frame->height = (int)info->height;
  memcpy(frame->data, planes.data, sizeof planes.data);
  memcpy(frame->linesize, planes.strides, sizeof planes.strides);
}
