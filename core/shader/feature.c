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

feature features_first_missing(const feature_set *needed, const feature_set *had) {
  for (size_t i = 0; i < COUNT_OF(needed->words); i++) {
    uint64_t missing = needed->words[i] & ~had->words[i];
    if (missing)
      return (feature)(i * 64 + (size_t)__builtin_ctzll(missing));
  }
  return FEATURE_COUNT;
}

_Static_assert((int)FEATURE_COUNT <= WEFT_MAX_FEATURES, "a weft_features can name them all");

void features_list(const feature_set *set, weft_features *list) {
  list->name_count = 0;
  for (feature which = 0; which < FEATURE_COUNT; which++)
    if (features_have(set, which))
      list->names[list->name_count++] = feature_name(which);
}
