#include "media/decode.h"

#include "io/file.h"

#include <string.h>
#include <unistd.h>

static const struct decoder {
  const char *type, *signature;
  weft_status (*decode)(decoding *job);
} decoders[] = {
    {"PNG", "\x89PNG", decode_png},
    {"JPEG", "\xff\xd8\xff", decode_jpeg},
    {"OpenEXR", "\x76\x2f\x31\x01", decode_exr},
    {"Radiance HDR", "#?R", decode_hdr},
    {"TGA", NULL, decode_tga},
};

static weft_status open_picture(decoding *job) {
  struct stat status;
  TRY(file_look(job->path, &status, job->error));
  if (status.st_size == 0)
    return fail(job->error, WEFT_BAD_FILE, NOWHERE, "\"%s\" is empty; copy or export it again", job->path);
  job->info.stamp = file_stamp(&status);
  job->stream = fopen(job->path, "rbe");
  return job->stream ? WEFT_OK : file_failed(job->path, job->error);
}

static weft_status decode_stream(decoding *job) {
  uint8_t head[18] = {0};
  if (pread(fileno(job->stream), head, sizeof head, 0) < 0)
    return file_failed(job->path, job->error);
  for (size_t i = 0; i < COUNT_OF(decoders); i++) {
    const char *signature = decoders[i].signature;
    if (signature ? memcmp(head, signature, strlen(signature)) == 0 : is_tga_header(head)) {
      job->type = decoders[i].type;
      return decoders[i].decode(job);
    }
  }
  return fail(job->error, WEFT_BAD_FILE, NOWHERE,
              "\"%s\" is not a PNG, JPEG, OpenEXR, Radiance HDR or TGA picture; convert it to one of those",
              job->path);
}

weft_status decode_file(decoding *job) {
  TRY(open_picture(job));
  weft_status status = decode_stream(job);
  fclose(job->stream);
  return status;
}
