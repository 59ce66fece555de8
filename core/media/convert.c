/* Converting a plane of pixels to another format or colour space. */
#include "base/format.h"
#include "base/number.h"
#include "media/bands.h"
#include "media/channel.h"
#include "media/codec.h"
#include "media/containers/blocks.h"
#include "media/space.h"

#include <stdlib.h>
#include <string.h>

/* How one channel of the target is made. */
typedef struct route {
  channel from, to; /* `from` has no bits if the source lacks the channel */
  double (*curve)(double);
  uint32_t missing; /* the code for that case */
  uint32_t *table;  /* the result for every source code, where that pays and memory allows */
} route;

static inline uint32_t translate(const route *way, uint32_t code) {
  double value = channel_decode(way->from, code);
  return channel_encode(way->to, way->curve ? way->curve(value) : value);
}

/* srgba8 holds sRGB codes whatever the caller says, so it is one more plane of sRGB-encoded bytes. */
static weft_format as_stored(weft_format format, weft_space *space) {
  if (format != WEFT_FORMAT_SRGBA8)
    return format;
  *space = WEFT_SPACE_SRGB;
  return WEFT_FORMAT_RGBA8;
}

static route make_route(weft_format from, weft_format to, uint32_t index, double (*curve)(double),
                        size_t pixels) {
  route way = {.to = channel_of(to, index), .curve = index < 3 ? curve : NULL};
  way.missing = channel_encode(way.to, missing_value(index));
  if (index >= weft_format_describe(from)->channels)
    return way;
  way.from = channel_of(from, index);
  size_t codes = (size_t)1 << way.from.bits;
  if (way.from.bits <= 16 && pixels > codes)
    way.table = malloc(codes * sizeof *way.table);
  for (size_t code = 0; way.table && code < codes; code++)
    way.table[code] = translate(&way, (uint32_t)code);
  return way;
}

static void convert_channel(route way, const uint8_t *from, size_t from_step, uint8_t *to, size_t to_step,
                            size_t pixels) {
  for (size_t i = 0; i < pixels; i++, from += from_step, to += to_step) {
    uint32_t code = way.missing;
    if (way.table)
      code = way.table[load_code(from, way.from)];
    else if (way.from.bits)
      code = translate(&way, load_code(from, way.from));
    store_code(to, way.to, code);
  }
}

/* The layers of a plane follow each other, so they count as more rows. */
typedef struct conversion {
  const weft_plane *from, *to;
  void (*convert)(const struct conversion *job, const weft_plane *from, const weft_plane *to);
  route routes[4];
} conversion;

/* Works in blocks that stay in cache, and copies each out whole: the target may be write-combined. */
static void follow_routes(const conversion *job, const weft_plane *from, const weft_plane *to) {
  enum { BLOCK = 512, WIDEST_PIXEL = 16 };
  uint8_t block[BLOCK * WIDEST_PIXEL];
  const weft_format_info *target = weft_format_describe(to->format);
  size_t from_step = weft_format_describe(from->format)->bytes, pixels = (size_t)from->width * from->height;
  for (size_t done = 0; done < pixels; done += BLOCK) {
    size_t count = MIN(BLOCK, pixels - done);
    for (uint32_t i = 0; i < target->channels; i++)
      convert_channel(job->routes[i], (const uint8_t *)from->data + done * from_step, from_step, block,
                      target->bytes, count);
    memcpy((uint8_t *)to->data + done * target->bytes, block, count * target->bytes);
  }
}

static void copy(const conversion *job, const weft_plane *from, const weft_plane *to) {
  (void)job;
  memmove(to->data, from->data, from->bytes);
}

static void change_space(const conversion *job, const weft_plane *from, const weft_plane *to) {
  (void)job;
  space_convert(from, to);
}

static weft_plane rows_of(const weft_plane *plane, const band *band) {
  weft_plane rows = *plane;
  rows.data = plane_row(plane, band->top);
  rows.height = band->rows;
  rows.layers = 1;
  rows.bytes = weft_format_bytes(rows.format, rows.width, rows.height);
  return rows;
}

static weft_status convert_band(void *context, const band *band) {
  const conversion *job = context;
  weft_plane from = rows_of(job->from, band), to = rows_of(job->to, band);
  job->convert(job, &from, &to);
  return WEFT_OK;
}

static bool overlap(const weft_plane *a, const weft_plane *b, uint32_t rows) {
  return (uintptr_t)a->data < (uintptr_t)plane_row(b, rows) &&
         (uintptr_t)b->data < (uintptr_t)plane_row(a, rows);
}

/* Planes that share memory are done in one go, from the top, as is any for whose bands there is no memory. */
static void convert_rows(conversion *job, uint32_t height) {
  size_t row_bytes = weft_format_bytes(job->from->format, job->from->width, 1);
  bands_desc bands = {.height = height,
                      .band_rows = 4 * bands_rows(row_bytes),
                      .steps = {{.work = convert_band}},
                      .context = job};
  if (overlap(job->from, job->to, height) || bands_run(&bands, NULL) != WEFT_OK)
    convert_band(job, &(band){.rows = height});
}

static void convert_texels(const weft_plane *from, const weft_plane *to) {
  weft_space from_space = from->space, to_space = to->space;
  bool is_wide = from_space != to_space && MAX(from_space, to_space) > WEFT_SPACE_SRGB;
  weft_format source = as_stored(from->format, &from_space), target = as_stored(to->format, &to_space);
  uint32_t height = from->height * MAX(MIN(from->layers, to->layers), 1);
  conversion job = {.from = from, .to = to, .convert = follow_routes};
  if (is_wide)
    job.convert = change_space;
  else if (source == target && from_space == to_space)
    job.convert = copy;
  double (*curve)(double) = NULL;
  if (from_space != to_space)
    curve = from_space == WEFT_SPACE_SRGB ? srgb_to_linear : linear_to_srgb;
  for (uint32_t i = 0; job.convert == follow_routes && i < weft_format_describe(target)->channels; i++)
    job.routes[i] = make_route(source, target, i, curve, (size_t)from->width * height);
  convert_rows(&job, height);
  for (uint32_t i = 0; i < 4; i++)
    free(job.routes[i].table);
}

void weft_plane_convert(const weft_plane *from, const weft_plane *to) {
  if (format_is_compressed(to->format))
    return;
  if (format_is_compressed(from->format))
    blocks_convert(from, to, convert_texels);
  else
    convert_texels(from, to);
}
