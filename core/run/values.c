#include "run/values.h"

#include <math.h>
#include <string.h>

static const graph_value *value_at(const weft_graph *graph, const placed_value *placed) {
  return &graph->passes.items[placed->pass].calls[placed->call].values[placed->value];
}

/* The values that take one variable are chained, so that setting it can check the numbers against each. */
static bool place(value_layout *layout, arena *arena, const graph_value *value, placed_value placed) {
  placed_value *added =
      value->source == VALUE_NUMBERS ? LIST_ADD(arena, layout->fixed) : LIST_ADD(arena, layout->changing);
  if (!added)
    return false;
  *added = placed;
  if (value->source != VALUE_VARIABLE)
    return true;
  /* Until it is set a variable is zero, at the length of its longest uniform. */
  variable *taken = &layout->variables[value->index];
  if (uniform_numbers(value->uniform) > taken->count) {
    taken->count = uniform_numbers(value->uniform);
    taken->numbers = ARENA_NEW(arena, double, taken->count);
  }
  added->next = taken->first;
  taken->first = layout->changing.count;
  return taken->numbers;
}

/* A call's values are in the order of their slots. The blocks follow each other in that order too, which is
 * how recording finds them from the call's offset alone. */
static bool place_call(value_layout *layout, arena *arena, const weft_device *device, const plan_step *step,
                       uint32_t index) {
  const graph_call *call = &step->pass->calls[index];
  for (uint32_t slot = 0, value = 0; slot < step->pass->program->slot_count; slot++) {
    uint64_t bytes = gpu_block_bytes(device, step->pass, call, slot);
    for (; value < call->value_count && call->values[value].slot == slot; value++)
      if (bytes && !place(layout, arena, &call->values[value],
                          (placed_value){step->index, index, value, layout->bytes, 0}))
        return false;
    layout->bytes += bytes;
  }
  return true;
}

bool values_lay_out(value_layout *layout, arena *arena, const weft_device *device, const weft_plan *plan) {
  layout->variables = ARENA_NEW(arena, variable, plan->graph->variable_count);
  layout->step_offsets = ARENA_NEW(arena, uint64_t *, plan->steps.count);
  if (!layout->variables || !layout->step_offsets)
    return false;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    uint32_t count = plan->steps.items[i].pass->call_count;
    uint64_t *offsets = layout->step_offsets[i] = ARENA_NEW(arena, uint64_t, count + 1);
    for (uint32_t call = 0; offsets && call < count; call++) {
      offsets[call] = layout->bytes;
      if (!place_call(layout, arena, device, &plan->steps.items[i], call))
        return false;
    }
  }
  if (!dynamic_lay_out(&layout->dynamic, arena, plan, layout->bytes))
    return false;
  layout->bytes += layout->dynamic.bytes;
  return !arena->failed;
}

weft_status values_set(const value_layout *layout, const weft_graph *graph, weft_variable variable,
                       const double *numbers, uint32_t count, weft_error *error) {
  if (variable.id - 1 >= graph->variable_count)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the run's graph has no such variable");
  const struct variable *set = &layout->variables[variable.id - 1];
  for (uint32_t at = set->first; at; at = layout->changing.items[at - 1].next) {
    const placed_value *placed = &layout->changing.items[at - 1];
    const graph_value *value = value_at(graph, placed);
    TRY(graph_check_numbers(value->binder, value->uniform, numbers, count, error));
  }
  TRY(dynamic_check_numbers(&layout->dynamic, graph, variable.id - 1, numbers, count, error));
  dynamic_set(&layout->dynamic, variable.id - 1, numbers, count);
  if (set->first)
    memcpy(set->numbers, numbers, count * sizeof *numbers);
  return WEFT_OK;
}

static void split_address(const gpu_resource *buffer, double halves[2]) {
  uint64_t address = gpu_buffer_address(buffer);
  halves[0] = (uint32_t)address;
  halves[1] = (uint32_t)(address >> 32);
}

const double *values_resolve(const frame_values *frame, const graph_value *value, double room[4]) {
  memset(room, 0, 4 * sizeof *room);
  switch (value->source) {
  case VALUE_NUMBERS:
    return value->numbers;
  case VALUE_VARIABLE:
    return frame->variables[value->index].numbers;
  case VALUE_FRESH:
    *room = frame->fresh && frame->fresh[value->index];
    break;
  case VALUE_FRAME:
    *room = (double)frame->index;
    break;
  case VALUE_TIME:
    *room = frame->clock.time;
    break;
  case VALUE_DELTA:
    *room = frame->clock.delta;
    break;
  case VALUE_HEADROOM:
    *room = frame->headroom;
    break;
  case VALUE_ADDRESS:
    split_address(frame->resources->current[value->index], room);
    break;
  case VALUE_PREVIOUS_ADDRESS:
    split_address(frame->resources->previous[value->index], room);
    break;
  case VALUE_MOUSE:
    for (int i = 0; i < 4; i++)
      room[i] = frame->mouse[i];
    break;
  }
  return room;
}

/* To the nearest, with ties to even. */
static uint16_t half_bits(double number) {
  uint16_t sign = signbit(number) ? 0x8000 : 0;
  double size = fabs(number);
  if (!(size < 65520))
    return sign | (isnan(size) ? 0x7e00 : 0x7c00);
  int exponent = size < 0x1p-14 ? -14 : ilogb(size);
  return (uint16_t)(sign | (((exponent + 14) << 10) + (int)nearbyint(ldexp(size, 10 - exponent))));
}

static uint64_t number_bits(const program_uniform *uniform, double number) {
  if (uniform->scalar != SCALAR_FLOAT)
    return number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
  if (uniform->scalar_bytes == 2)
    return half_bits(number);
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

/* The low bytes come first, as on every host of a Vulkan device. */
static void write_number(char *to, const program_uniform *uniform, double number) {
  if (uniform->scalar == SCALAR_FLOAT && uniform->scalar_bytes == 4)
    memcpy(to, &(float){(float)number}, 4);
  else
    memcpy(to, &(uint64_t){number_bits(uniform, number)}, uniform->scalar_bytes);
}

static void write_values(const placed_value *list, uint32_t count, const frame_values *frame,
                         char *uniforms) {
  for (uint32_t i = 0; i < count; i++) {
    const graph_value *value = value_at(frame->graph, &list[i]);
    const program_uniform *uniform = value->uniform;
    double room[4];
    const double *numbers = values_resolve(frame, value, room);
    char *start = uniforms + list[i].block + uniform->offset;
    for (size_t element = 0; element < uniform->elements; element++)
      for (size_t column = 0; column < uniform->columns; column++)
        for (size_t row = 0; row < uniform->rows; row++)
          write_number(start + element * uniform->element_stride + column * uniform->column_stride +
                           row * uniform->row_stride,
                       uniform, *numbers++);
  }
}

void values_write(const value_layout *layout, const frame_values *frame, bool fixed_too, void *uniforms) {
  if (fixed_too)
    write_values(layout->fixed.items, layout->fixed.count, frame, uniforms);
  write_values(layout->changing.items, layout->changing.count, frame, uniforms);
  dynamic_write(&layout->dynamic, frame->graph, uniforms);
}
