#include "media/module.h"

#include "media/exif.h"

#include <stdlib.h>

const module_name IMAGEIO_MODULE = {.file = "imageio.so",
                                    .symbol = "weft_still_module",
                                    .library = "OpenImageIO",
                                    .package = "libopenimageio-dev"};
const module_name WEBP_MODULE = {
    .file = "webp.so", .symbol = "weft_still_module", .library = "libwebp", .package = "libwebp-dev"};
const module_name HEIF_MODULE = {
    .file = "heif.so", .symbol = "weft_still_module", .library = "libheif", .package = "libheif-dev"};

static weft_status decode_layer(const still_module *module, const char *kind, decoding *job) {
  void *reader = NULL;
  stored_picture stored = {0};
  weft_status status = module->open(job, kind, &reader, &stored);
  if (status == WEFT_OK)
    status = module_check_size(job, stored.width, stored.height);
  if (status == WEFT_OK)
    status = stored_deliver(job, &stored, module->read, reader);
  if (reader)
    module->close(reader);
  return status;
}

weft_status module_decode(const module_name *name, const char *kind, decoding *job) {
  const void *module;
  TRY(module_find(name, job->path, &module, job->error));
  TRY(decode_layer(module, kind, job));
  for (uint32_t i = 1; job->into && job->layers.is_honoured && i < job->layers.count; i++) {
    decoding next = *job;
    next.into += i;
    next.layers.wanted += i;
    TRY(decode_layer(module, kind, &next));
  }
  return WEFT_OK;
}

weft_status module_encode(const module_name *name, const char *kind, const encoding *job) {
  const void *module;
  TRY(module_find(name, job->path, &module, job->error));
  byte_span exif = exif_make(&job->desc->metadata);
  weft_status status = ((const still_module *)module)->write(job, kind, exif);
  free((void *)exif.data);
  return status;
}
