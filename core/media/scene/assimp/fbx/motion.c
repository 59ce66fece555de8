#include "media/scene/assimp/fbx/motion.h"

#include "media/scene/assimp/fbx/sampling.h"

#include <stdlib.h>
#include <string.h>

enum {
  TRANSLATION,
  ROTATION_OFFSET,
  ROTATION_PIVOT,
  SCALING_OFFSET,
  SCALING_PIVOT,
  PRE_ROTATION,
  ROTATION,
  POST_ROTATION,
  SCALING,
  LINK_COUNT
};

static const char *const link_names[LINK_COUNT] = {
    "Lcl Translation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot",
    "PreRotation",     "Lcl Rotation",   "PostRotation",  "Lcl Scaling",
};

/* A scale that has to be undone cannot be 0. */
#define LEAST_SCALE 1e-9

typedef struct fbx_motion {
  fbx_track links[LINK_COUNT];
  int order;
} fbx_motion;

bool fbx_is_motion(const char *property) {
  for (int i = 0; i < LINK_COUNT; i++)
    if (!strcmp(property, link_names[i]))
      return true;
  return false;
}

/* The order, and the rotations before and after, count only while the node's rotation is "active". */
static void bind_take(fbx_node *node, const fbx_take *take) {
  const fbx_object *object = node->object;
  fbx_motion *motion = node->motion;
  for (int i = 0; i < LINK_COUNT; i++) {
    free(motion->links[i].strata.items);
    motion->links[i] = fbx_track_of(take, object, link_names[i], i == SCALING);
  }
  motion->order = (int)fbx_whole(fbx_number(object, "RotationOrder", 0));
  if (fbx_number(object, "RotationActive", 1) == 0 ||
      fbx_number(object, "RotationSpaceForLimitOnly", 0) != 0) {
    motion->links[PRE_ROTATION] = motion->links[POST_ROTATION] = (fbx_track){0};
    motion->order = 0;
  }
}

static quaternion rotation_at(const fbx_motion *motion, double time) {
  quaternion before = fbx_rotation_at(&motion->links[PRE_ROTATION], time, 0);
  quaternion own = fbx_rotation_at(&motion->links[ROTATION], time, motion->order);
  quaternion after = quaternion_invert(fbx_rotation_at(&motion->links[POST_ROTATION], time, 0));
  return quaternion_multiply(before, quaternion_multiply(own, after));
}

static void evaluate_rotation(const void *context, double time, float *values) {
  quaternion rotation = rotation_at(((const fbx_node *)context)->motion, time);
  for (int i = 0; i < 4; i++)
    values[i] = (float)rotation.at[i];
}

/* Where the chain takes the origin: it is scaled about one pivot, and then turned about the other. */
static void evaluate_translation(const void *context, double time, float *values) {
  const fbx_motion *motion = ((const fbx_node *)context)->motion;
  double at[SCALING_PIVOT + 1][3], scale[3], arm[3];
  for (int link = 0; link <= SCALING_PIVOT; link++)
    fbx_vector_at(&motion->links[link], time, at[link]);
  fbx_scale_at(&motion->links[SCALING], time, scale);
  for (int i = 0; i < 3; i++)
    arm[i] = at[SCALING_PIVOT][i] * (1 - scale[i]) + at[SCALING_OFFSET][i] - at[ROTATION_PIVOT][i];
  if (arm[0] != 0 || arm[1] != 0 || arm[2] != 0)
    quaternion_turn(rotation_at(motion, time), arm);
  for (int i = 0; i < 3; i++)
    values[i] = (float)(arm[i] + at[ROTATION_PIVOT][i] + at[ROTATION_OFFSET][i] + at[TRANSLATION][i]);
}

/* The ancestor whose scale a node applies along its own axes, having undone its parent's; or NULL. */
static const fbx_node *scale_giver(const fbx_node *node) {
  while (node->inheritance == FBX_IGNORES_SCALE)
    node = node->parent;
  return node->inheritance == FBX_SCALES_OWN_AXES ? node->parent : NULL;
}

static void evaluate_scale(const void *context, double time, float *values) {
  double whole[3] = {1, 1, 1}, scale[3];
  for (const fbx_node *node = context; node; node = scale_giver(node)) {
    fbx_scale_at(&node->motion->links[SCALING], time, scale);
    for (int i = 0; i < 3; i++)
      whole[i] *= scale[i];
  }
  for (int i = 0; i < 3; i++)
    values[i] = (float)(fabs(whole[i]) < LEAST_SCALE ? LEAST_SCALE : whole[i]);
}

static void evaluate_undoing(const void *context, double time, float *values) {
  evaluate_scale(((const fbx_node *)context)->parent, time, values);
  for (int i = 0; i < 3; i++)
    values[i] = 1 / values[i];
}

static bool has_scale_curves(const fbx_file *file, const fbx_object *object) {
  FOR_EACH_LINK(link, object) {
    if (strcmp(link->property, link_names[SCALING]) != 0)
      continue;
    FOR_EACH_LINK(axis, link->source) {
      const fbx_curve *curve = fbx_curve_of(file, axis->source);
      for (uint32_t i = 0; curve && i < curve->count; i++)
        if (fabs(curve->keys[i].value - 1) > 1e-5)
          return true;
    }
  }
  return false;
}

/* The other manners come to the usual one unless the parent's scale tells them apart. */
static void settle_inheritance(fbx_node *node, const fbx_file *file) {
  double stated = fbx_number(node->object, "InheritType", FBX_SCALES_AS_USUAL);
  node->inheritance = FBX_SCALES_AS_USUAL;
  if (node->parent && stated == FBX_SCALES_OWN_AXES && node->parent->may_stretch)
    node->inheritance = FBX_SCALES_OWN_AXES;
  else if (node->parent && stated == FBX_IGNORES_SCALE && node->parent->may_scale)
    node->inheritance = FBX_IGNORES_SCALE;
  const double *scale = node->motion->links[SCALING].rest;
  node->may_stretch = scale_giver(node) || has_scale_curves(file, node->object) ||
                      fabs(scale[0] - scale[1]) + fabs(scale[0] - scale[2]) > 1e-5 * fabs(scale[0]);
  node->may_scale = node->may_stretch || fabs(scale[0] - 1) > 1e-5;
}

fbx_node *fbx_add_node(model *model, const fbx_file *file, const fbx_object *object, const fbx_node *parent) {
  fbx_node *node = MODEL_NEW(fbx_node, 1);
  *node = (fbx_node){.object = object, .parent = parent, .motion = MODEL_NEW(fbx_motion, 1)};
  bind_take(node, NULL);
  settle_inheritance(node, file);
  model_node *made = model_add_node(model, "", parent ? (int32_t)parent->index : 0);
  evaluate_translation(node, 0, made->translation);
  if (node->inheritance != FBX_SCALES_AS_USUAL) {
    evaluate_undoing(node, 0, made->scale);
    made = model_add_node(model, "", (int32_t)model->nodes.count - 1);
  }
  made->name = object->name;
  evaluate_rotation(node, 0, made->rotation);
  evaluate_scale(node, 0, made->scale);
  node->index = model->nodes.count - 1;
  return node;
}

static fbx_curve_list curves_of_links(const fbx_motion *motion, int first, int last) {
  fbx_curve_list curves = {0};
  for (int link = first; link <= last; link++)
    fbx_track_list_curves(&motion->links[link], &curves);
  return curves;
}

static fbx_curve_list curves_of_scale(const fbx_node *node) {
  fbx_curve_list curves = {0};
  for (; node; node = scale_giver(node))
    fbx_track_list_curves(&node->motion->links[SCALING], &curves);
  return curves;
}

void fbx_animate_node(const model *model, model_animation *animation, const fbx_take *take, fbx_node *node) {
  bind_take(node, take);
  uint32_t inner = node->index, outer = inner - (node->inheritance != FBX_SCALES_AS_USUAL);
  const model_node *nodes = model->nodes.items;
  fbx_sample(animation, take,
             &(fbx_signal){outer, "translation", 3, nodes[outer].translation,
                           curves_of_links(node->motion, TRANSLATION, SCALING), evaluate_translation, node});
  fbx_sample(animation, take,
             &(fbx_signal){inner, "rotation", 4, nodes[inner].rotation,
                           curves_of_links(node->motion, PRE_ROTATION, POST_ROTATION), evaluate_rotation,
                           node});
  fbx_sample(
      animation, take,
      &(fbx_signal){inner, "scale", 3, nodes[inner].scale, curves_of_scale(node), evaluate_scale, node});
  if (outer != inner)
    fbx_sample(animation, take,
               &(fbx_signal){outer, "scale", 3, nodes[outer].scale, curves_of_scale(node->parent),
                             evaluate_undoing, node});
}

const mat4 *fbx_geometric_matrix(const fbx_object *object) {
  double offset[3] = {0}, angles[3] = {0}, size[3] = {1, 1, 1};
  fbx_vector(object, "GeometricTranslation", offset);
  fbx_vector(object, "GeometricRotation", angles);
  fbx_vector(object, "GeometricScaling", size);
  quaternion turn = quaternion_of_degrees(angles, 0);
  float translation[3], rotation[4] = {[3] = (float)turn.at[3]}, scale[3];
  bool moves = false;
  for (int i = 0; i < 3; i++) {
    translation[i] = (float)offset[i];
    rotation[i] = (float)turn.at[i];
    scale[i] = (float)size[i];
    moves |= offset[i] != 0 || angles[i] != 0 || size[i] != 1;
  }
  mat4 matrix = mat4_compose(translation, rotation, scale);
  return moves ? model_copy(&matrix, 1, sizeof matrix) : NULL;
}
