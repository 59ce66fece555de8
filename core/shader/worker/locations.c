#include "shader/worker/build.h"

#include "base/number.h"

#include <string.h>

enum { MAX_VARYINGS = 32, NO_LOCATION = -1 };

static spvc_type member_type(const stage *stage, spvc_type parent, unsigned index) {
  return spvc_compiler_get_type_handle(stage->reflection, spvc_type_get_member_type(parent, index));
}

/* It stops counting far past every limit, so that it cannot overflow. */
uint32_t location_count(const stage *stage, spvc_type type) {
  unsigned members = spvc_type_get_num_member_types(type);
  uint64_t count = members ? 0 : spvc_type_get_columns(type);
  if (spvc_type_get_bit_width(type) == 64 && spvc_type_get_vector_size(type) > 2)
    count *= 2;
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
           (before->ready || after->ready ||
            !strcmp(spvc_compiler_get_member_name(before->reflection, spvc_type_get_base_type_id(a), i),
                    spvc_compiler_get_member_name(after->reflection, spvc_type_get_base_type_id(b), i)));
  return same;
}

static int written_location(const stage *stage, const variable *of) {
  if (!spvc_compiler_has_decoration(stage->reflection, of->id, SpvDecorationLocation))
    return NO_LOCATION;
  return (int)spvc_compiler_get_decoration(stage->reflection, of->id, SpvDecorationLocation);
}

/* An input and the stages on both sides of it. */
typedef struct junction {
  const stage *before, *after;
  const variable *input;
} junction;

static uint32_t component_of(const stage *stage, const variable *of) {
  return spvc_compiler_get_decoration(stage->reflection, of->id, SpvDecorationComponent);
}

static bool has_its_location(const junction *at, const variable *output) {
  int location = written_location(at->after, at->input);
  return location != NO_LOCATION && written_location(at->before, output) == location &&
         component_of(at->before, output) == component_of(at->after, at->input);
}

static bool has_its_name(const junction *at, const variable *output) {
  return strcmp(output->label, at->input->label) == 0;
}

/* Slang's "input.UV" is its other stage's "UV". A made-up name only repeats the location. */
static bool has_its_member_name(const junction *at, const variable *output) {
  return strcmp(last_part(output->label), last_part(at->input->label)) == 0;
}

/* GLSL that gives no locations has them in the order declared. */
static bool has_its_place(const junction *at, const variable *output) {
  return written_location(at->before, output) == NO_LOCATION &&
         (int)output->number == written_location(at->after, at->input);
}

/* So does an input of GLSL, beside another language's outputs. */
static bool is_in_its_turn(const junction *at, const variable *output) {
  int location = 0;
  for (const variable *each = at->after->variables.items; each != at->input; each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_INPUT)
      location += (int)location_count(at->after, each->type);
  return !at->after->ready && written_location(at->after, at->input) == NO_LOCATION &&
         written_location(at->before, output) == location;
}

/* HLSL source names a varying so, where it gives a semantic and no location. */
static bool have_semantics(const junction *at, const variable *output) {
  return at->input->label[0] == ':' && output->label[0] == ':';
}

typedef bool provides(const junction *at, const variable *output);

/* The ways to match, from the best. Other compilers name a varying differently in each stage. */
static provides *const GLSL_WAYS[] = {has_its_name, has_its_location, NULL};
static provides *const READY_WAYS[] = {has_its_location, has_its_member_name, has_its_place, is_in_its_turn,
                                       NULL};

static const variable *find_provider(const junction *at) {
  const stage *before = at->before;
  for (provides *const *way = before->ready || at->after->ready ? READY_WAYS : GLSL_WAYS; *way; way++)
    for (const variable *each = before->variables.items; each != END(before->variables); each++)
      if (each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT &&
          (have_semantics(at, each) ? has_its_name : *way)(at, each))
        return each;
  return NULL;
}

/* Vulkan lets an input take the first components of a wider vector. */
static bool is_narrower(spvc_type input, spvc_type output) {
  return spvc_type_get_basetype(input) == spvc_type_get_basetype(output) &&
         spvc_type_get_vector_size(input) > 1 &&
         spvc_type_get_vector_size(input) < spvc_type_get_vector_size(output) &&
         spvc_type_get_columns(input) * spvc_type_get_columns(output) == 1 &&
         !spvc_type_get_num_array_dimensions(input) && !spvc_type_get_num_array_dimensions(output);
}

static const char *type_name(const stage *stage, spvc_type type) {
  static const char *const scalars[] = {
      [SCALAR_FLOAT] = "float", [SCALAR_INT] = "int", [SCALAR_UINT] = "uint"};
  static const char *const prefixes[] = {[SCALAR_FLOAT] = "", [SCALAR_INT] = "i", [SCALAR_UINT] = "u"};
  scalar_type scalar;
  uint32_t bits = 8 * scalar_bytes(type, &scalar);
  unsigned rows = spvc_type_get_vector_size(type), columns = spvc_type_get_columns(type);
  const char *shape = columns > 1 ? TEXT("%ux%u", columns, rows) : rows > 1 ? TEXT("%u", rows) : "";
  const char *name = TEXT("%s%s%s", scalars[scalar], bits == 32 ? "" : TEXT("%u_t", bits), shape);
  if (!bits)
    name = "struct";
  else if (!stage->listing && rows > 1)
    name = TEXT("%s%s%s", bits == 32 ? prefixes[scalar] : TEXT("%c%u", scalars[scalar][0], bits),
                columns > 1 ? "mat" : "vec", shape);
  for (unsigned i = spvc_type_get_num_array_dimensions(type); i > 0; i--)
    name = TEXT("%s[%u]", name, spvc_type_get_array_dimension(type, i - 1));
  return name;
}

/* Empty if it has none. */
static const char *outputs_on_offer(const stage *giver) {
  const char *text = "";
  for (const variable *each = giver->variables.items; each != END(giver->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT)
      text = TEXT("%s%s\"%s\"", text, text[0] ? ", " : "; it has ", plain_label(each));
  return text;
}

static weft_status refuse_unprovided(build *build, const junction *at) {
  int location = written_location(at->after, at->input);
  const char *sought =
      location == NO_LOCATION ? "of that name" : TEXT("of that name, nor at location %d", location);
  if (at->input->label[0] == ':')
    sought = at->before->listing ? "with that semantic" : TEXT("at its location, %d", location);
  return fail_at(build, at->after, at->input->label, WEFT_SHADER,
                 "the %s shader reads \"%s\", but the %s shader has no output %s%s", stage_name(at->after),
                 plain_label(at->input), stage_name(at->before), sought, outputs_on_offer(at->before));
}

static weft_status match_input(build *build, const stage *before, const stage *after, variable *input) {
  const junction at = {before, after, input};
  const variable *output = find_provider(&at);
  if (!output)
    return refuse_unprovided(build, &at);
  bool narrows = (before->ready || after->ready) && is_narrower(input->type, output->type);
  if (!narrows && !same_type(before, output->type, after, input->type))
    return fail_at(
        build, after, input->label, WEFT_SHADER,
        "the input \"%s\" (%s) and the %s shader's output \"%s\" (%s) differ in type; make them agree",
        plain_label(input), type_name(after, input->type), stage_name(before), plain_label(output),
        type_name(before, output->type));
  input->number = output->number;
  return WEFT_OK;
}

weft_status refuse_stray_varyings(build *build, const stage *stage) {
  const stage_traits *traits = &STAGE_TRAITS[stage->which];
  for (const variable *each = stage->variables.items; traits->has_workgroup && each != END(stage->variables);
       each++) {
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_INPUT && each->used)
      return fail(
          &build->error, WEFT_SHADER, entry_origin(stage, each->label),
          "a %s shader has no inputs of its own, such as \"%s\"; %s", stage_name(stage), plain_label(each),
          stage->listing ? "give it a system value such as `: SV_DispatchThreadID`, or make it a global"
                         : "use a built-in one, a uniform or a buffer");
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT && stage->which != STAGE_MESH)
      return fail(&build->error, WEFT_SHADER, entry_origin(stage, each->label),
                  "a %s shader has no outputs; return nothing, and write to an image or a buffer",
                  stage_name(stage));
  }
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
                     "with \"%s\" the %s shader has more than %d vectors of output; pass fewer",
                     plain_label(each), stage_name(before), MAX_VARYINGS);
  }
  for (variable *each = after->variables.items; each != END(after->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_INPUT && each->used)
      TRY(match_input(build, before, after, each));
  return WEFT_OK;
}

static weft_status place_second_source(build *build, const stage *fragment, variable *output,
                                       scalar_type scalar) {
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
  uint32_t bytes = scalar_bytes(output->type, &scalar);
  if ((bytes != 2 && bytes != 4) ||
      spvc_compiler_has_decoration(fragment->reflection, output->id, SpvDecorationComponent))
    return fail_at(build, fragment, output->label, WEFT_UNSUPPORTED,
                   "the output \"%s\" must be of 16- or 32-bit floats or integers, with no component",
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
  build->program.raster.with_alpha |= spvc_type_get_vector_size(output->type) == 4 ? mask << first : 0;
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
  build->program.output_gaps = ((1u << build->program.output_count) - 1) & ~taken;
  return WEFT_OK;
}
