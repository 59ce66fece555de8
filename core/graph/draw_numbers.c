/* The numbers of a call, which variables may give anew in each frame. */
#include "graph/declare.h"
#include "graph/draw.h"

#include <string.h>

#define PLACES(field) #field, offsetof(weft_draw, field), offsetof(weft_draw_variables, field)

static const struct {
  const char *name;
  size_t field, variable;
  scalar_type scalar;
  uint32_t length;
} NUMBERS[] = {
    [DRAW_VERTICES] = {PLACES(vertices), SCALAR_UINT, 1},
    [DRAW_INSTANCES] = {PLACES(instances), SCALAR_UINT, 1},
    [DRAW_FIRST] = {PLACES(first), SCALAR_UINT, 1},
    [DRAW_BASE_VERTEX] = {PLACES(base_vertex), SCALAR_INT, 1},
    [DRAW_FIRST_INSTANCE] = {PLACES(first_instance), SCALAR_UINT, 1},
    [DRAW_GROUPS] = {PLACES(groups), SCALAR_UINT, 3},
    [DRAW_COUNT] = {PLACES(count), SCALAR_UINT, 1},
};

_Static_assert(COUNT_OF(NUMBERS) == DRAW_NUMBER_COUNT, "a row for each number");

weft_variable draw_variable(const weft_draw *draw, draw_number number) {
  weft_variable variable = {0};
  if (draw->variables)
    memcpy(&variable, (const char *)draw->variables + NUMBERS[number].variable, sizeof variable);
  return variable;
}

void pass_check_variables(weft_graph *graph, graph_pass *pass, graph_call *call) {
  bool any = false;
  for (draw_number number = 0; number < DRAW_NUMBER_COUNT; number++) {
    uint32_t id = draw_variable(&call->draw, number).id;
    any |= id != 0;
    if (id > graph->variable_count)
      pass_report(graph, pass, WEFT_BAD_VALUE, "takes `%s` from a variable that is not of this graph",
                  NUMBERS[number].name);
  }
  if (any)
    call->dynamic = graph->dynamic_count++;
  else
    call->draw.variables = NULL;
}

weft_status draw_check_number(const graph_pass *pass, draw_number number, const double *numbers,
                              uint32_t count, weft_error *error) {
  const char *name = NUMBERS[number].name;
  if (count < 1 || count > NUMBERS[number].length)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "pass \"%s\" is given %u numbers for `%s`, which takes %s",
                pass->desc.name, count, name, NUMBERS[number].length > 1 ? "up to three" : "one");
  bool is_signed = NUMBERS[number].scalar == SCALAR_INT;
  for (uint32_t i = 0; i < count; i++)
    if (!scalar_holds(NUMBERS[number].scalar, numbers[i]))
      return fail(error, WEFT_BAD_VALUE, NOWHERE,
                  "pass \"%s\" is given %.10g for `%s`, which must be a whole number from %d to %u",
                  pass->desc.name, numbers[i], name, is_signed ? INT32_MIN : 0,
                  is_signed ? INT32_MAX : UINT32_MAX);
  return WEFT_OK;
}

void draw_set_number(weft_draw *draw, draw_number number, const double *numbers, uint32_t count) {
  for (uint32_t i = 0; i < NUMBERS[number].length; i++) {
    uint32_t bits = i < count ? (uint32_t)(int64_t)numbers[i] : i > 0;
    memcpy((char *)draw + NUMBERS[number].field + i * sizeof bits, &bits, sizeof bits);
  }
}

weft_status draw_check_range(const weft_graph *graph, const graph_pass *pass, const weft_draw *draw,
                             weft_error *error) {
  uint64_t end = (uint64_t)draw->first + draw->vertices;
  const graph_resource *indices = draw->indices.resource.id ? graph_viewed(graph, draw->indices) : NULL;
  if (indices && end > indices->bytes / draw_index_bytes(graph, draw))
    return fail(error, WEFT_BAD_VALUE, pass->desc.origin,
                "pass \"%s\" takes %u indices from \"%s\", starting at %u, but that holds only %llu",
                pass->desc.name, draw->vertices, indices->name, draw->first,
                (unsigned long long)indices->bytes / draw_index_bytes(graph, draw));
  if (MAX(end, (uint64_t)draw->first_instance + draw->instances) > (uint64_t)UINT32_MAX + 1)
    return fail(error, WEFT_BAD_VALUE, pass->desc.origin,
                "pass \"%s\" draws vertices or instances whose numbers do not fit in 32 bits; start lower",
                pass->desc.name);
  return WEFT_OK;
}

uint32_t draw_record(const graph_pass *pass, const weft_draw *draw, uint32_t words[DRAW_MOST_WORDS]) {
  if (pass_counts_groups(pass)) {
    memcpy(words, draw->groups, sizeof draw->groups);
    return COUNT_OF(draw->groups);
  }
  uint32_t count = 0;
  words[count++] = draw->vertices;
  words[count++] = draw->instances;
  words[count++] = draw->first;
  if (draw->indices.resource.id)
    words[count++] = (uint32_t)draw->base_vertex;
  words[count++] = draw->first_instance;
  return count;
}
