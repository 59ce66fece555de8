#include "media/scene/primitives.h"

#include "base/number.h"
#include "media/scene/algebra.h"
#include "media/scene/normals.h"
#include "media/scene/report.h"
#include "media/scene/spread.h"
#include "media/scene/tangents.h"
#include "media/scene/vertices.h"

#include <stdlib.h>

/* Fewer indices than this are not worth a thread. */
enum { LEAST_SHARE = 30000 };

/* What a vertex takes in the streams at the least, and then for each morph target. */
enum { VERTEX_BYTES = 48, DELTA_BYTES = 36 };

/* Corners that are left over make no face, as on a GPU. */
static void count_indices(model_primitive *primitive) {
  static const uint32_t corners[] = {[TOPOLOGY_TRIANGLES] = 3, [TOPOLOGY_LINES] = 2, [TOPOLOGY_POINTS] = 1};
  uint32_t count = primitive->indices ? primitive->index_count : primitive->vertex_count;
  primitive->index_count = count - count % corners[primitive->topology];
}

static void keep_parts_that_show(model *model) {
  bool *shown = MODEL_NEW(bool, model->primitives.count);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < model->parts.count; i++) {
    model_part part = model->parts.items[i];
    model_primitive *primitive = &model->primitives.items[part.primitive];
    count_indices(primitive);
    if (!primitive->index_count)
      continue;
    if (!primitive->influences)
      part.skin = NONE;
    shown[part.primitive] = true;
    model->parts.items[kept++] = part;
  }
  model->parts.count = kept;
  for (uint32_t i = 0; i < model->primitives.count; i++)
    if (!shown[i])
      model->primitives.items[i].index_count = 0;
  free(shown);
}

static uint64_t indices_drawn(const model *model) {
  uint64_t indices = 0;
  for (uint32_t i = 0; i < model->parts.count; i++)
    indices += model->primitives.items[model->parts.items[i].primitive].index_count;
  return indices;
}

/* An accessor that is all zeros takes no room in a file, so a small file can claim a great deal. */
static void check_claims(const model *model) {
  double bytes = 0;
  for (uint32_t i = 0; i < model->primitives.count; i++) {
    const model_primitive *primitive = &model->primitives.items[i];
    bool is_flat = primitive->topology == TOPOLOGY_TRIANGLES && !primitive->attributes[ATTRIBUTE_NORMAL];
    uint32_t vertices =
        is_flat ? primitive->index_count : MIN(primitive->index_count, primitive->vertex_count);
    bytes += (double)vertices * (VERTEX_BYTES + DELTA_BYTES * (double)primitive->target_count);
    if (primitive->influences > MOST_INFLUENCES)
      refuse("limit", "a vertex has over %d joints", MOST_INFLUENCES);
  }
  uint64_t indices = indices_drawn(model);
  if (!indices)
    refuse("bad-file", "it has no triangles, lines or points");
  if (indices > MOST_VERTICES)
    refuse_triangles();
  if (bytes > MOST_BYTES)
    refuse_memory();
}

/* Lines and points with no normals cannot be lit, so they get an unlit copy of their material. */
static uint32_t unlit_twin(model *model, uint32_t material, uint32_t *twins) {
  if (model->materials.items[material].unlit)
    return material;
  if (!twins[material]) {
    model_material twin = model->materials.items[material];
    twin.unlit = true;
    twins[material] = model->materials.count;
    *MODEL_ADD(model->materials) = twin;
  }
  return twins[material];
}

static void choose_materials(model *model) {
  int32_t plain = NONE;
  for (uint32_t i = 0; i < model->primitives.count; i++)
    if (model->primitives.items[i].index_count && model->primitives.items[i].material == NONE) {
      if (plain == NONE) {
        plain = (int32_t)model->materials.count;
        model_add_material(model, "");
      }
      model->primitives.items[i].material = plain;
    }
  uint32_t *twins = MODEL_NEW(uint32_t, model->materials.count);
  for (uint32_t i = 0; i < model->primitives.count; i++) {
    model_primitive *primitive = &model->primitives.items[i];
    if (!primitive->index_count || primitive->topology == TOPOLOGY_TRIANGLES ||
        primitive->attributes[ATTRIBUTE_NORMAL])
      continue;
    primitive->material = (int32_t)unlit_twin(model, (uint32_t)primitive->material, twins);
    for (uint32_t k = 0; k < primitive->mappings.count; k++)
      primitive->mappings.items[k].material = unlit_twin(model, primitive->mappings.items[k].material, twins);
  }
  free(twins);
}

static const model_texture *normal_map_in(const model_material *material) {
  static const char *const roles[] = {"normal", "clearcoat_normal", "height"};
  const model_texture *found = NULL;
  for (size_t i = 0; !found && i < sizeof roles / sizeof *roles; i++)
    found = model_find_texture(material, roles[i]);
  return found;
}

static const model_texture *normal_map_of(const model *model, const model_primitive *primitive) {
  const model_texture *found = normal_map_in(&model->materials.items[primitive->material]);
  for (uint32_t i = 0; !found && i < primitive->mappings.count; i++)
    found = normal_map_in(&model->materials.items[primitive->mappings.items[i].material]);
  return found;
}

/* A vertex with no weight at all follows its first joint. A joint with no weight may be anything in the file.
 */
static void balance_weights(model_primitive *primitive) {
  size_t each = primitive->influences, count = each * primitive->vertex_count;
  float *weights = model_copy(primitive->weights, count, sizeof *weights);
  uint32_t *joints = model_copy(primitive->joints, count, sizeof *joints);
  for (size_t first = 0; first < count; first += each) {
    float sum = 0;
    for (size_t i = first; i < first + each; i++)
      sum += weights[i];
    if (!isfinite(sum))
      refuse("bad-file", "a vertex's weight is not a finite number");
    for (size_t i = first; i < first + each; i++) {
      weights[i] = sum > 0 ? weights[i] / sum : (float)(i == first);
      joints[i] = weights[i] != 0 ? joints[i] : 0;
    }
  }
  primitive->weights = weights;
  primitive->joints = joints;
}

/* Exporters do write such numbers, mostly for faces with no area, so only a place that is none is refused. */
static const float *finite_values(const float *values, size_t count, int kind) {
  if (!values || all_finite(values, count))
    return values;
  if (kind == ATTRIBUTE_POSITION)
    refuse("bad-file", "a vertex is not at a finite place");
  warn_of("bad-file", "some numbers of its %s data are not finite, and count as 0",
          attribute_kinds[kind].name);
  float *mended = MODEL_NEW(float, count);
  for (size_t i = 0; i < count; i++)
    mended[i] = isfinite(values[i]) ? values[i] : 0;
  return mended;
}

static void check_numbers(model_primitive *primitive) {
  size_t count = primitive->vertex_count;
  model_target *targets = primitive->targets;
  for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
    if (kind != ATTRIBUTE_NORMAL && kind != ATTRIBUTE_TANGENT)
      primitive->attributes[kind] =
          finite_values(primitive->attributes[kind], count * attribute_kinds[kind].floats, kind);
    for (uint32_t i = 0; i < primitive->target_count; i++)
      targets[i].deltas[kind] =
          finite_values(targets[i].deltas[kind], count * attribute_kinds[kind].delta_floats, kind);
  }
}

static void prepare_share(void *context, uint32_t first, uint32_t end) {
  const model *model = context;
  for (uint32_t i = first; i < end; i++) {
    model_primitive *primitive = &model->primitives.items[i];
    if (!primitive->index_count)
      continue;
    vertices_index(primitive);
    check_numbers(primitive);
    if (primitive->influences)
      balance_weights(primitive);
    normals_complete(primitive);
    tangents_part_mirrors(primitive, normal_map_of(model, primitive));
  }
}

static void add_share_of_tangents(void *context, uint32_t first, uint32_t end) {
  const model *model = context;
  for (uint32_t i = first; i < end; i++)
    if (model->primitives.items[i].index_count)
      tangents_complete(&model->primitives.items[i], normal_map_of(model, &model->primitives.items[i]));
}

static void spread_primitives(model *model, spread_work *work) {
  uint32_t count = model->primitives.count, shares = (uint32_t)(indices_drawn(model) / LEAST_SHARE) + 1;
  spread(count, (count + shares - 1) / shares, work, model);
}

void primitives_prepare(model *model) {
  keep_parts_that_show(model);
  check_claims(model);
  choose_materials(model);
  spread_primitives(model, prepare_share);
}

void primitives_add_tangents(model *model) {
  spread_primitives(model, add_share_of_tangents);
}
