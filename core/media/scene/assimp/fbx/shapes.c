#include "media/scene/assimp/fbx/shapes.h"

#include "media/scene/assimp/fbx/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct channel {
  LIST(const fbx_object *) shapes;
  fbx_numbers steps; /* the percentage at which each shape is whole */
  fbx_track percentage;
} channel;

typedef struct channel_list {
  LIST(channel) channels;
  uint32_t target_count;
} channel_list;

static void add_channel(channel_list *list, const fbx_take *take, const fbx_object *object) {
  const fbx_record *stated = fbx_child(object->record, "DeformPercent");
  channel *made = MODEL_ADD(list->channels);
  made->steps = fbx_child_numbers(object->record, "FullWeights");
  made->percentage = fbx_track_of(take, object, "DeformPercent", 0);
  if (stated && stated->value_count && isfinite(stated->values[0].number))
    made->percentage.rest[0] = stated->values[0].number;
  FOR_EACH_LINK(link, object)
    if (fbx_is(link->source, "Geometry", "Shape"))
      *MODEL_ADD(made->shapes) = link->source;
  list->target_count += made->shapes.count;
}

static channel_list channels_of(const fbx_take *take, const fbx_object *geometry) {
  channel_list list = {0};
  FOR_EACH_LINK(deformer, geometry)
    if (fbx_is(deformer->source, "Deformer", "BlendShape"))
      FOR_EACH_LINK(link, deformer->source)
        if (fbx_is(link->source, "Deformer", "BlendShapeChannel"))
          add_channel(&list, take, link->source);
  return list;
}

/* The step of a shape, or 0 for the mesh itself, which comes after the shapes. */
static double step_of(const channel *channel, uint32_t shape) {
  if (shape == channel->shapes.count)
    return 0;
  bool is_stated =
      channel->steps.count == channel->shapes.count && isnormal((float)channel->steps.items[shape]);
  return is_stated ? channel->steps.items[shape] : 100.0 * (shape + 1) / channel->shapes.count;
}

/* The shape with the nearest step beyond `from` in a direction, or NONE. */
static int32_t next_shape(const channel *channel, double from, double direction) {
  int32_t found = NONE;
  for (uint32_t i = 0; i <= channel->shapes.count; i++) {
    double distance = (step_of(channel, i) - from) * direction;
    if (distance > 0 && (found == NONE || distance < (step_of(channel, (uint32_t)found) - from) * direction))
      found = (int32_t)i;
  }
  return found;
}

/* The two shapes on either side of the percentage share it. Beyond the last step, the last two go on. */
static void weigh_shapes(const channel *channel, double percentage, float *weights) {
  double highest = 0;
  for (uint32_t i = 0; i < channel->shapes.count; i++)
    highest = fmax(highest, step_of(channel, i));
  int32_t above =
      percentage < highest ? next_shape(channel, percentage, 1) : next_shape(channel, 2 * highest + 1, -1);
  int32_t other = next_shape(channel, step_of(channel, (uint32_t)above), -1);
  other = other == NONE ? next_shape(channel, step_of(channel, (uint32_t)above), 1) : other;
  double from = step_of(channel, (uint32_t)other);
  double share = (percentage - from) / (step_of(channel, (uint32_t)above) - from);
  for (int32_t i = 0; i < (int32_t)channel->shapes.count; i++)
    weights[i] = (float)(i == above ? share : i == other ? 1 - share : 0);
}

static void evaluate_weights(const void *context, double time, float *weights) {
  const channel_list *list = context;
  for (uint32_t i = 0; i < list->channels.count; i++) {
    const channel *channel = &list->channels.items[i];
    double percentage[3];
    fbx_vector_at(&channel->percentage, time, percentage);
    if (channel->shapes.count)
      weigh_shapes(channel, percentage[0], weights);
    weights += channel->shapes.count;
  }
}

void fbx_set_weights(model_node *node, const fbx_object *geometry) {
  channel_list list = channels_of(NULL, geometry);
  float *weights = MODEL_NEW(float, list.target_count);
  evaluate_weights(&list, 0, weights);
  node->weights = weights;
  node->weight_count = list.target_count;
}

void fbx_animate_weights(const model *model, model_animation *animation, const fbx_take *take,
                         const fbx_object *geometry, uint32_t node) {
  channel_list list = channels_of(take, geometry);
  fbx_signal signal = {.node = node,
                       .path = "weights",
                       .width = list.target_count,
                       .rest = model->nodes.items[node].weights,
                       .evaluate = evaluate_weights,
                       .context = &list};
  for (uint32_t i = 0; i < list.channels.count; i++)
    fbx_track_list_curves(&list.channels.items[i].percentage, &signal.curves);
  if (list.target_count)
    fbx_sample(animation, take, &signal);
}

/* One of a shape's arrays, for every point of the mesh; NULL if it moves none. `mask` is in percent. */
static float *offsets_by_point(const fbx_object *shape, const char *name, fbx_numbers mask,
                               uint32_t point_count) {
  fbx_numbers points = fbx_child_numbers(shape->record, "Indexes"),
              given = fbx_child_numbers(shape->record, name);
  float *offsets = NULL;
  for (size_t i = 0; i < given.count && i / 3 < points.count; i++) {
    double point = points.items[i / 3];
    if (!(point >= 0 && point < point_count))
      warn_of("bad-file", "its blend shape \"%s\" moves vertices that its mesh lacks", shape->name);
    else if (given.items[i] != 0) {
      offsets = offsets ? offsets : MODEL_NEW(float, (size_t)3 * point_count);
      double share = mask.count == points.count ? mask.items[i / 3] / 100 : 1;
      offsets[3 * (size_t)point + i % 3] += (float)(given.items[i] * share);
    }
  }
  return offsets;
}

static void spread_offsets(float *offsets, int attribute, piece_list *pieces, uint32_t target) {
  for (uint32_t i = 0; offsets && i < pieces->count; i++) {
    const piece *piece = &pieces->items[i];
    float *deltas = MODEL_NEW(float, (size_t)3 * piece->primitive.vertex_count);
    for (size_t vertex = 0; vertex < piece->primitive.vertex_count; vertex++)
      memcpy(&deltas[3 * vertex], &offsets[(size_t)3 * piece->points[vertex]], 3 * sizeof *deltas);
    piece->primitive.targets[target].deltas[attribute] = deltas;
  }
  free(offsets);
}

/* Blender writes a shape key's vertex group in the place of the steps. */
void fbx_add_targets(const fbx_file *file, const fbx_object *geometry, piece_list *pieces,
                     uint32_t point_count) {
  channel_list list = channels_of(NULL, geometry);
  for (uint32_t i = 0; i < pieces->count; i++) {
    pieces->items[i].primitive.target_count = list.target_count;
    pieces->items[i].primitive.targets = MODEL_NEW(model_target, list.target_count);
  }
  uint32_t target = 0;
  for (uint32_t i = 0; i < list.channels.count; i++) {
    const channel *channel = &list.channels.items[i];
    fbx_numbers mask = file->from_blender && channel->steps.count > channel->shapes.count ? channel->steps
                                                                                          : (fbx_numbers){0};
    for (uint32_t k = 0; k < channel->shapes.count; k++, target++) {
      const fbx_object *shape = channel->shapes.items[k];
      spread_offsets(offsets_by_point(shape, "Vertices", mask, point_count), ATTRIBUTE_POSITION, pieces,
                     target);
      spread_offsets(offsets_by_point(shape, "Normals", mask, point_count), ATTRIBUTE_NORMAL, pieces, target);
    }
  }
}
