/* Choosing a codec by extension. */
#include "io/whole_file.h"
#include "media/codec.h"

#include <string.h>
#include <strings.h>

typedef weft_status encode_function(const encoding *job);

#define TAKES(format) (UINT64_C(1) << WEFT_FORMAT_##format)

static const struct encoder {
  const char *extension;
  encode_function *encode;
  uint64_t formats;
  const char *format_names;
} encoders[] = {
    {".png", encode_png, TAKES(RGBA8) | TAKES(SRGBA8) | TAKES(RGBA16), "rgba8 or rgba16"},
    {".jpg", encode_jpeg, TAKES(RGBA8) | TAKES(SRGBA8), "rgba8"},
    {".jpeg", encode_jpeg, TAKES(RGBA8) | TAKES(SRGBA8), "rgba8"},
    {".exr", encode_exr, TAKES(RGBA16F) | TAKES(RGBA32F), "rgba16f or rgba32f"},
    {".hdr", encode_hdr, TAKES(RGBA16F) | TAKES(RGBA32F), "rgba16f or rgba32f"},
};

static weft_status encode_bytes(const encoding *job) {
  if (job->from->bytes > 0)
    fwrite(job->from->data, 1, job->from->bytes, job->stream);
  return WEFT_OK;
}

static weft_status check_plane(const encoding *job) {
  const weft_plane *from = job->from;
  const weft_format_info *format = weft_format_describe(from->format);
  if (from->width > PICTURE_MAX_SIZE || from->height > PICTURE_MAX_SIZE)
    return fail(job->error, WEFT_LIMIT, NOWHERE, "\"%s\" would be %ux%u, past the limit of %d pixels a side",
                job->path, from->width, from->height, PICTURE_MAX_SIZE);
  if (!format || !from->data || from->height == 0 ||
      from->bytes < weft_format_bytes(from->format, from->width, from->height))
    return fail(job->error, WEFT_BAD_VALUE, NOWHERE,
                "the plane for \"%s\" does not hold the pixels that its size and format say", job->path);
  return WEFT_OK;
}

static weft_status choose_encoder(const encoding *job, encode_function **encode) {
  TRY(check_plane(job));
  const char *extension = strrchr(job->path, '.');
  for (size_t i = 0; extension && i < COUNT_OF(encoders); i++) {
    if (strcasecmp(extension, encoders[i].extension) != 0)
      continue;
    if (!(encoders[i].formats >> job->from->format & 1))
      return fail(job->error, WEFT_BAD_VALUE, NOWHERE, "\"%s\" cannot hold %s pixels; convert them to %s",
                  job->path, weft_format_describe(job->from->format)->name, encoders[i].format_names);
    *encode = encoders[i].encode;
    return WEFT_OK;
  }
  return fail(job->error, WEFT_BAD_VALUE, NOWHERE,
              "\"%s\" names no type of picture that Weft writes; end it with .png, .jpg, .exr or .hdr",
              job->path);
}

weft_status weft_picture_write_as(const char *path, const weft_plane *from, const weft_picture_desc *desc,
                                  weft_error *error) {
  encoding job = {.path = path, .from = from, .desc = desc ? desc : &(weft_picture_desc){0}, .error = error};
  encode_function *encode = encode_bytes;
  if (from->width > 0)
    TRY(choose_encoder(&job, &encode));
  whole_file file;
  TRY(whole_file_open(&file, path, error));
  job.stream = file.stream;
  return whole_file_close(&file, encode(&job), error);
}

weft_status weft_picture_write(const char *path, const weft_plane *from, weft_error *error) {
  return weft_picture_write_as(path, from, NULL, error);
}
