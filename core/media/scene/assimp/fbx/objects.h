/* An FBX file's objects, their properties, and the links between them. */
#ifndef WEFT_MEDIA_SCENE_FBX_OBJECTS_H
#define WEFT_MEDIA_SCENE_FBX_OBJECTS_H

#include "media/scene/assimp/fbx/records.h"

typedef struct fbx_object fbx_object;

/* What is attached to an object, or to one of its properties: a node's child, a material's texture. */
typedef struct fbx_link {
  fbx_object *source;
  const char *property; /* or "" */
} fbx_link;

struct fbx_object {
  int64_t id;
  const char *kind, *name, *variety; /* as "Deformer", "Hips" and "Cluster" */
  const fbx_record *record, *properties, *defaults;
  LIST(fbx_link) links; /* in the file's order */
  void *made;           /* what has been made of it, for its other users */
};

typedef struct fbx_file {
  const char *path;
  fbx_object root, settings;
  LIST(fbx_object) objects; /* in the file's order */
  double ticks_per_second, frames_per_second;
  double metres; /* in its unit of length */
  bool is_binary, from_blender;
} fbx_file;

/* Refuses a file that is damaged, or older than assimp reads. */
fbx_file *fbx_open(const char *path, file_bytes bytes);

/* A NULL variety stands for any. */
bool fbx_is(const fbx_object *object, const char *kind, const char *variety);
fbx_object *fbx_linked(const fbx_object *object, const char *kind, const char *variety);

/* A property's record, or else its default's, or else NULL. Its values start at FBX_FIRST_VALUE. */
enum { FBX_FIRST_VALUE = 4 };
const fbx_record *fbx_property(const fbx_object *object, const char *name);
double fbx_number(const fbx_object *object, const char *name, double otherwise);

/* A single number fills all three. False, with `vector` unchanged, if there is no such property. */
bool fbx_vector(const fbx_object *object, const char *name, double vector[3]);

#define FOR_EACH_LINK(link, object)                                                                          \
  for (const fbx_link *link = (object)->links.items;                                                         \
       link && link < (object)->links.items + (object)->links.count; link++)

#endif
