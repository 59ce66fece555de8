#include "media/scene/rest.h"

#include <stdlib.h>
#include <string.h>

const mat4 *rest_places(const model *model) {
  mat4 *places = MODEL_NEW(mat4, model->nodes.count);
  for (uint32_t i = 0; i < model->nodes.count; i++) {
    const model_node *node = &model->nodes.items[i];
    mat4 own = node->matrix ? mat4_at(node->matrix, 0)
                            : mat4_compose(node->translation, node->rotation, node->scale);
    places[i] = node->parent == NONE ? own : mat4_multiply(&places[node->parent], &own);
  }
  return places;
}

const mat4 *rest_joints(const model_skin *skin, const mat4 *places) {
  mat4 *joints = MODEL_NEW(mat4, skin->joint_count);
  for (size_t i = 0; i < skin->joint_count; i++) {
    mat4 inverse_bind = mat4_at(skin->inverse_binds, 16 * i);
    joints[i] = mat4_multiply(&places[skin->joints[i]], &inverse_bind);
  }
  return joints;
}

static vec3 skinned(const model_primitive *primitive, size_t vertex, vec3 position, const mat4 *joints) {
  vec3 sum = {0};
  for (size_t i = vertex * primitive->influences; i < (vertex + 1) * primitive->influences; i++)
    if (primitive->weights[i] != 0)
      sum = vec3_plus(sum, mat4_point(&joints[primitive->joints[i]], position), primitive->weights[i]);
  return sum;
}

float *rest_positions(const model_primitive *primitive, const model_node *node, const mat4 *joints) {
  size_t count = primitive->vertex_count;
  float *positions = model_copy(primitive->attributes[ATTRIBUTE_POSITION], count, sizeof(vec3));
  for (uint32_t target = 0; target < primitive->target_count; target++) {
    const float *deltas = primitive->targets[target].deltas[ATTRIBUTE_POSITION];
    for (size_t i = 0; deltas && node->weights[target] != 0 && i < 3 * count; i++)
      positions[i] += node->weights[target] * deltas[i];
  }
  for (size_t i = 0; joints && i < count; i++)
    vec3_store(positions, 3 * i, skinned(primitive, i, vec3_at(positions, 3 * i), joints));
  return positions;
}

bool rest_mirrors(const model_primitive *primitive, const mat4 *joints, uint32_t joint_count) {
  bool *mirrors = MODEL_NEW(bool, joint_count);
  for (uint32_t i = 0; i < joint_count; i++)
    mirrors[i] = mat4_mirrors(&joints[i]);
  double mirrored = 0;
  for (size_t i = 0; i < (size_t)primitive->vertex_count * primitive->influences; i++)
    mirrored += mirrors[primitive->joints[i]] ? primitive->weights[i] : 0;
  free(mirrors);
  return 2 * mirrored > primitive->vertex_count;
}

typedef struct weight_range {
  float least, most;
} weight_range;

static void widen_range(weight_range *range, float weight) {
  *range = (weight_range){fminf(range->least, weight), fmaxf(range->most, weight)};
}

static void widen_by_channel(weight_range *ranges, uint32_t count, const model_channel *channel) {
  bool cubic = !strcmp(channel->interpolation, "cubic");
  for (size_t i = 0; i < channel->value_count; i++)
    if (!cubic || i / count % 3 == 1)
      widen_range(&ranges[i % count], channel->values[i]);
}

/* From 0 to 1, and as far beyond as the node's own weights and its keys go. */
static weight_range *weight_ranges(const model *model, uint32_t node_index) {
  const model_node *node = &model->nodes.items[node_index];
  weight_range *ranges = MODEL_NEW(weight_range, node->weight_count);
  for (uint32_t i = 0; i < node->weight_count; i++) {
    ranges[i].most = 1;
    widen_range(&ranges[i], node->weights[i]);
  }
  for (uint32_t i = 0; node->weight_count && i < model->animations.count; i++)
    for (uint32_t k = 0; k < model->animations.items[i].channels.count; k++) {
      const model_channel *channel = &model->animations.items[i].channels.items[k];
      if (channel->node == node_index && !strcmp(channel->path, "weights"))
        widen_by_channel(ranges, node->weight_count, channel);
    }
  return ranges;
}

static box morph_room(const model_primitive *primitive, size_t vertex, const weight_range *ranges) {
  vec3 position = vec3_at(primitive->attributes[ATTRIBUTE_POSITION], 3 * vertex);
  box room = {position, position};
  for (uint32_t i = 0; i < primitive->target_count; i++) {
    const float *deltas = primitive->targets[i].deltas[ATTRIBUTE_POSITION];
    if (!deltas)
      continue;
    box moves = box_empty;
    box_widen(&moves, vec3_times(vec3_at(deltas, 3 * vertex), ranges[i].least));
    box_widen(&moves, vec3_times(vec3_at(deltas, 3 * vertex), ranges[i].most));
    room = (box){vec3_plus(room.low, moves.low, 1), vec3_plus(room.high, moves.high, 1)};
  }
  return room;
}

void rest_widen_reach(const model *model, const model_part *part, box *reach) {
  const model_primitive *primitive = &model->primitives.items[part->primitive];
  const float *inverse_binds = model->skins.items[part->skin].inverse_binds;
  weight_range *ranges = weight_ranges(model, part->node);
  for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
    box room = morph_room(primitive, vertex, ranges);
    for (size_t i = vertex * primitive->influences; i < (vertex + 1) * primitive->influences; i++) {
      size_t joint = primitive->joints[i];
      if (primitive->weights[i] == 0)
        continue;
      mat4 inverse_bind = mat4_at(inverse_binds, 16 * joint);
      if (primitive->target_count)
        box_include(&reach[joint], &room, &inverse_bind);
      else
        box_widen(&reach[joint], mat4_point(&inverse_bind, room.low));
    }
  }
  free(ranges);
}
