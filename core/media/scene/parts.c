#include "media/scene/parts.h"

#include "media/scene/report.h"
#include "media/scene/rest.h"

#include <stdlib.h>
#include <string.h>

enum { PLAIN_MORPH_FLOATS = 9, FULL_MORPH_FLOATS = 17, MOST_MORPH_FLOATS = 1 << 29 };

/* A primitive's latest copy in the streams, which the next part that is deformed alike shares. */
typedef struct primitive_copy {
  const model_part *owner; /* NULL until there is one */
  uint32_t first_vertex, first_morph;
  bool has_indices[2]; /* in their own order, and mirrored */
  uint32_t first_index[2];
  box bounds;
} primitive_copy;

typedef struct packer {
  const model *model;
  layout *layout;
  primitive_copy *copies; /* by primitive */
  const mat4 **joints;    /* by skin */
} packer;

static void complete_weights(model_node *node, uint32_t count) {
  if (node->weight_count >= count)
    return;
  float *weights = MODEL_NEW(float, count);
  for (uint32_t i = 0; i < node->weight_count; i++)
    weights[i] = node->weights[i];
  node->weights = weights;
  node->weight_count = count;
}

static void widen_vertex_format(layout *layout, const model_primitive *primitive, const model_part *part) {
  if (part->skin != NONE && primitive->influences > layout->influences)
    layout->influences = (primitive->influences + 3) / 4 * 4;
  for (uint32_t i = 0; i < primitive->target_count; i++)
    for (int kind = ATTRIBUTE_UV; kind < ATTRIBUTE_COUNT; kind++)
      if (primitive->targets[i].deltas[kind])
        layout->morph_floats = FULL_MORPH_FLOATS;
}

static void check_joints(const model_primitive *primitive, const model_skin *skin) {
  for (size_t i = 0; i < (size_t)primitive->vertex_count * primitive->influences; i++)
    if (primitive->joints[i] >= skin->joint_count)
      refuse("bad-file", "a vertex follows joint %u of a skin that has %u", primitive->joints[i],
             skin->joint_count);
}

static box bounds_of(const float *positions, size_t count, const mat4 *matrix) {
  box bounds = box_empty;
  for (size_t i = 0; i < count; i++)
    box_widen(&bounds, matrix ? mat4_point(matrix, vec3_at(positions, 3 * i)) : vec3_at(positions, 3 * i));
  return bounds;
}

/* If so, it takes the box around some points to the box around their images. */
static bool keeps_axes(const mat4 *matrix) {
  bool keeps = true;
  for (size_t row = 0; row < 3; row++)
    keeps &= (matrix->at[row] != 0) + (matrix->at[4 + row] != 0) + (matrix->at[8 + row] != 0) <= 1;
  return keeps;
}

static void add_morphs(layout *layout, primitive_copy *copy, const model_primitive *primitive,
                       uint32_t index) {
  uint64_t vertices = (uint64_t)primitive->vertex_count * primitive->target_count;
  if (vertices > (MOST_MORPH_FLOATS - layout->morph_count) / layout->morph_floats)
    refuse("limit", "its morph targets take over 2 GiB");
  copy->first_morph = layout->morph_count;
  layout->morph_count += (uint32_t)vertices * layout->morph_floats;
  *MODEL_ADD(layout->morph_blocks) = index;
}

/* Each node that deforms a primitive has a copy, and each vertex as many joints as any has. */
static void check_size(const layout *layout) {
  uint64_t words = 2 * layout->influences;
  for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++)
    words += attribute_kinds[kind].floats;
  if (4 * words * layout->vertex_count > MOST_BYTES)
    refuse_memory();
}

static void add_copy(const packer *packer, const model_part *part, const float *positions) {
  const model_primitive *primitive = &packer->model->primitives.items[part->primitive];
  primitive_copy *copy = &packer->copies[part->primitive];
  layout *layout = packer->layout;
  if (!copy->owner && primitive->target_count)
    add_morphs(layout, copy, primitive, part->primitive);
  *copy = (primitive_copy){.owner = part,
                           .first_vertex = layout->vertex_count,
                           .first_morph = copy->first_morph,
                           .bounds = bounds_of(positions, primitive->vertex_count, NULL)};
  layout->vertex_count += primitive->vertex_count;
  check_size(layout);
  *MODEL_ADD(layout->vertex_blocks) = part->primitive;
  if (part->skin != NONE)
    rest_widen_reach(packer->model, part, layout->reaches[part->skin]);
}

static bool may_share(const model_part *owner, const model_part *part, const model_primitive *primitive) {
  bool is_rigid = part->skin == NONE && !primitive->target_count;
  return owner && owner->skin == part->skin && (is_rigid || owner->node == part->node);
}

static uint32_t first_index(const packer *packer, uint32_t primitive_index, bool mirrored) {
  const model_primitive *primitive = &packer->model->primitives.items[primitive_index];
  primitive_copy *copy = &packer->copies[primitive_index];
  layout *layout = packer->layout;
  mirrored &= primitive->topology == TOPOLOGY_TRIANGLES;
  if (!copy->has_indices[mirrored]) {
    copy->has_indices[mirrored] = true;
    copy->first_index[mirrored] = layout->index_count;
    layout->index_count += primitive->index_count;
    *MODEL_ADD(layout->index_blocks) = (index_block){primitive_index, copy->first_vertex, mirrored};
  }
  return copy->first_index[mirrored];
}

static mat4 matrix_of(const layout *layout, const model_part *part) {
  mat4 instance = part->instance ? mat4_at(part->instance, 0) : mat4_identity;
  return part->skin == NONE ? mat4_multiply(&layout->places[part->node], &instance) : mat4_identity;
}

static void widen_world(layout *layout, const placed_part *placed, const float *positions, size_t count) {
  if (keeps_axes(&placed->matrix)) {
    box_include(&layout->bounds, &placed->bounds, &placed->matrix);
  } else {
    box bounds = bounds_of(positions, count, &placed->matrix);
    box_include(&layout->bounds, &bounds, &mat4_identity);
  }
  vec3 size = vec3_minus(layout->bounds.high, layout->bounds.low);
  if (!all_finite(placed->matrix.at, 16) || !isfinite(size.x + size.y + size.z))
    refuse("bad-file", "a vertex is not at a finite place");
}

static placed_part place_part(const packer *packer, const model_part *part) {
  const model *model = packer->model;
  const model_primitive *primitive = &model->primitives.items[part->primitive];
  const model_skin *skin = part->skin == NONE ? NULL : &model->skins.items[part->skin];
  const mat4 *joints = skin ? packer->joints[part->skin] : NULL;
  if (skin)
    check_joints(primitive, skin);
  float *deformed = skin || primitive->target_count
                        ? rest_positions(primitive, &model->nodes.items[part->node], joints)
                        : NULL;
  if (deformed && !all_finite(deformed, (size_t)3 * primitive->vertex_count))
    refuse("bad-file", "a skin or a morph target puts a vertex at no finite place");
  const float *positions = deformed ? deformed : primitive->attributes[ATTRIBUTE_POSITION];
  const primitive_copy *copy = &packer->copies[part->primitive];
  if (!may_share(copy->owner, part, primitive))
    add_copy(packer, part, positions);
  placed_part placed = {.first_vertex = copy->first_vertex,
                        .first_morph = copy->first_morph,
                        .matrix = matrix_of(packer->layout, part),
                        .bounds = copy->bounds};
  bool mirrored = skin ? rest_mirrors(primitive, joints, skin->joint_count) : mat4_mirrors(&placed.matrix);
  placed.first_index = first_index(packer, part->primitive, mirrored);
  widen_world(packer->layout, &placed, positions, primitive->vertex_count);
  free(deformed);
  return placed;
}

static box *empty_boxes(uint32_t count) {
  box *boxes = MODEL_NEW(box, count);
  for (uint32_t i = 0; i < count; i++)
    boxes[i] = box_empty;
  return boxes;
}

layout parts_lay_out(model *model) {
  layout layout = {.parts = MODEL_NEW(placed_part, model->parts.count),
                   .places = rest_places(model),
                   .reaches = MODEL_NEW(box *, model->skins.count),
                   .bounds = box_empty,
                   .morph_floats = PLAIN_MORPH_FLOATS};
  packer packer = {.model = model,
                   .layout = &layout,
                   .copies = MODEL_NEW(primitive_copy, model->primitives.count),
                   .joints = MODEL_NEW(const mat4 *, model->skins.count)};
  for (uint32_t i = 0; i < model->skins.count; i++) {
    packer.joints[i] = rest_joints(&model->skins.items[i], layout.places);
    layout.reaches[i] = empty_boxes(model->skins.items[i].joint_count);
  }
  for (uint32_t i = 0; i < model->parts.count; i++) {
    const model_part *part = &model->parts.items[i];
    complete_weights(&model->nodes.items[part->node], model->primitives.items[part->primitive].target_count);
    widen_vertex_format(&layout, &model->primitives.items[part->primitive], part);
  }
  for (uint32_t i = 0; i < model->parts.count; i++)
    layout.parts[i] = place_part(&packer, &model->parts.items[i]);
  return layout;
}
