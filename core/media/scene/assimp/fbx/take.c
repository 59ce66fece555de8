#include "media/scene/assimp/fbx/take.h"

#include <math.h>
#include <string.h>

/* A curve node joins the curves of one property in one layer. What is made of it is that layer. */
static bool is_curve_node(const fbx_object *object) {
  return fbx_is(object, "AnimationCurveNode", NULL);
}

static void widen_to_keys(fbx_take *take, const fbx_object *curve_node) {
  FOR_EACH_LINK(link, curve_node) {
    const fbx_curve *curve = fbx_curve_of(take->file, link->source);
    if (curve) {
      take->has_keys = true;
      take->start = fmin(take->start, curve->keys[0].time);
      take->stop = fmax(take->stop, curve->keys[curve->count - 1].time);
    }
  }
}

static void add_layer(fbx_take *take, const fbx_object *object) {
  fbx_layer *layer = *MODEL_ADD(take->layers) = MODEL_NEW(fbx_layer, 1);
  double mode = fbx_number(object, "BlendMode", 0);
  *layer = (fbx_layer){.weight = fbx_number(object, "Weight", 100),
                       .manner = mode == 0   ? FBX_ADDS
                                 : mode == 2 ? FBX_BLENDS
                                             : FBX_REPLACES,
                       .joins_rotations = fbx_number(object, "RotationAccumulationMode", 0) == 0,
                       .multiplies_scales = fbx_number(object, "ScaleAccumulationMode", 0) == 0};
  if (take->layers.count > 2 && !layer->joins_rotations &&
      take->layers.items[take->layers.count - 2]->joins_rotations)
    warn_of("unsupported", "its layer \"%s\" adds whole rotations and not angles, as the one below it does",
            object->name);
  FOR_EACH_LINK(link, object) {
    if (!is_curve_node(link->source))
      continue;
    if (!strcmp(link->property, "Weight") && link->source->links.count)
      layer->weight_curve = fbx_curve_of(take->file, link->source->links.items[0].source);
    link->source->made = layer;
    widen_to_keys(take, link->source);
  }
}

/* A take that does not say when it starts and stops lasts as long as its keys. */
fbx_take fbx_take_of(const fbx_file *file, const fbx_object *stack) {
  fbx_take take = {.file = file, .name = stack->name, .start = INFINITY, .stop = -INFINITY};
  FOR_EACH_LINK(link, stack)
    if (fbx_is(link->source, "AnimationLayer", NULL) && fbx_number(link->source, "Mute", 0) == 0)
      add_layer(&take, link->source);
  double start = fbx_number(stack, "LocalStart", 0), stop = fbx_number(stack, "LocalStop", 0);
  if (stop > start) {
    take.start = start / file->ticks_per_second;
    take.stop = stop / file->ticks_per_second;
  }
  return take;
}

static void fill_stratum(fbx_stratum *stratum, const fbx_file *file, const fbx_object *curve_node,
                         const char *property) {
  static const char *const names[] = {"d|X", "d|Y", "d|Z"};
  for (int i = 0; i < 3; i++)
    stratum->constants[i] = fbx_number(curve_node, names[i], stratum->constants[i]);
  stratum->constants[0] = fbx_number(curve_node, model_text("d|%s", property), stratum->constants[0]);
  FOR_EACH_LINK(link, curve_node) {
    int i = !strcmp(link->property, names[1]) ? 1 : !strcmp(link->property, names[2]) ? 2 : 0;
    if (!stratum->curves[i])
      stratum->curves[i] = fbx_curve_of(file, link->source);
  }
}

fbx_track fbx_track_of(const fbx_take *take, const fbx_object *object, const char *property,
                       double otherwise) {
  fbx_track track = {.rest = {otherwise, otherwise, otherwise}};
  fbx_vector(object, property, track.rest);
  for (uint32_t i = 0; take && i < take->layers.count; i++)
    FOR_EACH_LINK(link, object)
      if (link->source->made == take->layers.items[i] && !strcmp(link->property, property)) {
        fbx_stratum *stratum = MODEL_ADD(track.strata);
        stratum->layer = take->layers.items[i];
        stratum->is_base = i == 0;
        memcpy(stratum->constants, track.rest, sizeof track.rest);
        fill_stratum(stratum, take->file, link->source, property);
      }
  return track;
}

static void list_if_varying(fbx_curve_list *curves, const fbx_curve *curve) {
  if (curve && curve->varies)
    *MODEL_ADD(*curves) = curve;
}

void fbx_track_list_curves(const fbx_track *track, fbx_curve_list *curves) {
  for (uint32_t i = 0; i < track->strata.count; i++) {
    list_if_varying(curves, track->strata.items[i].layer->weight_curve);
    for (int k = 0; k < 3; k++)
      list_if_varying(curves, track->strata.items[i].curves[k]);
  }
}

/* How a stratum changes what lies below it: that keeps one share, and its own values get the other. */
typedef struct mixture {
  double values[3], kept, added;
} mixture;

static mixture mixture_at(const fbx_stratum *stratum, double time) {
  const fbx_layer *layer = stratum->layer;
  mixture mix = {.added = 1};
  for (int i = 0; i < 3; i++)
    mix.values[i] = stratum->curves[i] ? fbx_curve_at(stratum->curves[i], time) : stratum->constants[i];
  if (stratum->is_base || layer->manner == FBX_REPLACES)
    return mix;
  double percent = layer->weight_curve ? fbx_curve_at(layer->weight_curve, time) : layer->weight;
  mix.added = fmin(fmax(percent / 100, 0), 1);
  mix.kept = layer->manner == FBX_ADDS ? 1 : 1 - mix.added;
  return mix;
}

static void mix_numbers(double vector[3], const mixture *mix) {
  for (int i = 0; i < 3; i++)
    vector[i] = vector[i] * mix->kept + mix->values[i] * mix->added;
}

void fbx_vector_at(const fbx_track *track, double time, double vector[3]) {
  memcpy(vector, track->rest, sizeof track->rest);
  for (uint32_t i = 0; i < track->strata.count; i++) {
    mixture mix = mixture_at(&track->strata.items[i], time);
    mix_numbers(vector, &mix);
  }
}

static double signed_power(double base, double exponent) {
  return exponent == 0 ? 1 : copysign(pow(fabs(base), exponent), base);
}

void fbx_scale_at(const fbx_track *track, double time, double scale[3]) {
  memcpy(scale, track->rest, sizeof track->rest);
  for (uint32_t i = 0; i < track->strata.count; i++) {
    mixture mix = mixture_at(&track->strata.items[i], time);
    if (!track->strata.items[i].layer->multiplies_scales)
      mix_numbers(scale, &mix);
    else
      for (int k = 0; k < 3; k++)
        scale[k] = signed_power(scale[k], mix.kept) * signed_power(mix.values[k], mix.added);
  }
}

/* Once a layer has joined two rotations, there are no angles for a later one to add to, so it joins too. */
quaternion fbx_rotation_at(const fbx_track *track, double time, int order) {
  double angles[3];
  memcpy(angles, track->rest, sizeof angles);
  uint32_t i = 0;
  for (; i < track->strata.count &&
         (track->strata.items[i].is_base || !track->strata.items[i].layer->joins_rotations);
       i++) {
    mixture mix = mixture_at(&track->strata.items[i], time);
    mix_numbers(angles, &mix);
  }
  quaternion rotation = quaternion_of_degrees(angles, order);
  for (; i < track->strata.count; i++) {
    mixture mix = mixture_at(&track->strata.items[i], time);
    quaternion own = quaternion_of_degrees(mix.values, order);
    bool adds = track->strata.items[i].layer->manner == FBX_ADDS;
    rotation = quaternion_mix(rotation, adds ? quaternion_multiply(rotation, own) : own, mix.added);
  }
  return rotation;
}
