/* Radiance HDR, by stb_image and stb_image_write. */
#include "media/numbers.h"
#include "media/stb_reader.h"
#include "media/tags.h"

#include <limits.h>
#include <math.h>
#include <stb_image_write.h>
#include <stdlib.h>

/* The largest mantissa with the largest exponent that a pixel can hold. */
#define BRIGHTEST 0x1.fep126f

enum { MOST_LINE_BYTES = 1024 };

/* ---- Reading ---- */

typedef struct hdr_header {
  double exposure[3];
  double pixel_height; /* over its width */
  bool is_xyz;
} hdr_header;

/* The rest of a longer line is dropped. */
static bool read_line(FILE *stream, char line[MOST_LINE_BYTES]) {
  size_t length = 0;
  int letter;
  while ((letter = getc(stream)) != EOF && letter != '\n')
    if (length < MOST_LINE_BYTES - 1 && letter != '\r')
      line[length++] = (char)letter;
  line[length] = '\0';
  return letter != EOF;
}

/* Whether the line gives that variable so many numbers, of which the last is positive. Some programs write
 * zeros for what they do not know. */
static bool assigns(const char *line, const char *variable, double *numbers, uint32_t count) {
  size_t length = strlen(variable);
  return !strncmp(line, variable, length) && numbers_parse(line + length, numbers, count) &&
         numbers[count - 1] > 0;
}

/* Exposures, corrections and aspects each multiply those of the lines before. */
static void take_line(const char *line, hdr_header *header, weft_metadata *metadata) {
  double numbers[8];
  bool is_exposure = assigns(line, "EXPOSURE=", numbers, 1);
  if (is_exposure || assigns(line, "COLORCORR=", numbers, 3))
    for (int c = 0; c < 3; c++)
      header->exposure[c] *= numbers[is_exposure ? 0 : c];
  else if (assigns(line, "PIXASPECT=", numbers, 1))
    header->pixel_height *= numbers[0];
  else if (assigns(line, "PRIMARIES=", numbers, 8))
    metadata_set_numbers(metadata, TAG_PRIMARIES, numbers, 8);
  else if (strstr(line, "FORMAT=32-bit_rle_xyze") == line)
    header->is_xyz = true;
}

static void note_header(const hdr_header *header, weft_metadata *metadata) {
  static const double XYZ[] = {1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3};
  if (header->exposure[0] != 1 || header->exposure[1] != 1 || header->exposure[2] != 1)
    metadata_set_numbers(metadata, TAG_EXPOSURE, header->exposure, 3);
  if (header->is_xyz)
    metadata_set_numbers(metadata, TAG_PRIMARIES, XYZ, 8);
  note_pixel_aspect(metadata, 1, header->pixel_height);
}

/* The line names the axis that rows step along, and then the one that runs along a row. 0 if it does not. */
static int orientation_of(const char *line, char rows[10], char columns[10]) {
  static const char *const axes[] = {"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
  char found[5] = {0};
  if (sscanf(line, "%2c %9[0-9] %2c %9[0-9]", found, rows, found + 2, columns) != 4)
    return 0;
  for (int i = 0; i < (int)COUNT_OF(axes); i++)
    if (!strcmp(found, axes[i]))
      return i + 1;
  return 0;
}

/* stb knows only the usual order of pixels, so it gets a header that says no more than their number. */
weft_status decode_hdr(decoding *job) {
  hdr_header header = {.exposure = {1, 1, 1}, .pixel_height = 1};
  char line[MOST_LINE_BYTES], rows[10], columns[10];
  while (read_line(job->stream, line) && *line)
    take_line(line, &header, job->metadata);
  if (!read_line(job->stream, line))
    return decoding_damaged(job, "it is cut short");
  stored_picture stored = {.format = WEFT_FORMAT_RGBA32F, .orientation = orientation_of(line, rows, columns)};
  if (!stored.orientation)
    return decoding_damaged(job, "its header has no size");
  note_header(&header, job->metadata);
  snprintf(line, sizeof line, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %s +X %s\n", rows, columns);
  return decode_with_stb(job, stored, line);
}

/* ---- Writing ---- */

static void write_variable(const encoding *job, const char *variable, const double *numbers, uint32_t count) {
  char text[NUMBERS_TEXT_BYTES];
  if (numbers && numbers_format(numbers, count, text))
    fprintf(job->stream, "%s %s\n", variable, text);
}

/* The first line of stb's own header, which follows, then counts as a comment. */
static void write_tags(const encoding *job) {
  const weft_metadata *metadata = &job->desc->metadata;
  const double *primaries = metadata_numbers(metadata, TAG_PRIMARIES, 8);
  const double *exposure = metadata_numbers(metadata, TAG_EXPOSURE, 3);
  const double *aspect = metadata_numbers(metadata, "pixel_aspect", 1);
  if (primaries || exposure || aspect)
    fputs("#?RADIANCE\n", job->stream);
  write_variable(job, "PRIMARIES=", primaries, 8);
  bool is_even = exposure && exposure[0] == exposure[1] && exposure[0] == exposure[2];
  write_variable(job, is_even ? "EXPOSURE=" : "COLORCORR=", exposure, is_even ? 1 : 3);
  write_variable(job, "PIXASPECT=", aspect ? &(double){1 / *aspect} : NULL, 1);
}

static void write_bytes(void *stream, void *data, int size) {
  fwrite(data, 1, (size_t)size, stream);
}

weft_status encode_hdr(const encoding *job) {
  weft_plane from = *job->from;
  from.layers = 1;
  size_t count = (size_t)from.width * from.height * 4;
  if (count > INT_MAX)
    return fail(job->error, WEFT_LIMIT, NOWHERE, "\"%s\" would be too large for Radiance HDR; write OpenEXR",
                job->path);
  float *values = malloc(count * sizeof *values);
  if (!values)
    return fail_memory(job->error);
  weft_plane floats = {values, count * sizeof *values, from.width,       from.height,
                       1,      WEFT_FORMAT_RGBA32F,    WEFT_SPACE_LINEAR};
  floats.space = from.space;
  weft_plane_convert(&from, &floats);
  /* The format has no sign, infinity or NaN. */
  for (size_t i = 0; i < count; i++)
    values[i] = values[i] > 0 ? fminf(values[i], BRIGHTEST) : 0;
  write_tags(job);
  int written =
      stbi_write_hdr_to_func(write_bytes, job->stream, (int)from.width, (int)from.height, 4, values);
  free(values);
  return written ? WEFT_OK : encoding_failed(job, "the encoder refused it");
}
