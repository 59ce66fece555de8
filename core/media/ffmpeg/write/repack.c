/* From planes to the packed and the big-endian formats that some encoders take. No sample changes. */
#include "media/ffmpeg/write/write.h"

static void repack_row(const uint8_t *from, uint8_t *to, int count, AVComponentDescriptor part, bool swaps) {
  if (part.depth == 8) {
    for (ptrdiff_t x = 0; x < count; x++)
      to[x * part.step] = from[x];
    return;
  }
  for (ptrdiff_t x = 0; x < count; x++) {
    to[x * part.step + swaps] = from[2 * x];
    to[x * part.step + !swaps] = from[2 * x + 1];
  }
}

void repack_frame(const AVFrame *from, AVFrame *to) {
  const AVPixFmtDescriptor *planar = av_pix_fmt_desc_get(from->format);
  const AVPixFmtDescriptor *packed = av_pix_fmt_desc_get(to->format);
  for (int i = 0; i < packed->nb_components; i++) {
    bool is_chroma = i == 1 || i == 2;
    int width = AV_CEIL_RSHIFT(from->width, is_chroma ? packed->log2_chroma_w : 0);
    int height = AV_CEIL_RSHIFT(from->height, is_chroma ? packed->log2_chroma_h : 0);
    int plane = planar->comp[i].plane;
    AVComponentDescriptor part = packed->comp[i];
    for (ptrdiff_t y = 0; y < height; y++)
      repack_row(from->data[plane] + y * from->linesize[plane],
                 to->data[part.plane] + y * to->linesize[part.plane] + part.offset, width, part,
                 packed->flags & AV_PIX_FMT_FLAG_BE);
  }
}
