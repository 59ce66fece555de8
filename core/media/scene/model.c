#include "media/scene/model.h"

#include "media/scene/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define X(id, ...) {__VA_ARGS__},
const attribute_kind attribute_kinds[ATTRIBUTE_COUNT] = {ATTRIBUTES(X)};
#undef X

static void *need(void *memory) {
  if (!memory)
    refuse_memory();
  return memory;
}

void *model_alloc(size_t count, size_t size) {
  size_t bytes;
  bool fits = !__builtin_mul_overflow(count, size, &bytes) && bytes < MOST_BYTES;
  return need(fits ? calloc(bytes ? bytes : 1, 1) : NULL);
}

void *model_copy(const void *items, size_t count, size_t size) {
  void *copy = model_alloc(count, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

const char *model_text(const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text;
  int length = vasprintf(&text, format, args);
  va_end(args);
  return need(length < 0 ? NULL : text);
}

void model_extend(void *items_address, uint32_t *count, uint32_t *capacity, size_t size) {
  char *items;
  memcpy(&items, items_address, sizeof items);
  if (*count == *capacity) {
    *capacity = *capacity ? 2 * *capacity : 4;
    items = need(realloc(items, *capacity * size));
    memcpy(items_address, &items, sizeof items);
  }
  memset(items + (*count)++ * size, 0, size);
}

model_node *model_add_node(model *model, const char *name, int32_t parent) {
  model_node *node = MODEL_ADD(model->nodes);
  *node = (model_node){.name = name, .parent = parent, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
  return node;
}

model_part *model_add_part(model *model, uint32_t primitive, uint32_t node) {
  if (model->parts.count == MOST_PARTS)
    refuse_parts();
  model_part *part = MODEL_ADD(model->parts);
  *part = (model_part){.primitive = primitive, .node = node, .skin = NONE};
  return part;
}

model_material *model_add_material(model *model, const char *name) {
  model_material *material = MODEL_ADD(model->materials);
  *material = (model_material){.name = name, .alpha = "opaque"};
  return material;
}

model_texture *model_add_texture(model_material *material, const char *role, const char *file) {
  model_texture *texture = MODEL_ADD(material->textures);
  *texture = (model_texture){.role = role,
                             .file = file,
                             .wrap = {"repeat", "repeat"},
                             .mag = "linear",
                             .min = "linear",
                             .mip = "linear"};
  return texture;
}

void model_set_factor(model_material *material, const char *name, const float *values, uint32_t count) {
  uint32_t at = 0;
  while (at < material->factors.count && strcmp(material->factors.items[at].name, name) != 0)
    at++;
  model_factor *factor =
      at < material->factors.count ? &material->factors.items[at] : MODEL_ADD(material->factors);
  *factor = (model_factor){.name = name, .count = count};
  memcpy(factor->values, values, count * sizeof *values);
}

const model_texture *model_find_texture(const model_material *material, const char *role) {
  for (uint32_t i = 0; i < material->textures.count; i++)
    if (!strcmp(material->textures.items[i].role, role))
      return &material->textures.items[i];
  return NULL;
}
