/* Declaring images and buffers. */
#include "graph/declare.h"

#include <string.h>

#define MAX_BUFFER_BYTES (UINT64_C(1) << 40)

scalar_type format_scalar(weft_format format) {
  weft_numeric numeric = weft_format_describe(format)->numeric;
  if (numeric == WEFT_NUMERIC_UINT)
    return SCALAR_UINT;
  return numeric == WEFT_NUMERIC_SINT ? SCALAR_INT : SCALAR_FLOAT;
}

static uint64_t layer_bytes(const graph_resource *image, uint32_t mip) {
  return (uint64_t)mip_size(image->width, mip) * mip_size(image->height, mip) * mip_size(image->slices, mip) *
         weft_format_describe(image->format)->bytes;
}

weft_plane graph_view_plane(const weft_graph *graph, weft_view view) {
  const graph_resource *resource = graph_viewed(graph, view);
  if (resource->is_buffer)
    return (weft_plane){.bytes = resource->bytes};
  return (weft_plane){.bytes = layer_bytes(resource, view.mip) * view.layers,
                      .width = mip_size(resource->width, view.mip),
                      .height = mip_size(resource->height, view.mip),
                      .layers = view.layers * mip_size(resource->slices, view.mip),
                      .format = resource->format};
}

static weft_resource add_resource(weft_graph *graph, graph_resource resource) {
  uint32_t taken;
  resource.name = graph_claim_name(graph, &graph->resource_names, resource.name, graph->resources.count + 1,
                                   resource.origin, &taken);
  graph_resource *added = resource.name ? LIST_ADD(&graph->arena, graph->resources) : NULL;
  if (!added)
    return (weft_resource){0};
  resource.origin = graph_copy_origin(graph, resource.origin);
  if (resource.data) {
    resource.data = arena_copy(&graph->arena, resource.data, resource.data_bytes, 1);
    resource.keep = true;
  }
  *added = resource;
  if (taken)
    graph_report(graph, WEFT_DUPLICATE_NAME, resource.origin,
                 "a resource called \"%s\" was declared at line %d; rename this one, or put it in a group",
                 resource.name, graph->resources.items[taken - 1].origin.line);
  return (weft_resource){graph->resources.count};
}

static weft_resource refuse(weft_graph *graph, const char *kind, const char *name, weft_origin origin,
                            const weft_error *why) {
  graph_report(graph, why->code, origin, "%s \"%s\" %s", kind, name ? name : "", why->message);
  return (weft_resource){0};
}

static weft_status check_extent(const weft_image_desc *image, weft_error *why) {
  uint32_t largest = MAX(MAX(image->width, image->height), image->slices);
  if (!image->width || !image->height)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "needs a width and a height of at least 1");
  if (largest > GRAPH_MAX_SIZE)
    return fail(why, WEFT_LIMIT, NOWHERE, "is %u pixels across; the limit is %d", largest, GRAPH_MAX_SIZE);
  if (image->layers > GRAPH_MAX_LAYERS)
    return fail(why, WEFT_LIMIT, NOWHERE, "has %u layers; the limit is %d", image->layers, GRAPH_MAX_LAYERS);
  uint32_t full_chain = 32 - (uint32_t)__builtin_clz(largest);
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
  if (image->samples > 1 && (image->mips > 1 || image->cube || image->slices || image->data))
    return fail(why, WEFT_BAD_VALUE, NOWHERE,
                "is multisampled, so it cannot have mips, slices, faces or data");
  return WEFT_OK;
}

static weft_status check_contents(const graph_resource *image, weft_error *why) {
  uint64_t bytes = layer_bytes(image, 0) * image->layers;
  const char *format = weft_format_describe(image->format)->name;
  if (image->data && image->data_bytes != bytes)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "has %zu bytes of data, but %ux%u %s takes %llu",
                image->data_bytes, image->width, image->height, format, (unsigned long long)bytes);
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
    return refuse(graph, "image", desc->name, desc->origin, &why);
  graph_resource image = {.name = desc->name,
                          .origin = desc->origin,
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
    return refuse(graph, "image", desc->name, desc->origin, &why);
  return add_resource(graph, image);
}

static weft_status check_buffer(uint64_t bytes, size_t data_bytes, weft_error *why) {
  if (bytes == 0 || bytes % 4)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "has %llu bytes; it needs a positive multiple of 4",
                (unsigned long long)bytes);
  if (bytes > MAX_BUFFER_BYTES)
    return fail(why, WEFT_LIMIT, NOWHERE, "takes %.0f MiB; the limit is 1 TiB", mebibytes(bytes));
  if (data_bytes > bytes)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "has %zu bytes of data, but holds only %llu", data_bytes,
                (unsigned long long)bytes);
  return WEFT_OK;
}

weft_resource weft_graph_buffer(weft_graph *graph, const weft_buffer_desc *desc) {
  uint64_t bytes = desc->bytes ? desc->bytes : desc->data_bytes;
  weft_error why;
  if (check_buffer(bytes, desc->data_bytes, &why))
    return refuse(graph, "buffer", desc->name, desc->origin, &why);
  return add_resource(graph, (graph_resource){.name = desc->name,
                                              .origin = desc->origin,
                                              .bytes = bytes,
                                              .mips = 1,
                                              .layers = 1,
                                              .samples = 1,
                                              .is_buffer = true,
                                              .has_clear = desc->has_clear,
                                              .keep = desc->keep,
                                              .clear = {desc->has_clear ? desc->clear : 0},
                                              .data = desc->data_bytes ? desc->data : NULL,
                                              .data_bytes = desc->data_bytes});
}
