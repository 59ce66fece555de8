#include "media/scene/assimp/fbx/skins.h"

#include <stdlib.h>
#include <string.h>

typedef LIST(const fbx_object *) cluster_list;

typedef struct influence {
  uint32_t joint;
  float weight;
} influence;

typedef LIST(influence) influence_list;

static const fbx_node *joint_of(const fbx_object *cluster) {
  const fbx_object *object = fbx_linked(cluster, "Model", NULL);
  return object ? object->made : NULL;
}

static cluster_list clusters_of(const fbx_object *geometry) {
  const fbx_object *skin = fbx_linked(geometry, "Deformer", "Skin");
  cluster_list clusters = {0};
  if (!skin)
    return clusters;
  FOR_EACH_LINK(link, skin) {
    if (!fbx_is(link->source, "Deformer", "Cluster"))
      continue;
    if (joint_of(link->source))
      *MODEL_ADD(clusters) = link->source;
    else
      warn_of("bad-file", "a skin follows a joint that is not in its scene");
  }
  return clusters;
}

static void warn_of_manner(const fbx_object *geometry) {
  const fbx_object *skin = fbx_linked(geometry, "Deformer", "Skin");
  const char *manner = fbx_child_text(skin->record, "SkinningType");
  if (!strcmp(manner, "DualQuaternion") || !strcmp(manner, "Blend"))
    warn_of("unsupported", "its dual-quaternion skins are blended linearly");
  FOR_EACH_LINK(link, geometry)
    if (link->source != skin && fbx_is(link->source, "Deformer", "Skin"))
      warn_of("unsupported", "of a mesh's skins, all but the first are left out");
}

/* Keeps the strongest first. */
static void add_influence(influence_list *list, influence added) {
  influence *at = MODEL_ADD(*list);
  for (; at > list->items && at[-1].weight < added.weight; at--)
    *at = at[-1];
  *at = added;
  if (list->count > MOST_INFLUENCES) {
    warn_of("limit", "some vertices follow over %d joints, of which the weakest are left out",
            MOST_INFLUENCES);
    list->count--;
  }
}

static void add_cluster(influence_list *by_point, uint32_t point_count, const fbx_object *cluster,
                        uint32_t joint) {
  fbx_numbers points = fbx_child_numbers(cluster->record, "Indexes");
  fbx_numbers weights = fbx_child_numbers(cluster->record, "Weights");
  for (uint32_t i = 0; i < points.count; i++)
    if (i >= weights.count || !(points.items[i] >= 0 && points.items[i] < point_count))
      warn_of("bad-file", "the weights of its joint \"%s\" do not fit its mesh",
              joint_of(cluster)->object->name);
    else if (weights.items[i] > 0)
      add_influence(&by_point[(size_t)points.items[i]], (influence){joint, (float)weights.items[i]});
}

static void spread_influences(piece *piece, const influence_list *by_point) {
  size_t count = piece->primitive.vertex_count, each = 1;
  for (size_t i = 0; i < count; i++)
    each = by_point[piece->points[i]].count > each ? by_point[piece->points[i]].count : each;
  uint32_t *joints = MODEL_NEW(uint32_t, count * each);
  float *weights = MODEL_NEW(float, count *each);
  for (size_t i = 0; i < count; i++) {
    const influence_list *own = &by_point[piece->points[i]];
    for (size_t k = 0; k < own->count; k++) {
      joints[i * each + k] = own->items[k].joint;
      weights[i * each + k] = own->items[k].weight;
    }
  }
  piece->primitive.influences = (uint32_t)each;
  piece->primitive.joints = joints;
  piece->primitive.weights = weights;
}

void fbx_add_influences(const fbx_object *geometry, piece_list *pieces, uint32_t point_count) {
  cluster_list clusters = clusters_of(geometry);
  if (!clusters.count)
    return;
  warn_of_manner(geometry);
  influence_list *by_point = MODEL_NEW(influence_list, point_count);
  for (uint32_t i = 0; i < clusters.count; i++)
    add_cluster(by_point, point_count, clusters.items[i], i);
  for (uint32_t i = 0; i < point_count; i++)
    if (!by_point[i].count)
      add_influence(&by_point[i], (influence){clusters.count, 1});
  for (uint32_t i = 0; i < pieces->count; i++)
    spread_influences(&pieces->items[i], by_point);
}

/* In a file, a cluster's Transform goes from its mesh's node to its joint, as they were when it was bound. */
static mat4 bind_of(const fbx_object *cluster) {
  fbx_numbers numbers = fbx_child_numbers(cluster->record, "Transform");
  mat4 matrix = mat4_identity;
  if (numbers.count != 16)
    warn_of("bad-file", "its joint \"%s\" has no bind pose", joint_of(cluster)->object->name);
  for (uint32_t i = 0; numbers.count == 16 && i < 16; i++)
    matrix.at[i] = (float)numbers.items[i];
  return matrix;
}

int32_t fbx_add_skin(model *model, const fbx_object *geometry, const fbx_node *node) {
  cluster_list clusters = clusters_of(geometry);
  if (!clusters.count)
    return NONE;
  const mat4 *geometric = fbx_geometric_matrix(node->object);
  uint32_t *joints = MODEL_NEW(uint32_t, clusters.count + 1);
  mat4 *binds = MODEL_NEW(mat4, clusters.count + 1);
  for (uint32_t i = 0; i <= clusters.count; i++) {
    mat4 bind = i < clusters.count ? bind_of(clusters.items[i]) : mat4_identity;
    joints[i] = (i < clusters.count ? joint_of(clusters.items[i]) : node)->index;
    binds[i] = geometric ? mat4_multiply(&bind, geometric) : bind;
  }
  *MODEL_ADD(model->skins) = (model_skin){
      .joint_count = clusters.count + 1, .joints = joints, .inverse_binds = (const float *)binds};
  return (int32_t)model->skins.count - 1;
}
