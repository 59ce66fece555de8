/* Images. */
#include "base/format.h"
#include "base/hash.h"
#include "graph/declare.h"

#include <string.h>

scalar_type format_scalar(weft_format format) {
  weft_numeric numeric = weft_format_describe(format)->numeric;
  if (numeric == WEFT_NUMERIC_UINT)
    return SCALAR_UINT;
  return numeric == WEFT_NUMERIC_SINT ? SCALAR_INT : SCALAR_FLOAT;
}

static uint64_t layer_bytes(const graph_resource *image, uint32_t mip) {
  const weft_format_info *format = weft_format_describe(image->format);
  return format_bytes(format, mip_size(image->width, mip), mip_size(image->height, mip)) *
         mip_size(image->slices, mip);
}

static weft_status check_extent(const weft_image_desc *image, weft_error *why) {
  uint32_t largest = MAX(MAX(image->width, image->height), image->slices);
  if (!image->width || !image->height)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "needs a width and a height of at least 1");
  if (largest > GRAPH_MAX_SIZE)
    return fail(why, WEFT_LIMIT, NOWHERE, "is %u pixels across; the limit is %d", largest, GRAPH_MAX_SIZE);
  if (image->layers > GRAPH_MAX_LAYERS)
    return fail(why, WEFT_LIMIT, NOWHERE, "has %u layers; the limit is %d", image->layers, GRAPH_MAX_LAYERS);
  uint32_t full_chain = full_mip_count(largest);
  if (image->mips > full_chain)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "asks for %u mips, but %ux%u has only %u", image->mips,
                image->width, image->height, full_chain);
  return WEFT_OK;
}

static weft_status check_shape(const weft_image_desc *image, weft_error *why) {
  const weft_format_info *format = weft_format_describe(image->format);
  if (!format)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "has an unknown format");
  if (image->cube && (image->width != image->height || image->layers % 6))
    return fail(why, WEFT_BAD_VALUE, NOWHERE,
                "is a cube, so it must be square, with six layers for each cube");
  if (image->slices && (image->cube || image->layers > 1 || format->numeric == WEFT_NUMERIC_DEPTH))
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "is 3D, so it cannot be a cube, have layers or hold depth");
  if (image->samples > 64 || image->samples & (image->samples - 1))
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "asks for %u samples; use 1, 2, 4 or 8", image->samples);
  if (format_is_compressed(image->format) && (image->samples > 1 || image->has_clear))
    return fail(why, WEFT_BAD_VALUE, NOWHERE,
                "is compressed, so it cannot have `samples` or `clear`; give it `data`");
  if (image->samples > 1 && (image->mips > 1 || image->cube || image->slices || image->data))
    return fail(why, WEFT_BAD_VALUE, NOWHERE,
                "is multisampled, so it cannot have mips, slices, faces or data");
  return WEFT_OK;
}

/* Data has the first mip, or all. Those of depth could not be copied from where they would lie. */
static weft_status check_data(const graph_resource *image, weft_error *why) {
  unsigned long long first = layer_bytes(image, 0) * image->layers;
  unsigned long long all = resource_is_depth(image) ? first : image->bytes;
  const char *format = weft_format_describe(image->format)->name;
  if (!image->data || image->data_bytes == first || image->data_bytes == all)
    return WEFT_OK;
  if (all == first)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "has %zu bytes of data, but %ux%u %s takes %llu",
                image->data_bytes, image->width, image->height, format, first);
  return fail(why, WEFT_BAD_VALUE, NOWHERE,
              "has %zu bytes of data, but %ux%u %s takes %llu, or %llu with all its mips", image->data_bytes,
              image->width, image->height, format, first, all);
}

static weft_status check_contents(const graph_resource *image, weft_error *why) {
  const char *format = weft_format_describe(image->format)->name;
  TRY(check_data(image, why));
  if (resource_is_depth(image) && !(image->clear[0] >= 0 && image->clear[0] <= 1))
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "holds depth, so `clear` must be from 0 to 1");
  if (resource_has_stencil(image) &&
      !(scalar_holds(SCALAR_UINT, image->clear[1]) && image->clear[1] <= UINT8_MAX))
    return fail(why, WEFT_BAD_VALUE, NOWHERE,
                "has a stencil, so the second number of `clear` must be a whole one from 0 to 255");
  scalar_type scalar = format_scalar(image->format);
  for (int i = 0; i < 4; i++)
    if (!scalar_holds(scalar, image->clear[i]))
      return fail(why, WEFT_BAD_VALUE, NOWHERE, "is %s, which cannot hold the `clear` value %g", format,
                  image->clear[i]);
  return WEFT_OK;
}

weft_resource weft_graph_image(weft_graph *graph, const weft_image_desc *desc) {
  weft_error why;
  if (check_extent(desc, &why) || check_shape(desc, &why))
    return graph_refuse_resource(graph, RESOURCE_IMAGE, desc->name, desc->origin, &why);
  graph_resource image = {.name = desc->name,
                          .origin = desc->origin,
                          .kind = RESOURCE_IMAGE,
                          .width = desc->width,
                          .height = desc->height,
                          .slices = MAX(desc->slices, 1),
                          .mips = (uint16_t)MAX(desc->mips, 1),
                          .layers = (uint16_t)MAX(desc->layers, desc->cube ? 6 : 1),
                          .samples = (uint16_t)MAX(desc->samples, 1),
                          .format = desc->format,
                          .volume = desc->slices > 0,
                          .cube = desc->cube,
                          .has_clear = desc->has_clear,
                          .keep = desc->keep,
                          .data = desc->data,
                          .data_bytes = desc->data_bytes};
  if (desc->has_clear)
    memcpy(image.clear, desc->clear, sizeof image.clear);
  else if (resource_is_depth(&image))
    image.clear[0] = 1;
  for (uint32_t mip = 0; mip < image.mips; mip++)
    image.bytes += layer_bytes(&image, mip) * image.layers * image.samples;
  if ((image.data || image.has_clear) && check_contents(&image, &why))
    return graph_refuse_resource(graph, RESOURCE_IMAGE, desc->name, desc->origin, &why);
  return graph_add_resource(graph, image);
}

static weft_plane image_plane(const graph_resource *image, weft_view view) {
  return (weft_plane){.bytes = layer_bytes(image, view.mip) * view.layers,
                      .width = mip_size(image->width, view.mip),
                      .height = mip_size(image->height, view.mip),
                      .layers = view.layers * mip_size(image->slices, view.mip),
                      .format = image->format};
}

/* It leaves out the size, since a kept image that changes size is resampled. */
static uint64_t hash_image(const graph_resource *image) {
  return HASH(0, image->format, image->layers, image->samples, image->volume, image->cube);
}

const resource_traits IMAGE_TRAITS = {
    .noun = "image",
    .form = FORM_TEXELS,
    .uses = 1 << USE_SAMPLED | 1 << USE_STORAGE | 1 << USE_COLOR | 1 << USE_DEPTH | 1 << USE_COPY |
            1 << USE_SCALE | 1 << USE_RESOLVE | 1 << USE_CLEAR,
    .plane = image_plane,
    .hash_shape = hash_image,
};
