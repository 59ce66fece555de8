/* Finding the line of GLSL that asks for something. Compiling with line numbers would make every shader, and
 * so every pipeline, change with its comments, so the line is found by its words. */
#include "shader/worker/needs/needs.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define ATOMICS "atomic imageAtomic"
#define SHORTS "float16_t f16 int16_t uint16_t i16 u16"
#define BYTES "int8_t uint8_t i8 u8"
#define MATRICES "fcoopmat icoopmat ucoopmat coopmat"

/* How the words start, for the needs from `first` to `last`. The first row that fits counts. */
static const struct {
  uint32_t first, last;
  const char *starts;
} WORDS[] = {
#define ONE(need) need, need
    {ONE(FEATURE_DRAW_PARAMETERS), "gl_DrawID gl_BaseVertex gl_BaseInstance"},
    {ONE(FEATURE_OUTPUT_LAYER), "gl_Layer"},
    {FEATURE_OUTPUT_VIEWPORT, FEATURE_MULTI_VIEWPORT, "gl_ViewportIndex"},
    {ONE(FEATURE_MULTIVIEW), "gl_ViewIndex"},
    {ONE(FEATURE_CLIP_DISTANCE), "gl_ClipDistance"},
    {ONE(FEATURE_CULL_DISTANCE), "gl_CullDistance"},
    {ONE(FEATURE_SAMPLE_SHADING), "gl_SampleID gl_SamplePosition interpolateAt"},
    {ONE(FEATURE_SHADING_RATE), "gl_ShadingRate gl_PrimitiveShadingRate"},
    {ONE(FEATURE_BARYCENTRICS), "gl_BaryCoord pervertex"},
    {FEATURE_PIXEL_INTERLOCK, FEATURE_SAMPLE_INTERLOCK, "beginInvocationInterlock"},
    {FEATURE_VERTEX_STORES, FEATURE_FRAGMENT_STORES, "buffer uniform"},
    {ONE(FEATURE_GEOMETRY), "gl_PrimitiveID gl_Layer"},
    {ONE(FEATURE_FLOAT64), "double dvec dmat float64_t f64"},
    {ONE(FEATURE_FLOAT16), "float16_t f16"},
    {ONE(FEATURE_INT64), "int64_t uint64_t i64 u64"},
    {ONE(FEATURE_INT16), "int16_t uint16_t i16 u16"},
    {ONE(FEATURE_INT8), BYTES},
    {FEATURE_MATRICES, FEATURE_MATRICES_NV, MATRICES},
    {FEATURE_STORAGE16, FEATURE_VARYING16, SHORTS},
    {FEATURE_STORAGE8, FEATURE_PUSH8, BYTES},
    {ONE(FEATURE_SCALAR_LAYOUT), "scalar"},
    {ONE(FEATURE_BUFFER_ADDRESS), "buffer_reference"},
    {FEATURE_BUFFER_INT64_ATOMICS, FEATURE_IMAGE_FLOAT32_MIN_MAX, ATOMICS},
    {ONE(FEATURE_CUBE_ARRAYS), "samplerCubeArray textureCubeArray imageCubeArray"},
    {ONE(FEATURE_GATHER_OFFSETS), "textureGatherOffset"},
    {ONE(FEATURE_MULTISAMPLED_STORAGE), "image2DMS iimage2DMS uimage2DMS"},
    {ONE(FEATURE_RESIDENCY), "sparseT sparseI"},
    {ONE(FEATURE_MIN_LOD), "textureClamp textureOffsetClamp textureGradClamp"},
    {FEATURE_SAMPLED_NONUNIFORM, FEATURE_STORAGE_TEXEL_NONUNIFORM, "nonuniformEXT"},
    {ONE(FEATURE_SUBGROUP_VOTE), "subgroupAll subgroupAny"},
    {ONE(FEATURE_SUBGROUP_ARITHMETIC),
     "subgroupAdd subgroupMul subgroupM subgroupAnd subgroupOr subgroupXor subgroupInc subgroupExc"},
    {ONE(FEATURE_SUBGROUP_BALLOT), "subgroupBallot subgroupBroadcast"},
    {FEATURE_SUBGROUP_SHUFFLE, FEATURE_SUBGROUP_SHUFFLE_RELATIVE, "subgroupShuffle"},
    {ONE(FEATURE_SUBGROUP_CLUSTERED), "subgroupClustered"},
    {ONE(FEATURE_SUBGROUP_QUAD), "subgroupQuad"},
    {ONE(FEATURE_QUADS_IN_ALL_STAGES), "subgroupQuad"},
    {FEATURE_VERTEX_SUBGROUPS, FEATURE_SUBGROUP_DYNAMIC_BROADCAST, "subgroup"},
    {FEATURE_DERIVATIVE_QUADS, FEATURE_DERIVATIVE_LINEAR, "derivative_group"},
    {ONE(FEATURE_SUBGROUP_CLOCK), "clockARB clock2x32"},
    {ONE(FEATURE_DEVICE_CLOCK), "clockRealtime"},
    {ONE(FEATURE_SM_BUILTINS), "gl_SM gl_Warp"},
    {ONE(FEATURE_EXT_STENCIL), "gl_FragStencilRef"},
    {ONE(FEATURE_EXT_COVERAGE), "post_depth_coverage"},
    {ONE(FEATURE_EXT_PARTITIONED), "subgroupPartition"},
    {ONE(FEATURE_EXT_AMD_MIN_MAX), "min3 max3 mid3"},
    {ONE(NEED_SHARED_MEMORY), "shared"},
    {ONE(NEED_WORKGROUP), "local_size"},
    {ONE(NEED_MATRICES), MATRICES},
};

static bool in_word(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *line, const char *end, const char *start, size_t length, bool whole) {
  for (const char *at = line; (at = memmem(at, (size_t)(end - at), start, length)); at++)
    if ((at == line || !in_word(at[-1])) && !(whole && in_word(at[length])))
      return true;
  return false;
}

static bool has_any(const char *line, const char *end, const char *starts) {
  for (const char *start = starts; *start; start += strspn(start, " ")) {
    size_t length = strcspn(start, " ");
    if (has_word(line, end, start, length, false))
      return true;
    start += length;
  }
  return false;
}

static weft_origin find_line(const char *text, const char *starts, const char *name) {
  for (const char *line = text, *end; *line; line = end + (*end != 0)) {
    end = strchrnul(line, '\n');
    if (*line != '#' && has_any(line, end, starts) &&
        (!name || !*name || has_word(line, end, name, strlen(name), true)))
      return source_origin(text, (size_t)(line - text));
  }
  return NOWHERE;
}

weft_origin need_origin(const stage *stage, uint32_t need, const char *name) {
  for (size_t i = 0; i < COUNT_OF(WORDS); i++)
    if (need >= WORDS[i].first && need <= WORDS[i].last)
      return find_line(stage->text, WORDS[i].starts, name);
  return NOWHERE;
}

void note_need(const survey *self, uint32_t asked, const char *name) {
  build *build = self->build;
  feature_set *features = &build->program.needs.features;
  if (asked < FEATURE_COUNT && features_have(features, asked))
    return;
  if (asked < FEATURE_COUNT)
    features_add(features, asked);
  weft_origin origin = need_origin(self->stage, asked, name);
  if (!origin.file)
    return;
  need_place *place = APPEND(build->places);
  *place = (need_place){.need = asked, .line = origin.line};
  snprintf(place->file, sizeof place->file, "%s", origin.file);
}
