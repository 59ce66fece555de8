/* Radiance HDR, by stb_image and stb_image_write. */
#include "media/stb_reader.h"

#include <limits.h>
#include <math.h>
#include <stb_image_write.h>
#include <stdlib.h>

/* The largest mantissa with the largest exponent that a pixel can hold. */
#define BRIGHTEST 0x1.fep126f

weft_status decode_hdr(decoding *job) {
  return decode_with_stb(job, WEFT_FORMAT_RGBA32F);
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
  int written =
      stbi_write_hdr_to_func(write_bytes, job->stream, (int)from.width, (int)from.height, 4, values);
  free(values);
  return written ? WEFT_OK : encoding_failed(job, "the encoder refused it");
}
