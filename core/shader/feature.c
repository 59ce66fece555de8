#include "shader/feature.h"

#include "base/error.h"

const char *feature_name(feature which) {
#define BIT_NAME(id, group, member, ...) #member,
#define FLAG_NAME(id, name, ...) #name,
#define EXTENSION_NAME(id, name, ...) "VK_" #name,
  static const char *const names[] = {FEATURE_ROWS(BIT_NAME, FLAG_NAME, EXTENSION_NAME)};
  return names[which];
}

void features_add_all(feature_set *set, const feature_set *more) {
  for (size_t i = 0; i < COUNT_OF(set->words); i++)
    set->words[i] |= more->words[i];
}

static feature lowest(size_t word, uint64_t bits) {
  return (feature)(word * 64 + (size_t)__builtin_ctzll(bits));
}

feature features_first_missing(const feature_set *needed, const feature_set *had) {
  for (size_t i = 0; i < COUNT_OF(needed->words); i++) {
    uint64_t missing = needed->words[i] & ~had->words[i];
    if (missing)
      return lowest(i, missing);
  }
  return FEATURE_COUNT;
}

_Static_assert((int)FEATURE_COUNT <= WEFT_MAX_FEATURES, "a weft_features can name them all");

uint32_t features_name_all(const feature_set *set, const char *names[FEATURE_COUNT]) {
  uint32_t count = 0;
  for (size_t i = 0; i < COUNT_OF(set->words); i++)
    for (uint64_t rest = set->words[i]; rest; rest &= rest - 1)
      names[count++] = feature_name(lowest(i, rest));
  return count;
}

/* Their names all come from matrix_component_name. */
static bool same_shape(const weft_matrix_shape *left, const weft_matrix_shape *right) {
  return left->m == right->m && left->n == right->n && left->k == right->k && left->a == right->a &&
         left->b == right->b && left->c == right->c && left->result == right->result &&
         left->nv == right->nv && left->saturates == right->saturates;
}

void features_add_shape(weft_features *features, weft_matrix_shape shape) {
  for (uint32_t i = 0; i < features->matrix_shape_count; i++)
    if (same_shape(&features->matrix_shapes[i], &shape))
      return;
  if (features->matrix_shape_count < WEFT_MAX_MATRIX_SHAPES)
    features->matrix_shapes[features->matrix_shape_count++] = shape;
}
