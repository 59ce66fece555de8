/* Probing and reading a DDS or a KTX2 file: whole, or as a picture. */
#include "base/format.h"
#include "media/containers/mips.h"
#include "media/tags.h"

#include <stdlib.h>

static weft_container shape_of(const container_header *header) {
  weft_container shape = header->shape;
  shape.format = mips_format(header);
  if (shape.space == WEFT_SPACE_SRGB || shape.space == WEFT_SPACE_P3)
    shape.format = format_with_curve(shape.format);
  return shape;
}

static weft_status read_header(container_header *header, decoding *job) {
  char magic[4];
  job->type = "DDS or KTX2";
  TRY(header_read(header, 0, sizeof magic, magic));
  bool is_dds = !memcmp(magic, "DDS ", sizeof magic);
  if (!is_dds && memcmp(magic, "\xabKTX", sizeof magic) != 0)
    return fail(job->error, WEFT_BAD_FILE, NOWHERE, "\"%s\" is neither a DDS nor a KTX2 file", job->path);
  job->type = is_dds ? "DDS" : "KTX2";
  TRY(is_dds ? dds_read_header(header) : ktx2_read_header(header));
  weft_container shape = shape_of(header);
  if (weft_container_bytes(&shape) > CONTAINER_MOST_BYTES)
    return fail(job->error, WEFT_LIMIT, NOWHERE,
                "\"%s\" would take %.0f MiB, past the limit of %.0f; scale it down", job->path,
                mebibytes(weft_container_bytes(&shape)), mebibytes(CONTAINER_MOST_BYTES));
  char alpha = header->swizzle[3];
  header->has_alpha = alpha && alpha != 'a' ? alpha != '1' : header->has_alpha;
  return WEFT_OK;
}

/* On success the caller closes the header's file. */
static weft_status open_header(container_header *header, decoding *job) {
  *header = (container_header){.job = job};
  TRY(file_open(&header->file, job->path, job->error));
  weft_status status = read_header(header, job);
  if (status != WEFT_OK)
    file_close(&header->file);
  return status;
}

weft_status weft_container_probe(const char *path, weft_container *shape, weft_error *error) {
  decoding job = {.path = path, .error = error};
  container_header header;
  TRY(open_header(&header, &job));
  file_close(&header.file);
  *shape = shape_of(&header);
  return WEFT_OK;
}

static bool is_part_of(const weft_container *part, const weft_container *whole) {
  return part->width == whole->width && part->height == whole->height &&
         MAX(part->slices, 1) == MAX(whole->slices, 1) && part->layers == whole->layers &&
         part->mips <= whole->mips &&
         format_without_curve(part->format) == format_without_curve(whole->format);
}

typedef struct shape_text {
  char text[128];
} shape_text;

static shape_text describe(const weft_container *shape) {
  shape_text said;
  snprintf(said.text, sizeof said.text, "%ux%ux%u %s in %u mip%s", shape->width, shape->height,
           MAX(shape->slices, shape->layers), weft_format_describe(shape->format)->name, shape->mips,
           shape->mips == 1 ? "" : "s");
  return said;
}

static weft_status read_whole(const container_header *header, const weft_container *into) {
  weft_container shape = shape_of(header);
  if (!is_part_of(into, &shape))
    return fail(header->job->error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is %s, but %s was expected; every file of an input must have one size and format",
                header->job->path, describe(&shape).text, describe(into).text);
  for (uint32_t mip = 0; mip < into->mips; mip++) {
    weft_plane plane = weft_container_mip(into, mip);
    plane.format = mips_format(header);
    TRY(mips_read(header, mip, &plane));
  }
  return WEFT_OK;
}

weft_status weft_container_read(const char *path, const weft_container *into, weft_error *error) {
  if (!into->data || !weft_format_describe(into->format))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "reading \"%s\" needs memory, and a known format", path);
  decoding job = {.path = path, .error = error};
  container_header header;
  TRY(open_header(&header, &job));
  weft_status status = read_whole(&header, into);
  file_close(&header.file);
  return status;
}

/* ---- As a picture ---- */

static weft_status read_picture(const container_header *header, weft_plane into) {
  weft_plane own = weft_container_mip(&header->shape, 0);
  own.layers = MIN(own.layers, MAX(into.layers, 1));
  own.layers = (uint32_t)MIN(own.layers, into.bytes / plane_layer(&into, 0).bytes);
  own.format = mips_format(header);
  own.bytes = weft_format_bytes(own.format, own.width, own.height) * own.layers;
  own.space = into.space = WEFT_SPACE_LINEAR;
  into.layers = own.layers;
  if (own.format == into.format)
    return mips_read(header, 0, &into);
  if (!(own.data = malloc(own.bytes)))
    return fail_memory(header->job->error);
  weft_status status = mips_read(header, 0, &own);
  if (status == WEFT_OK)
    weft_plane_convert(&own, &into);
  free(own.data);
  return status;
}

static weft_status refuse_names(const decoding *job) {
  for (uint32_t i = 0; i < job->layers.count; i++)
    if (job->layers.wanted[i].name || job->layers.wanted[i].channels[0])
      return fail(
          job->error, WEFT_BAD_VALUE, NOWHERE,
          "the %s file \"%s\" has no names for its layers or channels; leave out `layer` and `channels`, "
          "and pick a layer of the input with :layer(n)",
          job->type, job->path);
  return WEFT_OK;
}

weft_status decode_container(decoding *job) {
  TRY(refuse_names(job));
  container_header header;
  TRY(open_header(&header, job));
  metadata_set_text(job->metadata, TAG_CONTAINER, job->type);
  if (header.wants_mips)
    metadata_set_number(job->metadata, TAG_WANTS_MIPS, 1);
  weft_status status = decoding_header(job, header.shape.width, header.shape.height,
                                       container_picture_format(&header), header.has_alpha);
  if (status == WEFT_OK && job->into)
    status = read_picture(&header, *job->into);
  file_close(&header.file);
  return status;
}
