#include "media/containers/write.h"

#include "base/attributes.h"
#include "base/format.h"
#include "base/number.h"
#include "io/whole_file.h"
#include "media/tags.h"

#include <string.h>
#include <strings.h>

typedef weft_status container_encoder(const encoding *job, const weft_container *from);

static container_encoder *encoder_for(const char *path) {
  const char *extension = strrchr(path, '.');
  if (extension && !strcasecmp(extension, ".ktx2"))
    return encode_ktx2;
  return extension && !strcasecmp(extension, ".dds") ? encode_dds : NULL;
}

bool is_container_name(const char *path) {
  return encoder_for(path) != NULL;
}

static bool says(const weft_picture_desc *desc, const char *name, const char *value) {
  const char *text = metadata_text(&desc->metadata, name);
  return text && !strcmp(text, value);
}

weft_container container_of_plane(const weft_plane *plane, const weft_picture_desc *desc) {
  uint32_t count = MAX(plane->layers, 1);
  bool is_volume = says(desc, "encoding:layers", "slices");
  return (weft_container){.data = plane->data,
                          .width = plane->width,
                          .height = plane->height,
                          .slices = is_volume ? count : 0,
                          .layers = is_volume ? 1 : count,
                          .mips = 1,
                          .cube = says(desc, "encoding:layers", "faces"),
                          .format = plane->format,
                          .space = plane->space,
                          .premultiplied = says(desc, TAG_ALPHA, "premultiplied")};
}

/* A file says in two places that it is sRGB, and they must agree. The bytes of a depth have no stencil. */
static weft_container as_stored(weft_container container) {
  if (container.space == WEFT_SPACE_SRGB || container.space == WEFT_SPACE_P3)
    container.format = format_with_curve(container.format);
  else if (weft_format_describe(container.format)->numeric == WEFT_NUMERIC_SRGB)
    container.space = WEFT_SPACE_SRGB;
  if (container.format == WEFT_FORMAT_D32FS8)
    container.format = WEFT_FORMAT_D32F;
  return container;
}

static bool is_a_texture(const weft_container *from) {
  uint32_t longest = MAX(MAX(from->width, from->height), from->slices);
  if (!from->data || !weft_format_describe(from->format) || from->space > WEFT_SPACE_ACESCG)
    return false;
  if (!from->width || !from->height || !from->layers || !from->mips || from->mips > full_mip_count(longest))
    return false;
  if (from->slices)
    return from->layers == 1 && !from->cube;
  return !from->cube || (from->width == from->height && from->layers % 6 == 0);
}

static weft_status check(const char *path, const weft_container *from, weft_error *error) {
  if (!is_container_name(path))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "\"%s\" cannot hold a whole texture; end it with .ktx2 or .dds", path);
  if (!is_a_texture(from))
    return fail(
        error, WEFT_BAD_VALUE, NOWHERE,
        "the container for \"%s\" has no data, or a size, a format, mips or layers that no texture has",
        path);
  if (MAX(MAX(from->width, from->height), from->slices) > PICTURE_MAX_SIZE)
    return fail(error, WEFT_LIMIT, NOWHERE, "\"%s\" would be past the limit of %d pixels a side", path,
                PICTURE_MAX_SIZE);
  return WEFT_OK;
}

weft_status weft_container_write(const char *path, const weft_container *from, const weft_picture_desc *desc,
                                 weft_error *error) {
  TRY(check(path, from, error));
  weft_container stored = as_stored(*from);
  whole_file file;
  TRY(whole_file_open(&file, path, error));
  encoding job = {
      .path = path, .stream = file.stream, .desc = desc ? desc : &(weft_picture_desc){0}, .error = error};
  return whole_file_close(&file, encoder_for(path)(&job, &stored), error);
}
