#include "shader/worker/build.h"

#include "base/number.h"
#include "shader/wire.h"

#include <stdio.h>

/* Things are written before whatever points to them, which then holds their offset. */
static void *add(FILE *stream, const void *data, size_t bytes) {
  static const char padding[sizeof(void *)];
  if (!data)
    return NULL;
  uintptr_t offset = (uintptr_t)ftell(stream);
  fwrite(data, 1, bytes, stream);
  fwrite(padding, 1, round_up(bytes, sizeof padding) - bytes, stream);
  return (
      void *)offset; /* NOLINT(performance-no-int-to-ptr): the serialized form keeps offsets in pointers */
}

static void *add_text(FILE *stream, const char *text) {
  return add(stream, text, text ? strlen(text) + 1 : 0);
}

/* These two copy field by field into zeroed memory, so that no stray padding reaches the hash. */

static void serialize_uniform(FILE *stream, program_uniform *to, const program_uniform *from) {
  to->name = add_text(stream, from->name);
  to->alias = add_text(stream, from->alias);
  to->scalar = from->scalar;
  to->scalar_bytes = from->scalar_bytes;
  to->rows = from->rows;
  to->columns = from->columns;
  to->elements = from->elements;
  to->offset = from->offset;
  to->row_stride = from->row_stride;
  to->column_stride = from->column_stride;
  to->element_stride = from->element_stride;
  to->active = from->active;
  to->pointer.is_pointer = from->pointer.is_pointer;
  to->pointer.reads = from->pointer.reads;
  to->pointer.writes = from->pointer.writes;
  to->pointer.stages = from->pointer.stages;
  to->pointer.bytes = from->pointer.bytes;
}

static void serialize_slot(FILE *stream, program_slot *to, const program_slot *from) {
  program_uniform *uniforms = NEW(program_uniform, from->uniform_count);
  for (uint32_t i = 0; i < from->uniform_count; i++)
    serialize_uniform(stream, &uniforms[i], &from->uniforms[i]);
  to->uniforms = add(stream, uniforms, from->uniform_count * sizeof *uniforms);
  to->uniform_count = from->uniform_count;
  to->textures = add(stream, from->textures, from->texture_count * sizeof *from->textures);
  to->texture_count = from->texture_count;
  to->name = add_text(stream, from->name);
  to->block_name = add_text(stream, from->block_name);
  to->kind = from->kind;
  to->binding = from->binding;
  to->element = from->element;
  to->stages = from->stages;
  to->reads = from->reads;
  to->writes = from->writes;
  to->scalar = from->scalar;
  to->components = from->components;
  to->shape = from->shape;
  to->arrayed = from->arrayed;
  to->multisampled = from->multisampled;
  to->shadow = from->shadow;
  to->has_format = from->has_format;
  to->stride = from->stride;
  to->format = from->format;
  to->bytes = from->bytes;
  to->list.is_list = from->list.is_list;
  to->list.length = from->list.length;
  to->list.length_id = from->list.length_id;
  to->list.least = from->list.least;
  to->shares_sampler = from->shares_sampler;
  to->image_number = from->image_number;
  to->filter.exact_id = from->filter.exact_id;
  to->filter.rounding_id = from->filter.rounding_id;
  to->filter.own_pixel_only = from->filter.own_pixel_only;
  to->filter.by_sampler = from->filter.by_sampler;
}

static void serialize_needs(FILE *stream, program_needs *to, const build *build) {
  to->term_count = build->terms.count;
  to->terms = add(stream, build->terms.items, to->term_count * sizeof(term));
  to->matrix_group_count = build->matrix_groups.count;
  to->matrix_groups = add(stream, build->matrix_groups.items, to->matrix_group_count * sizeof(matrix_group));
  to->place_count = build->places.count;
  to->places = add(stream, build->places.items, to->place_count * sizeof(need_place));
}

void *serialize(build *build, size_t *bytes) {
  char *written = NULL;
  FILE *stream = need(open_memstream(&written, bytes));
  program *head = &build->program;
  add(stream, head, sizeof *head);
  for (int i = 0; i < STAGE_COUNT; i++) {
    head->stages[i].count = build->stages[i].word_count;
    head->stages[i].words = add(stream, build->stages[i].words, head->stages[i].count * sizeof(uint32_t));
  }
  head->slot_count = build->slots.count;
  program_slot *slots = NEW(program_slot, head->slot_count);
  for (uint32_t i = 0; i < head->slot_count; i++) {
    serialize_slot(stream, &slots[i], &build->slots.items[i]);
    head->has_lists |= slots[i].list.is_list;
  }
  head->slots = add(stream, slots, head->slot_count * sizeof *slots);
  head->constant_count = build->constants.count;
  for (program_constant *each = build->constants.items; each != END(build->constants); each++)
    each->name = add_text(stream, each->name);
  head->constants = add(stream, build->constants.items, head->constant_count * sizeof *head->constants);
  serialize_needs(stream, &head->needs, build);
  if (ferror(stream) || fclose(stream) != 0)
    abort();

  program *serialized = need(arena_copy(&job_memory, written, *bytes, 1));
  free(written);
  memcpy(serialized, head, sizeof *head);
  serialized->hash = wire_hash(serialized, *bytes);
  return serialized;
}
