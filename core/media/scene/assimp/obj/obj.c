/* An OBJ file: a node for each object or group, with a part for each of its materials. */
#include "media/scene/assimp/import.h"
#include "media/scene/assimp/load.h"
#include "media/scene/assimp/obj/mtl.h"
#include "media/scene/assimp/obj/tidy.h"
#include "media/scene/assimp/pieces.h"
#include "media/scene/assimp/shading.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct importer {
  model *model;
  const char *path;
  mtl_list materials;
  bool has_libraries; /* it names some, and all are there */
} importer;

static bool try_library(importer *work, const char *name) {
  const char *found = find_beside(work->path, name);
  note_source(path_beside(work->path, found ? found : name));
  if (found)
    mtl_read(&work->materials, work->path, found);
  return found;
}

/* A model that was renamed with its library still has the old name in it. */
static void read_library(importer *work, const char *name) {
  if (try_library(work, name))
    return;
  const char *slash = strrchr(work->path, '/'), *file = slash ? slash + 1 : work->path;
  const char *namesake = model_text("%.*smtl", (int)(strlen(file) - strlen("obj")), file);
  if (try_library(work, namesake))
    warn_of("missing-file", "its material library \"%s\" is missing, so \"%s\" stands in for it", name,
            namesake);
  else
    warn_of("missing-file", "its material library \"%s\" is missing", name);
  work->has_libraries = false;
}

/* The format has blanks between names, and exporters have them within names. So a name ends with ".mtl". */
static void read_libraries(importer *work, char *names) {
  while (*(names += strspn(names, " \t\"")) && *names != '#') {
    char *end = names;
    while (*end && (strncasecmp(end, ".mtl", 4) != 0 || !strchr(" \t\"", end[4])))
      end++;
    end += *end ? 4 : 0;
    read_library(work, model_text("%.*s", (int)(end - names), names));
    names = end;
  }
}

/* The last of a name counts. If none has the very name, one in another letter case does. */
static const mtl_material *find_material(const importer *work, const char *name) {
  const mtl_material *found = NULL;
  for (uint32_t i = work->materials.count; i-- > 0;) {
    const mtl_material *material = &work->materials.items[i];
    if (!strcmp(material->name, name))
      return material;
    if (!found && !strcasecmp(material->name, name))
      found = material;
  }
  return found;
}

static int32_t material_of(const importer *work, const char *name) {
  model *model = work->model;
  const mtl_material *found = find_material(work, name);
  for (uint32_t i = 0; i < model->materials.count; i++)
    if (!strcmp(model->materials.items[i].name, found ? found->name : name))
      return (int32_t)i;
  /* Blender's words for a face with no material. */
  bool is_none = !*name || !strcmp(name, "(null)") || !strcmp(name, "None");
  if (found)
    mtl_add_to_model(model, found);
  else
    shading_add_matte(model, name, 0.6);
  if (!found && !is_none && work->has_libraries)
    warn_of("bad-file", "its material \"%s\" is in none of its libraries", name);
  return (int32_t)model->materials.count - 1;
}

static void add_object(model *model, const char *name, piece_list *pieces) {
  pieces_finish(pieces);
  if (pieces->count)
    model_add_node(model, name, NONE);
  for (uint32_t i = 0; i < pieces->count; i++) {
    *MODEL_ADD(model->primitives) = pieces->items[i].primitive;
    model_add_part(model, model->primitives.count - 1, model->nodes.count - 1);
  }
  pieces->count = 0;
}

static void add_objects(const importer *work, const obj_tidied *file, const struct aiMesh *mesh) {
  piece_list pieces = {0};
  unsigned face = 0;
  for (uint32_t i = 0; i < file->stretches.count; i++) {
    const obj_stretch *stretch = &file->stretches.items[i];
    face_facts facts = {.material = material_of(work, stretch->material), .smoothing = stretch->smoothing};
    for (unsigned end = face + stretch->face_count; face < end && face < mesh->mNumFaces; face++)
      pieces_add_face(&pieces, mesh, &mesh->mFaces[face], facts);
    if (i + 1 == file->stretches.count || strcmp(stretch->object, stretch[1].object) != 0)
      add_object(work->model, stretch->object, &pieces);
  }
}

/* A file of vertices alone is a cloud of points. */
static void add_cloud(const importer *work, const struct aiMesh *mesh) {
  piece_list pieces = {0};
  face_facts facts = {.material = material_of(work, "")};
  for (unsigned i = 0; i < mesh->mNumVertices; i++)
    pieces_add_face(&pieces, mesh, &(struct aiFace){.mNumIndices = 1, .mIndices = &i}, facts);
  add_object(work->model, "", &pieces);
}

void import_obj(model *model, const char *path) {
  obj_tidied file = obj_tidy(read_text(path));
  importer work = {.model = model, .path = path, .has_libraries = file.libraries.count > 0};
  for (uint32_t i = 0; i < file.libraries.count; i++)
    read_libraries(&work, file.libraries.items[i]);
  const struct aiScene *scene = load_polygons(file.text, "obj");
  free(file.text.bytes);
  if (scene->mNumMeshes && file.stretches.count)
    add_objects(&work, &file, scene->mMeshes[0]);
  else if (scene->mNumMeshes)
    add_cloud(&work, scene->mMeshes[0]);
}
