/* Writing YUV4MPEG2. */
#include "base/number.h"
#include "media/y4m.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct y4m_encoder {
  weft_video_info info;
  whole_file *file;
} y4m_encoder;

/* Y4M's name for FFmpeg's "yuv420p10le" and its kin; NULL for any other. */
static const char *name_for(const weft_video_desc *desc) {
  static const char *const names[][2] = {
      {"yuv420p", "420mpeg2"},   {"yuv420p10le", "420p10"}, {"yuv420p12le", "420p12"},
      {"yuv420p16le", "420p16"}, {"yuv422p", "422"},        {"yuv422p10le", "422p10"},
      {"yuv422p12le", "422p12"}, {"yuv422p16le", "422p16"}, {"yuv444p", "444"},
      {"yuv444p10le", "444p10"}, {"yuv444p12le", "444p12"}, {"yuv444p16le", "444p16"}};
  for (size_t i = 0; desc->pixel_format && i < COUNT_OF(names); i++)
    if (!strcmp(names[i][0], desc->pixel_format))
      return names[i][1];
  uint32_t bits = video_bits(desc);
  return desc->pixel_format ? NULL : names[(bits > 8) + (bits > 10) + (bits > 12)][1];
}

static weft_status describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error) {
  if (desc->codec || desc->options || !name_for(desc))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "\"%s\" holds raw planar YUV, such as yuv420p or yuv444p10le, and takes no codec",
                desc->path);
  y4m_lay_out(info, name_for(desc), 4);
  return WEFT_OK;
}

static weft_status open_encoder(const weft_video_desc *desc, const weft_video_info *info, whole_file *file,
                                void **encoder, weft_error *error) {
  y4m_encoder *made = *encoder = malloc(sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (y4m_encoder){*info, file};
  double fps = info->fps, scale = fps == round(fps)                        ? 1
                                  : fabs(remainder(fps * 1.001, 1)) < 1e-4 ? 1001
                                                                           : 1000;
  fprintf(file->stream, Y4M_SIGNATURE "W%u H%u F%.0f:%.0f Ip A1:1 C%s XCOLORRANGE=LIMITED\n", info->width,
          info->height, fps * scale, scale, name_for(desc));
  return WEFT_OK;
}

static weft_status add(void *encoder, const uint8_t *frame, weft_error *error) {
  const y4m_encoder *self = encoder;
  FILE *stream = self->file->stream;
  if (frame)
    fputs(Y4M_MARKER, stream);
  for (int i = 0; frame && i < 3; i++) {
    weft_video_component plane = self->info.components[i];
    size_t row = (size_t)video_samples(&self->info, i, 0) * plane.step,
           rows = video_samples(&self->info, i, 1);
    for (size_t y = 0, at_once = row == plane.stride ? rows : 1; y < rows; y += at_once)
      fwrite(frame + plane.offset + y * plane.stride, row, at_once, stream);
  }
  return ferror(stream) ? whole_file_failed(self->file, error) : WEFT_OK;
}

const video_encoding y4m_encoding = {.describe = describe, .open = open_encoder, .add = add, .close = free};
