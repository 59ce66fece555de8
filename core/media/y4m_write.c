/* Writing YUV4MPEG2. */
#include "base/number.h"
#include "media/y4m.h"

#include <stdlib.h>

typedef struct y4m_encoder {
  weft_video_info info;
  video_sink *sink;
} y4m_encoder;

typedef struct y4m_format {
  const char *ffmpeg_name, *name;
} y4m_format;

/* Those of each kind of chroma are in the order of their depths. */
static const y4m_format FORMATS[] = {
    {"yuv420p", "420mpeg2"}, {"yuv420p10le", "420p10"}, {"yuv420p12le", "420p12"}, {"yuv420p16le", "420p16"},
    {"yuv422p", "422"},      {"yuv422p10le", "422p10"}, {"yuv422p12le", "422p12"}, {"yuv422p16le", "422p16"},
    {"yuv444p", "444"},      {"yuv444p10le", "444p10"}, {"yuv444p12le", "444p12"}, {"yuv444p16le", "444p16"},
    {"gray", "mono"},        {"gray10le", "mono10"},    {"gray12le", "mono12"},    {"gray16le", "mono16"},
    {"yuva444p", "444alpha"}};
enum { DEPTHS = 4 };

/* Only 4:2:0 of 8 bits has names for other sitings. Few programs read alpha, so it must be asked for. */
static const char *default_name(const weft_video_desc *desc) {
  const weft_video_samples *like = &desc->like;
  uint32_t bits = video_bits(desc);
  size_t kind = !like->depth ? 0 : like->is_grey ? 3 : !like->chroma_shift[0] ? 2 : !like->chroma_shift[1];
  size_t place = kind * DEPTHS + (bits > 8) + (bits > 10) + (bits > 12);
  if (place == 0 && like->depth && like->chroma_site[0] > 0)
    return "420jpeg";
  return place == 0 && like->depth && like->chroma_site[1] == 0 ? "420paldv" : FORMATS[place].name;
}

/* NULL if Y4M has none for the pixel format. */
static const char *name_for(const weft_video_desc *desc) {
  const char *usual = default_name(desc);
  if (!desc->pixel_format)
    return usual;
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
    if (!strcmp(FORMATS[i].ffmpeg_name, desc->pixel_format))
      return i == 0 && (!strcmp(usual, "420jpeg") || !strcmp(usual, "420paldv")) ? usual : FORMATS[i].name;
  return NULL;
}

/* The file cannot say what its matrix is, so that is the one which a reader would guess, unless it is given.
 */
static weft_status describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error) {
  if (desc->codec || desc->options || desc->quality || !name_for(desc))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "\"%s\" holds raw planar YUV, such as yuv420p or yuv444p10le, and takes no codec, encoder's "
                "options or quality",
                desc->path);
  y4m_lay_out(info, name_for(desc), 4);
  if (desc->like.luma[0] > 0 && desc->tags.matrix && desc->tags.matrix != WEFT_TAG_UNSPECIFIED)
    memcpy(info->luma, desc->like.luma, sizeof info->luma);
  info->full_range = desc->full_range;
  info->is_lossless = true;
  return WEFT_OK;
}

/* The least denominator that makes a whole number of the numerator. */
static double denominator_of(double aspect) {
  int parts = 1;
  while (parts < VIDEO_ASPECT_PARTS && fabs(remainder(aspect * parts, 1)) > 1e-5 * parts)
    parts++;
  return parts;
}

static weft_status open_encoder(const weft_video_desc *desc, const weft_video_info *info, video_sink *sink,
                                void **encoder, weft_error *error) {
  y4m_encoder *made = *encoder = malloc(sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (y4m_encoder){*info, sink};
  double scale = info->fps == round(info->fps) ? 1 : video_is_ntsc(info->fps) ? 1001 : 1000;
  double rate = video_is_ntsc(info->fps) ? round(info->fps * 1.001) * 1000 : info->fps * scale;
  double aspect = video_pixel_aspect(&desc->metadata);
  double parts = denominator_of(aspect);
  char line[512];
  snprintf(line, sizeof line, Y4M_SIGNATURE "W%u H%u F%.0f:%.0f I%c A%.0f:%.0f C%s XCOLORRANGE=%s\n",
           info->width, info->height, rate, scale, "ptb"[video_fields_of(&desc->metadata)], aspect * parts,
           parts, name_for(desc), info -> full_range ? "FULL" : "LIMITED");
  return video_sink_write(sink, line, strlen(line), error);
}

static weft_status write_plane(const y4m_encoder *self, const uint8_t *frame, int component,
                               weft_error *error) {
  weft_video_component plane = self->info.components[component];
  size_t row = (size_t)video_samples(&self->info, component, 0) * plane.step;
  size_t rows = video_samples(&self->info, component, 1);
  size_t at_once = row == plane.stride ? rows : 1;
  for (size_t y = 0; y < rows; y += at_once)
    TRY(video_sink_write(self->sink, frame + plane.offset + y * plane.stride, row * at_once, error));
  return WEFT_OK;
}

static weft_status add(void *encoder, const uint8_t *frame, weft_error *error) {
  const y4m_encoder *self = encoder;
  if (!frame)
    return WEFT_OK;
  TRY(video_sink_write(self->sink, Y4M_MARKER, strlen(Y4M_MARKER), error));
  for (int i = 0; i < 4 && self->info.components[i].step; i++)
    TRY(write_plane(self, frame, i, error));
  return WEFT_OK;
}

const video_encoding y4m_encoding = {.describe = describe, .open = open_encoder, .add = add, .close = free};
