/* An FBX file's scene: its nodes, under one that turns its axes and units into Weft's, and its takes. */
#include "media/scene/assimp/fbx/meshes.h"
#include "media/scene/assimp/fbx/optics.h"
#include "media/scene/assimp/fbx/shapes.h"
#include "media/scene/assimp/import.h"
#include "media/scene/assimp/load.h"
#include "media/scene/rest.h"

#include <string.h>

enum { MOST_DEPTH = 1000 };

typedef struct placed_node {
  fbx_node *node;
  fbx_object *geometry; /* or NULL */
  bool is_hidden;
} placed_node;

typedef struct importer {
  model *model;
  fbx_file *file;
  LIST(placed_node) nodes; /* parents first */
} importer;

/* Each of Weft's axes is one of the file's, with a sign. A left-handed file comes out mirrored. */
static void add_root(model *model, const fbx_file *file) {
  static const char *const names[] = {"CoordAxis", "UpAxis", "FrontAxis"};
  mat4 *matrix = MODEL_NEW(mat4, 1);
  unsigned used = 0;
  for (int row = 0; row < 3; row++) {
    uint64_t axis = (uint64_t)fbx_whole(fbx_number(&file->settings, names[row], row));
    double sign = fbx_number(&file->settings, model_text("%sSign", names[row]), 1);
    if (axis > 2 || used & 1U << axis)
      refuse("bad-file", "its CoordAxis, UpAxis and FrontAxis are not three different axes");
    used |= 1U << axis;
    matrix->at[4 * axis + (unsigned)row] = (float)copysign(file->metres, sign);
  }
  if (file->metres <= 0)
    refuse("bad-file", "its UnitScaleFactor is not above 0");
  matrix->at[15] = 1;
  model_add_node(model, "", NONE)->matrix = matrix->at;
}

static fbx_object *geometry_of(const fbx_object *object) {
  fbx_object *found = NULL;
  FOR_EACH_LINK(link, object) {
    if (!fbx_is(link->source, "Geometry", NULL))
      continue;
    if (!found && (fbx_is(link->source, "Geometry", "Mesh") || fbx_is(link->source, "Geometry", "Line")))
      found = link->source;
    else
      warn_of("unsupported", "the %s of \"%s\" is left out", link->source->variety, object->name);
  }
  return found;
}

/* One whose visibility is animated shows all the time. */
static bool hides(const fbx_object *object) {
  FOR_EACH_LINK(link, object)
    if (!strcmp(link->property, "Visibility"))
      FOR_EACH_LINK(curve, link->source) {
        fbx_numbers values = fbx_child_numbers(curve->source->record, "KeyValueFloat");
        for (uint32_t i = 0; i < values.count; i++)
          if (values.items[i] != 0)
            return false;
      }
  return fbx_number(object, "Visibility", 1) == 0 || fbx_number(object, "Show", 1) == 0;
}

static void add_children(importer *work, const fbx_object *object, placed_node parent, int depth) {
  bool is_levels = fbx_linked(object, "NodeAttribute", "LodGroup"), is_first = true;
  FOR_EACH_LINK(link, object) {
    fbx_object *child = link->source;
    if (*link->property || !fbx_is(child, "Model", NULL))
      continue;
    if (depth == MOST_DEPTH || work->nodes.count == MOST_NODES)
      refuse("limit", "it has over 1,000,000 nodes, or nodes over 1,000 deep");
    placed_node placed = {.node = fbx_add_node(work->model, work->file, child, parent.node),
                          .geometry = geometry_of(child),
                          .is_hidden = hides(child) || (parent.is_hidden &&
                                                        fbx_number(child, "Visibility Inheritance", 1) != 0)};
    if (is_levels)
      placed.is_hidden = parent.is_hidden || !is_first;
    if (is_levels && !is_first)
      warn_of("unsupported", "only the first level of detail of \"%s\" is shown", object->name);
    is_first = false;
    child->made = child->made ? child->made : placed.node;
    *MODEL_ADD(work->nodes) = placed;
    add_children(work, child, placed, depth + 1);
  }
}

/* A file that hides all that it has is still of more use with it than as an error. */
static void leave_out_hidden(const importer *work) {
  bool any_shows = false;
  for (uint32_t i = 0; i < work->nodes.count; i++)
    any_shows |= work->nodes.items[i].geometry && !work->nodes.items[i].is_hidden;
  for (placed_node *placed = work->nodes.items; placed < work->nodes.items + work->nodes.count; placed++)
    if (placed->is_hidden && any_shows)
      placed->geometry = NULL;
    else if (placed->is_hidden && placed->geometry)
      warn_of("unsupported", "all its meshes are hidden, so they are shown");
}

static void add_meshes(const importer *work, file_bytes bytes) {
  const struct aiScene *scene = load_polygons(bytes, "fbx");
  fbx_meshes meshes = {.materials = {.model = work->model, .file = work->file, .plain = NONE},
                       .scene = scene,
                       .is_taken = MODEL_NEW(bool, scene->mNumMeshes)};
  for (uint32_t i = 0; i < work->nodes.count; i++)
    if (work->nodes.items[i].geometry)
      fbx_add_parts(&meshes, work->nodes.items[i].geometry, work->nodes.items[i].node);
}

/* Maya writes a take even if nothing is animated. */
static void add_take(const importer *work, const fbx_object *stack) {
  fbx_take take = fbx_take_of(work->file, stack);
  model_animation animation = {.name = take.name, .duration = (float)(take.stop - take.start)};
  for (uint32_t i = 0; take.has_keys && i < work->nodes.count; i++) {
    placed_node placed = work->nodes.items[i];
    fbx_animate_node(work->model, &animation, &take, placed.node);
    if (placed.geometry)
      fbx_animate_weights(work->model, &animation, &take, placed.geometry, placed.node->index);
  }
  if (take.has_keys)
    *MODEL_ADD(work->model->animations) = animation;
}

static bool is_animated(const fbx_file *file, const fbx_object *curve_node) {
  FOR_EACH_LINK(link, curve_node) {
    const fbx_curve *curve = fbx_curve_of(file, link->source);
    if (curve && curve->varies)
      return true;
  }
  return false;
}

/* Maya repeats a blend shape's curves on its geometry. A property with the flag U is a user's, and shows
 * nothing. */
static void warn_of_rest(const fbx_file *file, const fbx_object *object) {
  if (fbx_is(object, "Constraint", NULL))
    warn_of("unsupported", "its constraints are left out; bake them into the animation");
  if (fbx_is(object, "Audio", NULL))
    warn_of("unsupported", "its sound is left out");
  if (fbx_is(object, "AnimationLayer", NULL) || fbx_is(object, "Geometry", NULL))
    return;
  FOR_EACH_LINK(link, object)
    if (*link->property && !fbx_is_motion(link->property) && strcmp(link->property, "DeformPercent") != 0 &&
        !strchr(fbx_text_at(fbx_property(object, link->property), 3), 'U') && is_animated(file, link->source))
      warn_of("unsupported", "the animation of the property \"%s\" is left out", link->property);
}

void import_fbx(model *model, const char *path) {
  file_bytes bytes = read_file(path);
  importer work = {.model = model, .file = fbx_open(path, bytes)};
  add_root(model, work.file);
  add_children(&work, &work.file->root, (placed_node){0}, 0);
  if (!work.nodes.count)
    return;
  leave_out_hidden(&work);
  add_meshes(&work, bytes);
  for (uint32_t i = 0; i < work.file->objects.count; i++) {
    const fbx_object *object = &work.file->objects.items[i];
    if (fbx_is(object, "AnimationStack", NULL))
      add_take(&work, object);
    warn_of_rest(work.file, object);
  }
  const mat4 *places = rest_places(model);
  for (uint32_t i = 0; i < work.nodes.count; i++)
    fbx_add_optics(model, work.file, work.nodes.items[i].node, places);
}
