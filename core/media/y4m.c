/* YUV4MPEG2. Its frames lie at fixed places, so they load straight into staging memory, side by side. */
#include "media/y4m.h"
#include "base/attributes.h"
#include "base/number.h"
#include "io/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MARKER_BYTES = sizeof Y4M_MARKER - 1 };

bool y4m_lay_out(weft_video_info *info, const char *name, uint32_t align) {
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

/* Of a field such as "F30000:1001"; 0 if it is missing or makes no sense. */
static double ratio(const char *line, const char *tag) {
  char *colon;
  long above = strtol(field(line, tag), &colon, 10);
  long below = *colon == ':' ? strtol(colon + 1, NULL, 10) : 0;
  return above > 0 && below > 0 ? (double)above / (double)below : 0;
}

static void read_metadata(const char *line, video_reader *reader) {
  double aspect = ratio(line, " A");
  char order = *field(line, " I");
  metadata_set_number(reader->metadata, "fps", reader->facts.info.fps);
  if (aspect > 0 && aspect != 1)
    metadata_set_number(reader->metadata, "pixel_aspect", aspect);
  reader->facts.has_fields = order == 't' || order == 'b';
  if (reader->facts.has_fields)
    metadata_set_text(reader->metadata, "field_order", order == 't' ? "top" : "bottom");
}

bool y4m_read_header(const char *line, video_reader *reader) {
  weft_video_info *info = &reader->facts.info;
  long width = strtol(field(line, " W"), NULL, 10);
  long height = strtol(field(line, " H"), NULL, 10);
  if (MIN(width, height) < 1 || MAX(width, height) > VIDEO_MAX_SIZE)
    return false;
  *info = video_untagged((uint32_t)width, (uint32_t)height);
  info->fps = ratio(line, " F") > 0 ? ratio(line, " F") : 25;
  info->full_range = strstr(line, " XCOLORRANGE=FULL");
  char name[16];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(field(line, " C"), " "), field(line, " C"));
  if (!y4m_lay_out(info, *name ? name : "420jpeg", 1))
    return false;
  reader->raw_bytes = info->bytes - VIDEO_HEADER;
  info->bytes = round_up(info->bytes, 4);
  read_metadata(line, reader);
  return true;
}

bool y4m_probe(const char *path, video_reader *reader) {
  open_file file = {0};
  char line[512] = "";
  bool read =
      !file_open(&file, path, NULL) && !file_read(&file, 0, MIN(file.bytes, sizeof line - 1), line, NULL);
  file_close(&file);
  char *end = strchr(line, '\n');
  if (!read || strncmp(line, Y4M_SIGNATURE, strlen(Y4M_SIGNATURE)) != 0 || !end ||
      strncmp(end + 1, Y4M_MARKER, MARKER_BYTES) != 0)
    return false;
  *end = '\0';
  if (!y4m_read_header(line, reader))
    return false;
  uint64_t body = file.bytes - strlen(line) - 1;
  reader->raw_offset = strlen(line) + 1 + MARKER_BYTES;
  reader->raw_stride = reader->raw_bytes + MARKER_BYTES;
  reader->facts.info.frames = (int64_t)(body / reader->raw_stride);
  return body % reader->raw_stride == 0;
}
