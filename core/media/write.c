/* Choosing a codec by extension. */
#include "media/containers/write.h"
#include "io/whole_file.h"
#include "media/module.h"

#include <string.h>
#include <strings.h>

#define TAKES(format) (UINT64_C(1) << WEFT_FORMAT_##format)

#define BYTES .formats = TAKES(RGBA8) | TAKES(SRGBA8), .format_names = "rgba8"
#define INTEGERS .formats = TAKES(RGBA8) | TAKES(SRGBA8) | TAKES(RGBA16), .format_names = "rgba8 or rgba16"
#define FLOATS .formats = TAKES(RGBA16F) | TAKES(RGBA32F), .format_names = "rgba16f or rgba32f"
#define ANY_VALUES                                                                                           \
  .formats = TAKES(RGBA8) | TAKES(SRGBA8) | TAKES(RGBA16) | TAKES(RGBA16F) | TAKES(RGBA32F),                 \
  .format_names = "rgba8, rgba16, rgba16f or rgba32f"
#define BY_IMAGEIO(name) .module = &IMAGEIO_MODULE, .kind = (name)

typedef struct encoder {
  const char *extension;
  uint64_t formats;
  const char *format_names;
  weft_status (*encode)(const encoding *job);
  const module_name *module; /* with no `encode` */
  const char *kind;
} encoder;

static const encoder encoders[] = {
    {".png", INTEGERS, .encode = encode_png},
    {".jpg", BYTES, .encode = encode_jpeg},
    {".jpeg", BYTES, .encode = encode_jpeg},
    {".exr", FLOATS, .encode = encode_exr},
    {".hdr", FLOATS, .encode = encode_hdr},
    {".tif", ANY_VALUES, BY_IMAGEIO("tiff")},
    {".tiff", ANY_VALUES, BY_IMAGEIO("tiff")},
    {".dpx", ANY_VALUES, BY_IMAGEIO("dpx")},
    {".bmp", BYTES, BY_IMAGEIO("bmp")},
    {".tga", BYTES, BY_IMAGEIO("targa")},
    {".jp2", INTEGERS, BY_IMAGEIO("jpeg2000")},
    {".j2k", INTEGERS, BY_IMAGEIO("jpeg2000")},
    {".ppm", BYTES, BY_IMAGEIO("pnm")},
    {".pnm", BYTES, BY_IMAGEIO("pnm")},
    {".sgi", INTEGERS, BY_IMAGEIO("sgi")},
    {".rla", INTEGERS, BY_IMAGEIO("rla")},
    {".webp", BYTES, .module = &WEBP_MODULE},
    {".heic", INTEGERS, .module = &HEIF_MODULE, .kind = "hevc"},
    {".heif", INTEGERS, .module = &HEIF_MODULE, .kind = "hevc"},
    {".avif", INTEGERS, .module = &HEIF_MODULE, .kind = "av1"},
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

static weft_status find_encoder(const char *path, const encoder **found, weft_error *error) {
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < COUNT_OF(encoders); i++)
    if (strcasecmp(extension, encoders[i].extension) == 0) {
      *found = &encoders[i];
      return WEFT_OK;
    }
  return fail(error, WEFT_BAD_VALUE, NOWHERE,
              "\"%s\" names no type of picture that Weft writes; end it with .png, .jpg, .exr, .tif, .dpx or "
              "the like",
              path);
}

static weft_status choose_encoder(const encoding *job, const encoder **chosen) {
  TRY(check_plane(job));
  TRY(find_encoder(job->path, chosen, job->error));
  if (!((*chosen)->formats >> job->from->format & 1))
    return fail(job->error, WEFT_BAD_VALUE, NOWHERE, "\"%s\" cannot hold %s pixels; convert them to %s",
                job->path, weft_format_describe(job->from->format)->name, (*chosen)->format_names);
  return WEFT_OK;
}

weft_status weft_picture_check_writer(const char *path, weft_error *error) {
  const encoder *found = &(encoder){0};
  const void *module;
  if (is_container_name(path))
    return WEFT_OK;
  TRY(find_encoder(path, &found, error));
  return found->module ? module_find(found->module, path, &module, error) : WEFT_OK;
}

static weft_status write_layers(const encoding *job) {
  TRY(check_plane(job));
  weft_container layers = container_of_plane(job->from, job->desc);
  if (job->from->bytes < weft_container_bytes(&layers))
    return fail(job->error, WEFT_BAD_VALUE, NOWHERE, "the plane for \"%s\" does not hold all its layers",
                job->path);
  return weft_container_write(job->path, &layers, job->desc, job->error);
}

weft_status weft_picture_write_as(const char *path, const weft_plane *from, const weft_picture_desc *desc,
                                  weft_error *error) {
  encoding job = {.path = path, .from = from, .desc = desc ? desc : &(weft_picture_desc){0}, .error = error};
  const encoder *chosen = &(encoder){.encode = encode_bytes};
  if (from->width > 0 && is_container_name(path))
    return write_layers(&job);
  if (from->width > 0)
    TRY(choose_encoder(&job, &chosen));
  whole_file file;
  TRY(whole_file_open(&file, path, error));
  job.stream = file.stream;
  weft_status status =
      chosen->encode ? chosen->encode(&job) : module_encode(chosen->module, chosen->kind, &job);
  return whole_file_close(&file, status, error);
}

weft_status weft_picture_write(const char *path, const weft_plane *from, weft_error *error) {
  return weft_picture_write_as(path, from, NULL, error);
}
