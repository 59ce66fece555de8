#include "shader/worker/build.h"

#include "base/number.h"

#include <string.h>

enum { MAX_VARYINGS = 32, NO_LOCATION = -1 };

static spvc_type member_type(const stage *stage, spvc_type parent, unsigned index) {
  return spvc_compiler_get_type_handle(stage->reflection, spvc_type_get_member_type(parent, index));
}

/* It stops counting far past every limit, so that it cannot overflow. */
static uint32_t location_count(const stage *stage, spvc_type type) {
  unsigned members = spvc_type_get_num_member_types(type);
  uint64_t count = members ? 0 : spvc_type_get_columns(type);
  for (unsigned i = 0; i < members; i++)
    count += location_count(stage, member_type(stage, type, i));
  for (unsigned i = 0; i < spvc_type_get_num_array_dimensions(type); i++)
    count = MIN(count, UINT16_MAX) * spvc_type_get_array_dimension(type, i);
  return (uint32_t)MIN(count, UINT16_MAX);
}

static bool same_type(const stage *before, spvc_type a, const stage *after, spvc_type b) {
  unsigned dimensions = spvc_type_get_num_array_dimensions(a), members = spvc_type_get_num_member_types(a);
  bool same = spvc_type_get_basetype(a) == spvc_type_get_basetype(b) &&
              spvc_type_get_vector_size(a) == spvc_type_get_vector_size(b) &&
              spvc_type_get_columns(a) == spvc_type_get_columns(b) &&
              dimensions == spvc_type_get_num_array_dimensions(b) &&
              members == spvc_type_get_num_member_types(b);
  for (unsigned i = 0; same && i < dimensions; i++)
    same = spvc_type_get_array_dimension(a, i) == spvc_type_get_array_dimension(b, i);
  for (unsigned i = 0; same && i < members; i++)
    same = same_type(before, member_type(before, a, i), after, member_type(after, b, i)) &&
           !strcmp(spvc_compiler_get_member_name(before->reflection, spvc_type_get_base_type_id(a), i),
                   spvc_compiler_get_member_name(after->reflection, spvc_type_get_base_type_id(b), i));
  return same;
}

static int written_location(const stage *stage, const variable *of) {
  if (!spvc_compiler_has_decoration(stage->reflection, of->id, SpvDecorationLocation))
    return NO_LOCATION;
  return (int)spvc_compiler_get_decoration(stage->reflection, of->id, SpvDecorationLocation);
}

/* By name; failing that by layout(location), as shaders written for plain Vulkan expect. */
static const variable *find_provider(const stage *before, const stage *after, const variable *input) {
  const variable *by_location = NULL;
  int location = written_location(after, input);
  for (variable *each = before->variables.items; each != END(before->variables); each++) {
    if (each->resource != SPVC_RESOURCE_TYPE_STAGE_OUTPUT)
      continue;
    if (strcmp(each->label, input->label) == 0)
      return each;
    if (location != NO_LOCATION && written_location(before, each) == location)
      by_location = each;
  }
  return by_location;
}

/* Empty if it has none. */
static const char *outputs_on_offer(const stage *giver) {
  const char *text = "";
  for (const variable *each = giver->variables.items; each != END(giver->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT)
      text = TEXT("%s%s\"%s\"", text, text[0] ? ", " : "; it has ", each->label);
  return text;
}

static weft_status match_input(build *build, const stage *before, const stage *after, variable *input) {
  const variable *output = find_provider(before, after, input);
  if (!output)
    return fail_at(build, after, input->label, WEFT_SHADER,
                   "the %s shader reads \"%s\", but the %s shader has no output of that name%s",
                   stage_name(after), input->label, stage_name(before), outputs_on_offer(before));
  if (!same_type(before, output->type, after, input->type))
    return fail_at(build, after, input->label, WEFT_SHADER,
                   "the input \"%s\" and the %s shader's output \"%s\" differ in type; make them agree",
                   input->label, stage_name(before), output->label);
  input->number = output->number;
  return WEFT_OK;
}

weft_status match_varyings(build *build, stage *before, stage *after) {
  uint32_t next = 0;
  for (variable *each = before->variables.items; each != END(before->variables); each++) {
    if (each->resource != SPVC_RESOURCE_TYPE_STAGE_OUTPUT)
      continue;
    each->number = next;
    next += location_count(before, each->type);
    if (next > MAX_VARYINGS)
      return fail_at(build, before, each->label, WEFT_LIMIT,
                     "with \"%s\" the %s shader has more than %d vectors of output; pass fewer", each->label,
                     stage_name(before), MAX_VARYINGS);
  }
  for (variable *each = after->variables.items; each != END(after->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_INPUT && each->used)
      TRY(match_input(build, before, after, each));
  return WEFT_OK;
}

static weft_status place_second_source(build *build, const stage *fragment, variable *output, scalar_type scalar) {
  if (written_location(fragment, output) > 0 || scalar != SCALAR_FLOAT ||
      location_count(fragment, output->type) > 1 || build->program.raster.has_second_source)
    return fail_at(build, fragment, output->label, WEFT_UNSUPPORTED,
                   "the output \"%s\" has an index, so it must be the only such, and of floats at location 0",
                   output->label);
  build->program.raster.has_second_source = true;
  output->number = 0;
  return WEFT_OK;
}

/* `taken` has a bit for each location in use. */
static weft_status place_output(build *build, const stage *fragment, variable *output, uint32_t *taken) {
  scalar_type scalar;
  if (!scalar_of(output->type, &scalar) ||
      spvc_compiler_has_decoration(fragment->reflection, output->id, SpvDecorationComponent))
    return fail_at(build, fragment, output->label, WEFT_UNSUPPORTED,
                   "the output \"%s\" must be of 32-bit floats or integers, with no component",
                   output->label);
  if (spvc_compiler_get_decoration(fragment->reflection, output->id, SpvDecorationIndex))
    return place_second_source(build, fragment, output, scalar);
  uint32_t count = location_count(fragment, output->type);
  uint32_t mask = (1u << MIN(count, PROGRAM_MAX_OUTPUTS)) - 1;
  int written = written_location(fragment, output);
  uint32_t first = written > 0 ? (uint32_t)written : 0;
  while (first < PROGRAM_MAX_OUTPUTS && (*taken & mask << first))
    first++;
  if (first >= PROGRAM_MAX_OUTPUTS || first + count > PROGRAM_MAX_OUTPUTS)
    return fail_at(build, fragment, output->label, WEFT_LIMIT,
                   "the output \"%s\" lies past the %d colour targets that a pass can have", output->label,
                   PROGRAM_MAX_OUTPUTS);
  *taken |= mask << first;
  output->number = first;
  build->program.raster.has_alpha |= !first && spvc_type_get_vector_size(output->type) == 4;
  for (uint32_t i = first; i < first + count; i++)
    build->program.outputs[i] = scalar;
  build->program.output_count = MAX(build->program.output_count, first + count);
  return WEFT_OK;
}

weft_status place_outputs(build *build, stage *fragment) {
  uint32_t taken = 0;
  for (variable *each = fragment->variables.items; each != END(fragment->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT && written_location(fragment, each) != NO_LOCATION)
      TRY(place_output(build, fragment, each, &taken));
  for (variable *each = fragment->variables.items; each != END(fragment->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT && written_location(fragment, each) == NO_LOCATION)
      TRY(place_output(build, fragment, each, &taken));
  return WEFT_OK;
}
