/* YUV4MPEG2. Its frames lie at fixed places, so they load straight into staging memory, side by side. */
#include "base/number.h"
#include "io/file.h"
#include "media/video.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIGNATURE "YUV4MPEG2 "
#define MARKER "FRAME\n"
enum { MARKER_BYTES = sizeof MARKER - 1 };

/* Takes a name such as "420mpeg2" or "422p10", and lays out the planes with rows of a multiple of `align`
 * bytes. */
static bool lay_out(weft_video_info *info, const char *name, uint32_t align) {
  bool grey = !strncmp(name, "mono", 4);
  if (!grey && strncmp(name, "420", 3) != 0 && strncmp(name, "422", 3) != 0 && strncmp(name, "444", 3) != 0)
    return false;
  const char *rest = name + (grey ? 4 : 3);
  long depth = strtol(rest + (*rest == 'p'), NULL, 10);
  info->depth = depth ? (uint32_t)MIN(depth, 32) : 8;
  info->chroma_shift[0] = !grey && name[1] == '2';
  info->chroma_shift[1] = !grey && name[2] == '0';
  bool centred = !strcmp(name, "420jpeg") || !strcmp(name, "420");
  info->chroma_site[0] = centred ? 0.5 : 0;
  info->chroma_site[1] = info->chroma_shift[1] && strcmp(rest, "paldv") != 0 ? 0.5 : 0;
  info->bytes = VIDEO_HEADER;
  for (int i = 0; i < (grey ? 1 : strcmp(rest, "alpha") ? 3 : 4); i++) {
    uint32_t step = info->depth > 8 ? 2 : 1,
             stride = (uint32_t)round_up((uint64_t)video_samples(info, i, 0) * step, align);
    info->components[i] = (weft_video_component){(uint32_t)info->bytes, stride, step, 0};
    info->bytes += (uint64_t)stride * video_samples(info, i, 1);
  }
  return info->depth >= 8 && info->depth <= 16;
}

static const char *field(const char *line, const char *tag) {
  const char *found = strstr(line, tag);
  return found ? found + strlen(tag) : "";
}

static bool parse(const char *line, weft_video_info *info) {
  char *colon, name[16];
  long width = strtol(field(line, " W"), NULL, 10), height = strtol(field(line, " H"), NULL, 10);
  double rate = (double)strtol(field(line, " F"), &colon, 10),
         scale = *colon == ':' ? (double)strtol(colon + 1, NULL, 10) : 0;
  if (MIN(width, height) < 1 || MAX(width, height) > VIDEO_MAX_SIZE)
    return false;
  *info = video_untagged((uint32_t)width, (uint32_t)height);
  info->fps = rate > 0 && scale > 0 ? rate / scale : 25;
  info->full_range = strstr(line, " XCOLORRANGE=FULL");
  snprintf(name, sizeof name, "%.*s", (int)strcspn(field(line, " C"), " "), field(line, " C"));
  return lay_out(info, *name ? name : "420jpeg", 1);
}

bool y4m_probe(const char *path, video_reader *reader) {
  open_file file = {0};
  char line[512] = "";
  bool read =
      !file_open(&file, path, NULL) && !file_read(&file, 0, MIN(file.bytes, sizeof line - 1), line, NULL);
  file_close(&file);
  char *end = strchr(line, '\n');
  if (!read || strncmp(line, SIGNATURE, strlen(SIGNATURE)) != 0 || !end ||
      strncmp(end + 1, MARKER, MARKER_BYTES) != 0)
    return false;
  *end = '\0';
  if (!parse(line, &reader->info))
    return false;
  uint64_t body = file.bytes - strlen(line) - 1;
  reader->raw_offset = strlen(line) + 1 + MARKER_BYTES;
  reader->raw_bytes = reader->info.bytes - VIDEO_HEADER;
  reader->raw_stride = reader->raw_bytes + MARKER_BYTES;
  reader->info.frames = (int64_t)(body / reader->raw_stride);
  reader->info.bytes = round_up(reader->info.bytes, 4);
  return body % reader->raw_stride == 0;
}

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
  lay_out(info, name_for(desc), 4);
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
  fprintf(file->stream, SIGNATURE "W%u H%u F%.0f:%.0f Ip A1:1 C%s XCOLORRANGE=LIMITED\n", info->width,
          info->height, fps * scale, scale, name_for(desc));
  return WEFT_OK;
}

static weft_status add(void *encoder, const uint8_t *frame, weft_error *error) {
  const y4m_encoder *self = encoder;
  FILE *stream = self->file->stream;
  if (frame)
    fputs(MARKER, stream);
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
