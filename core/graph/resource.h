/* Resources as declared. Code outside a kind's own file asks the kind's row, never which kind it is.
 *
 * A new kind takes an enumerator here, a file like buffer.c, and a file of operations in gpu/. */
#ifndef WEFT_GRAPH_RESOURCE_H
#define WEFT_GRAPH_RESOURCE_H

#include "base/format.h"
#include "base/number.h"
#include "graph/use.h"
#include "shader/program.h"

typedef enum resource_kind {
  RESOURCE_IMAGE,
  RESOURCE_BUFFER,
  RESOURCE_KIND_COUNT,
} resource_kind;

/* What a resource holds, as shaders and copies see it. Several kinds may have one form. */
typedef enum resource_form {
  FORM_TEXELS, /* it has a format and a size, and the GPU keeps it in one layout or another */
  FORM_LINEAR, /* plain bytes */
  FORM_COUNT,
} resource_form;

/* One with no texels counts as one mip, one layer and one sample. */
typedef struct graph_resource {
  const char *name;
  weft_origin origin;
  uint64_t bytes; /* with no padding */
  uint32_t width, height, slices;
  uint32_t stride; /* of a buffer's structs, or 0 */
  uint16_t mips, layers, samples;
  weft_format format;
  uint8_t kind; /* a resource_kind */
  bool volume, cube;
  bool has_clear;
  bool keep;        /* as declared, or implied by data */
  bool is_constant; /* it is kept only because nothing ever changes its clear value */
  bool baked;       /* a pass that runs once writes it, which keeps it too */
  bool fresh_bound;
  uint32_t latest_use; /* only while the graph is being finished: see uses_latest */
  double clear[4];     /* a buffer's is clear[0] */
  const void *data;
  size_t data_bytes;
} graph_resource;

typedef struct resource_traits {
  const char *noun; /* for messages */
  resource_form form;
  uint32_t uses; /* bits 1 << use_kind: those that it allows */
  /* The shape of a view's first mip in host memory, with no data. */
  weft_plane (*plane)(const graph_resource *resource, weft_view view);
  /* Hashes what must stay the same for its contents to outlive a rebuild, besides `clear` and `data`. */
  uint64_t (*hash_shape)(const graph_resource *resource);
} resource_traits;

extern const resource_traits *const RESOURCE_TRAITS[RESOURCE_KIND_COUNT];

static inline const resource_traits *resource_traits_of(const graph_resource *resource) {
  return RESOURCE_TRAITS[resource->kind];
}

static inline bool resource_has_texels(const graph_resource *resource) {
  return resource_traits_of(resource)->form == FORM_TEXELS;
}

static inline bool resource_is_linear(const graph_resource *resource) {
  return resource_traits_of(resource)->form == FORM_LINEAR;
}

static inline bool resource_allows(const graph_resource *resource, use_kind use) {
  return resource_traits_of(resource)->uses >> use & 1;
}

static inline bool resource_is_depth(const graph_resource *resource) {
  return resource_has_texels(resource) &&
         weft_format_describe(resource->format)->numeric == WEFT_NUMERIC_DEPTH;
}

static inline bool resource_is_compressed(const graph_resource *resource) {
  return resource_has_texels(resource) && format_is_compressed(resource->format);
}

static inline bool resource_has_stencil(const graph_resource *resource) {
  return resource_has_texels(resource) && weft_format_describe(resource->format)->has_stencil;
}

/* Vulkan copies and clears depth and multisampled images on a graphics queue only. */
static inline bool resource_needs_graphics(const graph_resource *resource) {
  return resource_is_depth(resource) || resource->samples > 1;
}

static inline part_range resource_parts(const graph_resource *resource) {
  return (part_range){.mips = resource->mips, .layers = resource->layers};
}

/* What a shader sees in a format's channels. */
scalar_type format_scalar(weft_format format);

#endif
