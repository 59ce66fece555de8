#include "media/scene/assimp/fbx/meshes.h"

#include "base/error.h"
#include "media/scene/assimp/fbx/shapes.h"
#include "media/scene/assimp/fbx/skins.h"

#include <string.h>

/* What each of assimp's vertices came from. */
typedef struct corners {
  fbx_numbers positions; /* of the points */
  uint32_t count, *points, *polygons;
} corners;

/* A piece's material is a place in the list of each node that shows it. So it may become several primitives.
 */
typedef struct dressed_piece {
  uint32_t piece, primitive;
} dressed_piece;

typedef struct mesh {
  piece_list pieces;
  LIST(dressed_piece) dressed;
  const char *second_uv_set;
} mesh;

/* A polygon's last corner has its bits inverted. A line has a vertex for each point. */
static corners corners_of(const fbx_object *geometry) {
  bool is_line = fbx_is(geometry, "Geometry", "Line");
  fbx_numbers indices = fbx_child_numbers(geometry->record, "PolygonVertexIndex");
  corners made = {.positions = fbx_child_numbers(geometry->record, is_line ? "Points" : "Vertices")};
  made.count = is_line ? made.positions.count / 3 : indices.count;
  made.points = MODEL_NEW(uint32_t, made.count);
  made.polygons = MODEL_NEW(uint32_t, made.count);
  for (uint32_t i = 0, polygon = 0; i < made.count; i++) {
    int64_t index = is_line ? i : fbx_whole(indices.items[i]), point = index < 0 ? ~index : index;
    if (point >= made.positions.count / 3)
      refuse("bad-file", "its mesh \"%s\" has a corner at a vertex that it lacks", geometry->name);
    made.points[i] = (uint32_t)point;
    made.polygons[i] = polygon;
    polygon += index < 0;
  }
  return made;
}

static bool has_corners(const struct aiMesh *mesh, const corners *corners) {
  if (mesh->mNumVertices != corners->count)
    return false;
  for (uint32_t i = 0; i < corners->count; i++) {
    const double *stated = &corners->positions.items[(size_t)3 * corners->points[i]];
    const struct aiVector3D *read = &mesh->mVertices[i];
    double apart = fabs(read->x - stated[0]) + fabs(read->y - stated[1]) + fabs(read->z - stated[2]);
    if (apart > 1e-4 * (fabs(stated[0]) + fabs(stated[1]) + fabs(stated[2])) + 1e-12)
      return false;
  }
  return true;
}

/* assimp keeps no ids, and names need not differ. It meets the meshes in the same order, but skips some. */
static const struct aiMesh *take_mesh(fbx_meshes *meshes, const corners *corners) {
  unsigned count = meshes->scene->mNumMeshes;
  for (unsigned tried = 0; tried < count; tried++) {
    unsigned index = (meshes->next + tried) % count;
    if (!meshes->is_taken[index] && has_corners(meshes->scene->mMeshes[index], corners)) {
      meshes->is_taken[index] = true;
      meshes->next = index + 1;
      return meshes->scene->mMeshes[index];
    }
  }
  return NULL;
}

static bool is_mapped(const fbx_record *layer, const char *mapping) {
  return !strcmp(fbx_child_text(layer, "MappingInformationType"), mapping);
}

/* A layer's number for each polygon. One for edges counts only if it is the same for all. */
static fbx_numbers polygon_numbers(const fbx_object *geometry, const char *layer_name, const char *name) {
  const fbx_record *layer = fbx_child(geometry->record, layer_name);
  fbx_numbers numbers = fbx_child_numbers(layer, name);
  if (is_mapped(layer, "ByPolygon") || !numbers.count)
    return numbers;
  for (uint32_t i = 1; is_mapped(layer, "ByEdge") && i < numbers.count; i++)
    if (numbers.items[i] != numbers.items[0]) {
      warn_of("unsupported", "meshes with soft and hard edges but no normals are shaded flat");
      return (fbx_numbers){0};
    }
  return (fbx_numbers){numbers.items, 1};
}

static int64_t number_of(fbx_numbers numbers, uint32_t polygon) {
  return numbers.count ? fbx_whole(numbers.items[polygon < numbers.count ? polygon : numbers.count - 1]) : 0;
}

static void add_faces(mesh *made, const fbx_object *geometry, const struct aiMesh *read,
                      const corners *corners) {
  fbx_numbers places = polygon_numbers(geometry, "LayerElementMaterial", "Materials");
  fbx_numbers groups =
      read->mNormals ? (fbx_numbers){0} : polygon_numbers(geometry, "LayerElementSmoothing", "Smoothing");
  bool deforms = fbx_linked(geometry, "Deformer", NULL);
  for (const struct aiFace *face = read->mFaces; face < read->mFaces + read->mNumFaces; face++) {
    uint32_t polygon =
        face->mNumIndices && face->mIndices[0] < corners->count ? corners->polygons[face->mIndices[0]] : 0;
    pieces_add_face(&made->pieces, read, face,
                    (face_facts){.material = (int32_t)number_of(places, polygon),
                                 .smoothing = (uint32_t)number_of(groups, polygon),
                                 .points = deforms ? corners->points : NULL});
  }
  pieces_finish(&made->pieces);
}

static void warn_of_layers(const fbx_object *geometry, const struct aiMesh *read) {
  const fbx_record *record = geometry->record, *normals = fbx_child(record, "LayerElementNormal");
  const struct {
    bool is_lost;
    const char *what;
  } losses[] = {
      {!read->mNormals && normals && !is_mapped(normals, "ByPolygon"), "normals that assimp cannot read"},
      {!read->mTextureCoords[0] && fbx_child(record, "LayerElementUV"),
       "texture coordinates that assimp cannot read"},
      {!read->mColors[0] && fbx_child(record, "LayerElementColor"), "vertex colours that assimp cannot read"},
      {read->mTextureCoords[2] != NULL, "sets of texture coordinates after the second"},
      {read->mColors[1] != NULL, "sets of vertex colours after the first"},
      {fbx_child(record, "Shape") != NULL, "blend shapes, which are in the form of FBX 7.1"},
      {fbx_child(record, "LayerElementHole") != NULL, "holes in polygons"},
      {fbx_integer_at(fbx_child(record, "Smoothness"), 0) > 0 &&
           fbx_integer_at(fbx_child(record, "PreviewDivisionLevels"), 0) > 0,
       "subdivision"},
      {fbx_linked(geometry, "Deformer", "VertexCacheDeformer") != NULL, "vertex caches"},
  };
  for (size_t i = 0; i < COUNT_OF(losses); i++)
    if (losses[i].is_lost)
      warn_of("unsupported", "its meshes go without their %s", losses[i].what);
}

static mesh *read_mesh(fbx_meshes *meshes, const fbx_object *geometry) {
  mesh *made = MODEL_NEW(mesh, 1);
  corners corners = corners_of(geometry);
  const struct aiMesh *read = take_mesh(meshes, &corners);
  if (corners.positions.count && (!read || !corners.count))
    warn_of("unsupported", "its mesh \"%s\" is left out, since %s", geometry->name,
            corners.count ? "assimp cannot read it" : "it has no polygons");
  if (!read || !corners.count)
    return made;
  add_faces(made, geometry, read, &corners);
  fbx_add_influences(geometry, &made->pieces, corners.positions.count / 3);
  fbx_add_targets(meshes->materials.file, geometry, &made->pieces, corners.positions.count / 3);
  warn_of_layers(geometry, read);
  FOR_EACH_RECORD(layer, geometry->record)
    if (!strcmp(layer->name, "LayerElementUV") && fbx_integer_at(layer, 0) == 1 && read->mTextureCoords[1])
      made->second_uv_set = fbx_child_text(layer, "Name");
  return made;
}

static fbx_object *material_at(const fbx_object *object, int32_t place) {
  FOR_EACH_LINK(link, object)
    if (fbx_is(link->source, "Material", NULL) && place-- <= 0)
      return link->source;
  return NULL;
}

static uint32_t primitive_of(model *model, mesh *mesh, uint32_t piece, int32_t material) {
  for (uint32_t i = 0; i < mesh->dressed.count; i++) {
    dressed_piece dressed = mesh->dressed.items[i];
    if (dressed.piece == piece && model->primitives.items[dressed.primitive].material == material)
      return dressed.primitive;
  }
  *MODEL_ADD(mesh->dressed) = (dressed_piece){piece, model->primitives.count};
  model_primitive *primitive = MODEL_ADD(model->primitives);
  *primitive = mesh->pieces.items[piece].primitive;
  primitive->targets = model_copy(primitive->targets, primitive->target_count, sizeof *primitive->targets);
  primitive->material = material;
  return model->primitives.count - 1;
}

void fbx_add_parts(fbx_meshes *meshes, fbx_object *geometry, const fbx_node *node) {
  model *model = meshes->materials.model;
  if (!geometry->made)
    geometry->made = read_mesh(meshes, geometry);
  mesh *mesh = geometry->made;
  const mat4 *geometric = fbx_geometric_matrix(node->object);
  int32_t skin = fbx_add_skin(model, geometry, node);
  fbx_set_weights(&model->nodes.items[node->index], geometry);
  for (uint32_t i = 0; i < mesh->pieces.count; i++) {
    fbx_object *object = material_at(node->object, mesh->pieces.items[i].primitive.material);
    int32_t material = fbx_material_index(&meshes->materials, object, mesh->second_uv_set);
    model_part *part = model_add_part(model, primitive_of(model, mesh, i, material), node->index);
    part->skin = skin;
    part->instance = geometric ? geometric->at : NULL;
  }
}
