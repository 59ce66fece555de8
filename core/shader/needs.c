#include "shader/needs.h"

const char *matrix_component_name(matrix_component component) {
  static const char *const names[COMPONENT_COUNT] = {"float16", "float32", "float64", "int8",
                                                     "int16",   "int32",   "int64",   "uint8",
                                                     "uint16",  "uint32",  "uint64"};
  return names[component];
}

bool needs_find_place(const program_needs *needs, uint32_t need, weft_origin *origin) {
  for (uint32_t i = 0; i < needs->place_count; i++)
    if (needs->places[i].need == need) {
      *origin = (weft_origin){needs->places[i].file, needs->places[i].line};
      return true;
    }
  return false;
}
