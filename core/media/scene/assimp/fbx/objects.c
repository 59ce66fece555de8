#include "media/scene/assimp/fbx/objects.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BINARY_MAGIC "Kaydara FBX Binary"

enum { OLDEST_VERSION = 7100 };

bool fbx_is(const fbx_object *object, const char *kind, const char *variety) {
  return !strcmp(object->kind, kind) && (!variety || !strcmp(object->variety, variety));
}

fbx_object *fbx_linked(const fbx_object *object, const char *kind, const char *variety) {
  FOR_EACH_LINK(link, object)
    if (fbx_is(link->source, kind, variety))
      return link->source;
  return NULL;
}

static const fbx_record *find_property(const fbx_record *properties, const char *name) {
  const fbx_record *last = NULL;
  FOR_EACH_RECORD(property, properties)
    if (!strcmp(fbx_text_at(property, 0), name) && property->value_count > FBX_FIRST_VALUE)
      last = property;
  return last;
}

const fbx_record *fbx_property(const fbx_object *object, const char *name) {
  const fbx_record *own = find_property(object->properties, name);
  return own ? own : find_property(object->defaults, name);
}

bool fbx_vector(const fbx_object *object, const char *name, double vector[3]) {
  const fbx_record *property = fbx_property(object, name);
  for (uint32_t i = 0; property && i < 3; i++) {
    vector[i] =
        property->values[FBX_FIRST_VALUE + (FBX_FIRST_VALUE + i < property->value_count ? i : 0)].number;
    if (!isfinite(vector[i]))
      refuse("bad-file", "the %s of \"%s\" is not a finite number", name, object->name);
  }
  return property;
}

double fbx_number(const fbx_object *object, const char *name, double otherwise) {
  double vector[3];
  return fbx_vector(object, name, vector) ? vector[0] : otherwise;
}

/* Cameras, lights and joints are one kind of object, whose defaults suit only one of them. */
static const fbx_record *find_defaults(const fbx_record *definitions, const fbx_object *object) {
  FOR_EACH_RECORD(definition, definitions) {
    const fbx_record *pattern = fbx_child(definition, "PropertyTemplate");
    if (!strcmp(fbx_text_at(definition, 0), object->kind) &&
        (!fbx_is(object, "NodeAttribute", NULL) || strstr(fbx_text_at(pattern, 0), object->variety)))
      return fbx_child(pattern, "Properties70");
  }
  return NULL;
}

/* Text has "Model::Hips". Binary has the name first, and a zero after it. */
static const char *plain_name(const fbx_record *record) {
  const char *name = fbx_text_at(record, 1), *colons = strstr(name, "::");
  return record && colons && strlen(name) == record->values[1].length ? colons + 2 : name;
}

static fbx_object object_of(const fbx_record *record) {
  return (fbx_object){.id = fbx_integer_at(record, 0),
                      .kind = record ? record->name : "",
                      .name = plain_name(record),
                      .variety = fbx_text_at(record, 2),
                      .record = record,
                      .properties = fbx_child(record, "Properties70")};
}

typedef struct entry {
  int64_t id;
  fbx_object *object;
} entry;

static int compare_ids(const void *a, const void *b) {
  int64_t first = ((const entry *)a)->id, second = ((const entry *)b)->id;
  return (first > second) - (first < second);
}

static void link_objects(fbx_file *file, const fbx_record *connections) {
  size_t count = file->objects.count;
  entry *sorted = MODEL_NEW(entry, count);
  for (size_t i = 0; i < count; i++)
    sorted[i] = (entry){file->objects.items[i].id, &file->objects.items[i]};
  qsort(sorted, count, sizeof *sorted, compare_ids);
  FOR_EACH_RECORD(connection, connections) {
    entry from = {.id = fbx_integer_at(connection, 1)}, to = {fbx_integer_at(connection, 2), &file->root};
    const entry *source = bsearch(&from, sorted, count, sizeof *sorted, compare_ids);
    const entry *target = to.id ? bsearch(&to, sorted, count, sizeof *sorted, compare_ids) : &to;
    if (source && target)
      *MODEL_ADD(target->object->links) = (fbx_link){source->object, fbx_text_at(connection, 3)};
  }
}

/* Newer files may count time in other ticks; 127 stands for the old ones. */
static double ticks_per_second(const fbx_record *header, int64_t version) {
  const fbx_record *stated = fbx_child(fbx_child(header, "OtherFlags"), "TCDefinition");
  bool counts = stated && fbx_integer_at(fbx_child(header, "FBXHeaderVersion"), 0) >= 1004;
  return (counts ? fbx_integer_at(stated, 0) == 127 : version < 8000) ? 46186158000.0 : 141120000.0;
}

static double frames_per_second(const fbx_object *settings) {
  static const double by_mode[] = {30, 120, 100,  60,         50, 48, 30, 30,         30 / 1.001, 30 / 1.001,
                                   25, 24,  1000, 24 / 1.001, 0,  96, 72, 60 / 1.001, 120 / 1.001};
  uint64_t mode = (uint64_t)fbx_whole(fbx_number(settings, "TimeMode", 0));
  double rate = mode < COUNT_OF(by_mode) && by_mode[mode] > 0 ? by_mode[mode]
                                                              : fbx_number(settings, "CustomFrameRate", 0);
  return rate > 0 ? rate : by_mode[0];
}

fbx_file *fbx_open(const char *path, file_bytes bytes) {
  bool is_binary = !strncmp(bytes.bytes, BINARY_MAGIC, strlen(BINARY_MAGIC));
  const fbx_record *root = is_binary ? fbx_parse_binary(bytes) : fbx_parse_text(bytes);
  const fbx_record *header = fbx_child(root, "FBXHeaderExtension");
  int64_t version = fbx_integer_at(fbx_child(header, "FBXVersion"), 0);
  if (!root->children)
    refuse("bad-file", "it is empty");
  if (version < OLDEST_VERSION)
    refuse("unsupported", "its version of FBX is older than 7.1, that of 2011");
  fbx_file *file = MODEL_NEW(fbx_file, 1);
  file->path = path;
  file->is_binary = is_binary;
  file->root = object_of(NULL);
  file->settings = object_of(fbx_child(root, "GlobalSettings"));
  file->ticks_per_second = ticks_per_second(header, version);
  file->frames_per_second = frames_per_second(&file->settings);
  file->metres = fbx_number(&file->settings, "UnitScaleFactor", 100) / 100; /* it is in centimetres */
  file->from_blender = strstr(fbx_child_text(header, "Creator"), "Blender");
  FOR_EACH_RECORD(record, fbx_child(root, "Objects")) {
    fbx_object object = object_of(record);
    object.defaults = find_defaults(fbx_child(root, "Definitions"), &object);
    *MODEL_ADD(file->objects) = object;
  }
  link_objects(file, fbx_child(root, "Connections"));
  return file;
}
