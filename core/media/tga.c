/* TGA, by stb_image: true colour, grey and paletted, plain or run-length coded. */
#include "media/stb_reader.h"
#include "media/tags.h"

#include <sys/stat.h>
#include <unistd.h>

bool is_tga_header(const uint8_t head[18]) {
  enum { PALETTED = 1, GREY = 3, RUN_LENGTH = 8 };
  int has_palette = head[1], kind = head[2] & ~RUN_LENGTH, bits = head[16];
  return has_palette <= 1 && kind >= PALETTED && kind <= GREY &&
         (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

static double word_at(const uint8_t *bytes) {
  return bytes[0] | bytes[1] << 8;
}

/* The footer of version 2 begins with the offset of an area of more fields. */
static void note_extension(const decoding *job) {
  enum { FOOTER_BYTES = 26, SIGNATURE_AT = 8, AREA_BYTES = 495 };
  enum { ASPECT_AT = 474, GAMMA_AT = 478, ALPHA_KIND_AT = 494, PREMULTIPLIED = 4 };
  static const char signature[] = "TRUEVISION-XFILE.";
  uint8_t footer[FOOTER_BYTES], area[AREA_BYTES];
  int file = fileno(job->stream);
  struct stat status;
  if (fstat(file, &status) != 0 ||
      pread(file, footer, FOOTER_BYTES, status.st_size - FOOTER_BYTES) != FOOTER_BYTES ||
      memcmp(footer + SIGNATURE_AT, signature, sizeof signature) != 0)
    return;
  off_t offset = (off_t)(word_at(footer) + 0x10000 * word_at(footer + 2));
  if (!offset || pread(file, area, AREA_BYTES, offset) != AREA_BYTES)
    return;
  note_pixel_aspect(job->metadata, word_at(area + ASPECT_AT), word_at(area + ASPECT_AT + 2));
  /* A gamma of 1 is how the format says that it has none. */
  if (word_at(area + GAMMA_AT + 2) && word_at(area + GAMMA_AT) > word_at(area + GAMMA_AT + 2))
    metadata_set_number(job->metadata, TAG_GAMMA, word_at(area + GAMMA_AT) / word_at(area + GAMMA_AT + 2));
  if (area[ALPHA_KIND_AT] == PREMULTIPLIED)
    metadata_set_text(job->metadata, TAG_ALPHA, "premultiplied");
}

weft_status decode_tga(decoding *job) {
  enum { DESCRIPTOR_AT = 17, RIGHT_TO_LEFT = 0x10, MIRRORED = 2 };
  uint8_t descriptor = 0;
  if (pread(fileno(job->stream), &descriptor, 1, DESCRIPTOR_AT) != 1)
    return decoding_damaged(job, "it is cut short");
  if (job->metadata)
    note_extension(job);
  /* stb heeds the bit that says whether the top row comes first, but not this one. */
  stored_picture stored = {.format = WEFT_FORMAT_RGBA8,
                           .orientation = descriptor & RIGHT_TO_LEFT ? MIRRORED : 1};
  return decode_with_stb(job, stored, "");
}
