#include "media/exif.h"

#include "base/number.h"
#include "media/tags.h"

#include <libexif/exif-data.h>
#include <stdlib.h>

/* libexif reads no further into a block than a JPEG's segment can be long. */
enum { MOST_BLOCK_BYTES = 0xfffe, MOST_TEXT_BYTES = 4096 };

static const struct field {
  const char *name;
  ExifIfd directory;
  ExifTag tag;
  bool is_text;
} FIELDS[] = {
    {"ImageDescription", EXIF_IFD_0, EXIF_TAG_IMAGE_DESCRIPTION, true},
    {"Make", EXIF_IFD_0, EXIF_TAG_MAKE, true},
    {"Model", EXIF_IFD_0, EXIF_TAG_MODEL, true},
    {"Software", EXIF_IFD_0, EXIF_TAG_SOFTWARE, true},
    {"DateTime", EXIF_IFD_0, EXIF_TAG_DATE_TIME, true},
    {"Artist", EXIF_IFD_0, EXIF_TAG_ARTIST, true},
    {"Copyright", EXIF_IFD_0, EXIF_TAG_COPYRIGHT, true},
    {"Exif:DateTimeOriginal", EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL, true},
    {"Exif:LensModel", EXIF_IFD_EXIF, EXIF_TAG_LENS_MODEL, true},
    {"ExposureTime", EXIF_IFD_EXIF, EXIF_TAG_EXPOSURE_TIME, false},
    {"FNumber", EXIF_IFD_EXIF, EXIF_TAG_FNUMBER, false},
    {"Exif:FocalLength", EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH, false},
    {"Exif:PhotographicSensitivity", EXIF_IFD_EXIF, EXIF_TAG_ISO_SPEED_RATINGS, false},
};

/* ---- Reading ---- */

/* 0 if there is no such number. */
static double number_at(ExifData *exif, ExifIfd directory, ExifTag tag) {
  const ExifEntry *entry = exif_content_get_entry(exif->ifd[directory], tag);
  if (!entry || !entry->data || entry->size < exif_format_get_size(entry->format))
    return 0;
  ExifByteOrder order = exif_data_get_byte_order(exif);
  if (entry->format == EXIF_FORMAT_SHORT)
    return exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG)
    return exif_get_long(entry->data, order);
  if (entry->format != EXIF_FORMAT_RATIONAL)
    return 0;
  ExifRational fraction = exif_get_rational(entry->data, order);
  return fraction.denominator ? (double)fraction.numerator / fraction.denominator : 0;
}

/* Cameras pad their texts with spaces. Returns whether anything else is there. */
static bool text_at(ExifData *exif, ExifIfd directory, ExifTag tag, char text[MOST_TEXT_BYTES]) {
  const ExifEntry *entry = exif_content_get_entry(exif->ifd[directory], tag);
  if (!entry || !entry->data || entry->format != EXIF_FORMAT_ASCII)
    return false;
  size_t length = strnlen((const char *)entry->data, MIN(entry->size, MOST_TEXT_BYTES - 1));
  while (length && entry->data[length - 1] == ' ')
    length--;
  memcpy(text, entry->data, length);
  text[length] = '\0';
  return length > 0;
}

static void note_fields(ExifData *exif, weft_metadata *metadata) {
  char text[MOST_TEXT_BYTES];
  for (const struct field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++) {
    double number = number_at(exif, field->directory, field->tag);
    if (field->is_text && text_at(exif, field->directory, field->tag, text))
      metadata_set_text(metadata, field->name, text);
    else if (!field->is_text && number)
      metadata_set_number(metadata, field->name, number);
  }
}

/* A camera that is set to Adobe RGB embeds no profile, and says so as DCF's "option file" does. */
static void note_adobe_rgb(ExifData *exif, weft_metadata *metadata) {
  enum { UNCALIBRATED = 0xffff };
  static const double primaries[] = {0.64, 0.33, 0.21, 0.71, 0.15, 0.06, 0.3127, 0.329};
  char rule[MOST_TEXT_BYTES];
  if (number_at(exif, EXIF_IFD_EXIF, EXIF_TAG_COLOR_SPACE) != UNCALIBRATED ||
      !text_at(exif, EXIF_IFD_INTEROPERABILITY, EXIF_TAG_INTEROPERABILITY_INDEX, rule) ||
      strcmp(rule, "R03") != 0 || metadata_numbers(metadata, TAG_GAMMA, 1))
    return;
  metadata_set_numbers(metadata, TAG_PRIMARIES, primaries, 8);
  metadata_set_number(metadata, TAG_GAMMA, 563 / 256.0);
}

static ExifData *parse(byte_span block) {
  bool has_prefix = !memcmp(block.data, EXIF_PREFIX, EXIF_PREFIX_BYTES);
  size_t skipped = has_prefix ? EXIF_PREFIX_BYTES : 0, bytes = MIN(block.bytes - skipped, MOST_BLOCK_BYTES);
  uint8_t *prefixed = malloc(EXIF_PREFIX_BYTES + bytes);
  ExifData *exif = prefixed ? exif_data_new() : NULL;
  if (exif) {
    memcpy(prefixed, EXIF_PREFIX, EXIF_PREFIX_BYTES);
    memcpy(prefixed + EXIF_PREFIX_BYTES, block.data + skipped, bytes);
    exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION); /* which makes entries up */
    exif_data_load_data(exif, prefixed, (unsigned)(EXIF_PREFIX_BYTES + bytes));
  }
  free(prefixed);
  return exif;
}

int exif_read(byte_span block, weft_metadata *metadata) {
  ExifData *exif = block.bytes > EXIF_PREFIX_BYTES ? parse(block) : NULL;
  if (!exif)
    return 0;
  note_fields(exif, metadata);
  note_adobe_rgb(exif, metadata);
  double orientation = number_at(exif, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
  exif_data_unref(exif);
  return orientation <= 8 ? (int)orientation : 0;
}

/* ---- Writing ---- */

/* The entry takes the data, and its directory takes the entry. */
static void add_entry(ExifData *exif, const struct field *field, ExifFormat format, void *data,
                      size_t bytes) {
  ExifEntry *entry = data ? exif_entry_new() : NULL;
  if (!entry) {
    free(data);
    return;
  }
  entry->tag = field->tag;
  entry->format = format;
  entry->data = data;
  entry->size = (unsigned)bytes;
  entry->components = bytes / exif_format_get_size(format);
  exif_content_add_entry(exif->ifd[field->directory], entry);
  exif_entry_unref(entry);
}

byte_span exif_make(const weft_metadata *metadata) {
  ExifData *exif = NULL;
  for (const struct field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++) {
    const char *text = field->is_text ? metadata_text(metadata, field->name) : NULL;
    if (text && (exif || (exif = exif_data_new())))
      add_entry(exif, field, EXIF_FORMAT_ASCII, strndup(text, MOST_TEXT_BYTES),
                strnlen(text, MOST_TEXT_BYTES) + 1);
  }
  uint8_t *data = NULL;
  unsigned bytes = 0;
  if (exif) {
    exif_data_save_data(exif, &data, &bytes);
    exif_data_unref(exif);
  }
  return (byte_span){data, bytes};
}
