/* Compiling and reflection. With arguments (STAGE FILE)... it instead compiles those files and lists what
 * it found, which is how the dialect's spec reaches the compiler. */
#include "check.h"
#include "shader/program.h"

#include <stdlib.h>
#include <string.h>

#define GLSL(...) "#version 460\n" #__VA_ARGS__ "\n"
#define PLAIN_VERTEX GLSL(void main() { gl_Position = vec4(0); })

enum { OP_NAME = 5, OP_DECORATE = 71, OP_MEMBER_DECORATE = 72, LOCATION = 30, BINDING = 33, OFFSET = 35 };
enum { COMPUTE = 1 << STAGE_COMPUTE, VERTEX = 1 << STAGE_VERTEX, FRAGMENT = 1 << STAGE_FRAGMENT };

static weft_compiler *compiler;
static program_request last;

static const program *build(const char *compute, const char *vertex, const char *fragment) {
  program_release(last.program);
  last = (program_request){.sources = {compute, vertex, fragment}, .origin = {"host.c", 7}};
  compiler_build(compiler, &last, 1);
  return last.program;
}

static bool built(const char *compute, const char *vertex, const char *fragment) {
  if (!build(compute, vertex, fragment))
    fprintf(stderr, "%s:%d: %s\n", last.error.file, last.error.line, last.error.message);
  return last.program;
}

static bool refused(weft_status code, const char *culprit) {
  bool as_expected = !last.program && last.error.code == code && strstr(last.error.message, culprit);
  if (!as_expected)
    fprintf(stderr, "got: %s\n", last.program ? "a program" : last.error.message);
  return as_expected;
}

static program_slot slot(const char *name) {
  for (uint32_t i = 0; i < last.program->slot_count; i++)
    if (strcmp(last.program->slots[i].name, name) == 0)
      return last.program->slots[i];
  check_that(false, name, __FILE__, __LINE__);
  return (program_slot){.name = "", .block_name = ""};
}

static program_uniform uniform(const char *block, const char *name) {
  program_slot found = slot(block);
  for (uint32_t i = 0; i < found.uniform_count; i++)
    if (strcmp(found.uniforms[i].name, name) == 0)
      return found.uniforms[i];
  check_that(false, name, __FILE__, __LINE__);
  return (program_uniform){0};
}

/* What the SPIR-V itself says of a named thing, or of one of its members; -1 if nothing. */
static int decoration(program_stage stage, const char *name, int member, uint32_t which) {
  const uint32_t *words = last.program->stages[stage].words;
  uint32_t id = 0;
  for (const uint32_t *at = words + 5; at < words + last.program->stages[stage].count; at += at[0] >> 16) {
    uint32_t op = at[0] & 0xffff;
    if (op == OP_NAME && strcmp((const char *)(at + 2), name) == 0)
      id = at[1];
    if (op == OP_DECORATE && member < 0 && at[1] == id && at[2] == which)
      return (int)at[3];
    if (op == OP_MEMBER_DECORATE && at[1] == id && (int)at[2] == member && at[3] == which)
      return (int)at[4];
  }
  return -1;
}

/* clang-format off */
static void test_descriptors(void) {
  if (!CHECK(built(GLSL(
      layout(local_size_x = 8, local_size_y = 4) in;
      layout(set = 2, binding = 5) uniform usampler2DArray maps[2];
      layout(binding = 5) uniform samplerCubeShadow idle;
      layout(rg16f) writeonly uniform image3D volume;
      layout(r32i) uniform iimage2D counts;
      readonly buffer Points { uint count; vec4 at[]; } points;
      buffer Sums { float sums[3]; };
      void main() {
        imageStore(volume, ivec3(0), points.at[0] + texture(maps[1], vec3(0)));
        sums[1] = imageAtomicAdd(counts, ivec2(0), 1);
      }), NULL, NULL)))
    return;
  const program *p = last.program;
  CHECK(p->slot_count == 7 && !p->uses_pass_block && !p->free_shape);
  CHECK(p->local_size[0] == 8 && p->local_size[1] == 4 && p->local_size[2] == 1);
  CHECK(slot("maps[1]").element == 1 && slot("maps[1]").binding == slot("maps[0]").binding);
  CHECK(slot("maps[0]").kind == SLOT_SAMPLER && slot("maps[0]").scalar == SCALAR_UINT && slot("maps[0]").arrayed);
  CHECK(slot("idle").stages == 0 && slot("idle").shadow && slot("idle").shape == SHAPE_CUBE);
  CHECK(slot("volume").kind == SLOT_IMAGE && slot("volume").shape == SHAPE_3D && slot("volume").stages == COMPUTE);
  CHECK(slot("volume").writes && !slot("volume").reads && slot("volume").format == WEFT_FORMAT_RG16F);
  CHECK(slot("counts").writes && slot("counts").reads && slot("counts").scalar == SCALAR_INT);
  CHECK(slot("points").reads && !slot("points").writes && slot("points").bytes == 16);
  const char *block_name = slot("points").block_name;
  CHECK(block_name && strcmp(block_name, "Points") == 0);
  CHECK(slot("Sums").kind == SLOT_STORAGE_BLOCK && slot("Sums").writes && slot("Sums").bytes == 12);
  for (uint32_t i = 2; i < p->slot_count; i++)
    CHECK(p->slots[i].binding > p->slots[i - 1].binding);
  CHECK(decoration(STAGE_COMPUTE, "volume", -1, BINDING) == (int)slot("volume").binding);
  CHECK(decoration(STAGE_COMPUTE, "idle", -1, BINDING) == -1);
}

/* The expected numbers follow from the std140 rules. */
static void test_uniform_layout(void) {
  if (!CHECK(built(GLSL(
      layout(local_size_x_id = 1000, local_size_y_id = 1001, local_size_z_id = 1002) in;
      layout(push_constant) uniform WeftPass { ivec2 weft_size; uvec3 weft_threads; };
      struct Light { vec3 color; float power; mat2 turn; };
      uniform bool on; uniform mat3 basis; uniform float taps[3]; uniform Light lights[2];
      uniform int grid[2][3];
      uniform Camera { layout(row_major) mat2x3 view; } camera;
      buffer Out { float result; };
      void main() { result = on ? lights[1].power : camera.view[0].x + weft_size.x; }), NULL, NULL)))
    return;
  CHECK(last.program->free_shape && last.program->shape_ids[2] == 1002 && last.program->uses_pass_block);
  CHECK(uniform("", "on").scalar == SCALAR_UINT && uniform("", "on").active);
  program_uniform basis = uniform("", "basis"), taps = uniform("", "taps"), view = uniform("camera", "view");
  CHECK(basis.offset == 16 && basis.rows == 3 && basis.columns == 3 && !basis.active);
  CHECK(basis.row_stride == 4 && basis.column_stride == 16);
  CHECK(taps.offset == 64 && taps.elements == 3 && taps.element_stride == 16);
  CHECK(uniform("", "lights[1].power").offset == 112 + 48 + 12 && uniform("", "lights[1].power").active);
  CHECK(uniform("", "grid[1]").offset == 208 + 48 && uniform("", "grid[1]").element_stride == 16);
  CHECK(slot("").bytes == 304 && slot("").block_name == NULL);
  CHECK(view.rows == 3 && view.columns == 2 && view.row_stride == 16 && view.column_stride == 4);
}

static void test_stages_meet_by_name(void) {
  if (!CHECK(built(NULL, GLSL(
      in vec3 spare; in ivec2 cell;
      out mat2 turn; out vec3 tint; out int id; out Extra { float fog; } extra;
      uniform float gain; uniform vec2 shift; uniform sampler2D height, both;
      readonly buffer Data { float data[]; };
      void main() {
        tint = vec3(gain + data[0]); id = cell.x; turn = mat2(1); extra.fog = 1;
        gl_Position = texture(height, shift) + texture(both, shift);
      }), GLSL(
      in Extra { float fog; }; flat in int id; in vec3 tint; in float unread;
      out vec4 first; layout(location = 1) out ivec4 fixed_; out uvec4 third;
      uniform vec3 sky; uniform float gain; uniform sampler2D both;
      buffer Data { float data[]; };
      void main() {
        third = uvec4(id); fixed_ = ivec4(fog); data[1] = 0;
        first = vec4(tint * sky, gain) + texture(both, vec2(0));
      }))))
    return;
  CHECK(decoration(STAGE_VERTEX, "tint", -1, LOCATION) == 2 && decoration(STAGE_FRAGMENT, "tint", -1, LOCATION) == 2);
  CHECK(decoration(STAGE_VERTEX, "id", -1, LOCATION) == 3 && decoration(STAGE_FRAGMENT, "id", -1, LOCATION) == 3);
  CHECK(decoration(STAGE_FRAGMENT, "first", -1, LOCATION) == 0 && decoration(STAGE_FRAGMENT, "third", -1, LOCATION) == 2);
  CHECK(last.program->output_count == 3 && last.program->outputs[1] == SCALAR_INT);
  CHECK(slot("both").stages == (VERTEX | FRAGMENT) && slot("height").stages == VERTEX);
  CHECK(decoration(STAGE_FRAGMENT, "both", -1, BINDING) == decoration(STAGE_VERTEX, "both", -1, BINDING));
  CHECK(slot("Data").reads && slot("Data").writes);
  CHECK(slot("spare").stages == 0 && slot("cell").kind == SLOT_ATTRIBUTE && slot("cell").components == 2);
  CHECK(decoration(STAGE_VERTEX, "cell", -1, LOCATION) == (int)slot("cell").binding);
  CHECK(slot("").uniform_count == 3 && slot("").bytes == 28 && uniform("", "sky").offset == 16);
  CHECK(decoration(STAGE_FRAGMENT, "gl_DefaultUniformBlock", 0, OFFSET) == 16);
  CHECK(decoration(STAGE_FRAGMENT, "gl_DefaultUniformBlock", 1, OFFSET) == (int)uniform("", "gain").offset);

  CHECK(built(NULL, GLSL(layout(location = 3) out vec4 given; void main() { given = vec4(1); }),
              GLSL(layout(location = 3) in vec4 taken; out vec4 color; void main() { color = taken; })) &&
        decoration(STAGE_FRAGMENT, "taken", -1, LOCATION) == decoration(STAGE_VERTEX, "given", -1, LOCATION));
}

static void test_stages_that_disagree(void) {
  const char *reader = GLSL(in vec4 tint; uniform float gain; out vec4 color; void main() { color = tint * gain; });
  build(NULL, PLAIN_VERTEX, reader);
  CHECK(refused(WEFT_SHADER, "\"tint\""));
  build(NULL, GLSL(out vec3 tint; void main() { tint = vec3(0); }), reader);
  CHECK(refused(WEFT_SHADER, "\"tint\""));
  build(NULL, GLSL(out vec4 tint; uniform int gain; void main() { tint = vec4(gain); }), reader);
  CHECK(refused(WEFT_SHADER, "\"gain\""));
  build(NULL, GLSL(uniform sampler3D map; void main() {}), GLSL(uniform sampler2D map; void main() {}));
  CHECK(refused(WEFT_SHADER, "\"map\""));
  build(NULL, PLAIN_VERTEX, GLSL(out vec4 many[9]; void main() {}));
  CHECK(refused(WEFT_LIMIT, "\"many\""));
  build(NULL, NULL, reader);
  CHECK(refused(WEFT_BAD_VALUE, "vertex"));
}
/* clang-format on */

static void test_unsupported(void) {
  static const char *const declarations[] = {
      "uniform sampler2DRect culprit;",
      "layout(rgb10_a2ui) uniform uimage2D culprit;",
      "layout(binding = 0) uniform atomic_uint culprit;",
      "in mat4 culprit;",
      "struct S { sampler2D map; }; uniform S culprit;",
  };
  for (size_t i = 0; i < sizeof declarations / sizeof *declarations; i++) {
    char source[256];
    snprintf(source, sizeof source, "#version 460\n#line 20 \"a.glsl\"\n\n%s\nvoid main() {}",
             declarations[i]);
    build(NULL, source, NULL);
    check_that(refused(WEFT_UNSUPPORTED, "\"culprit\"") && last.error.line == 21, declarations[i], __FILE__,
               __LINE__);
  }
  build(GLSL(
            buffer B { float x; }; void main() { x = float(double(x) / 3); }),
        NULL, NULL);
  CHECK(last.program && features_have(&last.program->needs.features, FEATURE_FLOAT64));
}

static void test_error_places(void) {
  build("#version 460\n#line 40 \"caf\xc3\xa9 %22x%22.glsl\"\nvoid main() {\n  oops = 1;\n}\n", NULL, NULL);
  CHECK(refused(WEFT_SHADER, "\"oops\": undeclared identifier"));
  CHECK(strcmp(last.error.file, "caf\xc3\xa9 \"x\".glsl") == 0 && last.error.line == 41);
  build("#version 460\nvoid main() {\n  oops = 1;\n}\n", NULL, NULL);
  CHECK(refused(WEFT_SHADER, "line 3") && strcmp(last.error.file, "host.c") == 0 && last.error.line == 7);
  build(GLSL(float x;), NULL, NULL);
  CHECK(refused(WEFT_SHADER, "entry point"));
}

static void test_preprocessing(void) {
  const char *texts[] = {"#version 460\n#extension GL_GOOGLE_include_directive : enable\n#include \"1\"\nN",
                         "#define N 42\n"};
  weft_preprocess_desc desc = {.texts = texts, .text_count = 2};
  char *text;
  weft_error error;
  CHECK(weft_compiler_preprocess(compiler, &desc, &text, NULL) == WEFT_OK && strstr(text, "\n42"));
  free(text);
  texts[1] = "#line 7 5\n#error stop\n";
  CHECK(weft_compiler_preprocess(compiler, &desc, &text, &error) == WEFT_SHADER && !text);
  CHECK(strcmp(error.file, "5") == 0 && error.line == 7);
  desc.text_count = 1;
  CHECK(weft_compiler_preprocess(compiler, &desc, &text, NULL) == WEFT_MISSING_FILE);
}

static char *read_file(const char *path) {
  char *text = NULL;
  FILE *file = fopen(path, "rb");
  if (!file || getdelim(&text, &(size_t){0}, 0, file) < 0)
    exit(2);
  fclose(file);
  return text;
}

static void list_program(int count, char **arguments) {
  char *sources[STAGE_COUNT] = {0};
  for (int i = 0; i + 1 < count; i += 2)
    sources[arguments[i][0] == 'c'   ? STAGE_COMPUTE
            : arguments[i][0] == 'v' ? STAGE_VERTEX
                                     : STAGE_FRAGMENT] = read_file(arguments[i + 1]);
  const program *p = build(sources[0], sources[1], sources[2]);
  if (p)
    printf("program\t%d\t%u\n", p->free_shape, p->output_count);
  else
    printf("error\t%s\t%s\t%d\t%s\n", weft_status_name(last.error.code), last.error.file, last.error.line,
           last.error.message);
  for (uint32_t i = 0; p && i < p->slot_count; i++) {
    const program_slot *each = &p->slots[i];
    printf("slot\t%s\t%u\t%s\n", each->name, each->stages,
           each->has_format ? weft_format_describe(each->format)->name : "");
    for (uint32_t u = 0; u < each->uniform_count; u++)
      printf("uniform\t%s\t%u\n", each->uniforms[u].name, each->uniforms[u].elements);
  }
  for (int i = 0; i < STAGE_COUNT; i++)
    free(sources[i]);
}

int main(int count, char **arguments) {
  unsetenv("XDG_CACHE_HOME");
  unsetenv("HOME");
  if (weft_compiler_create(NULL, &compiler, NULL) != WEFT_OK)
    return 2;
  if (count > 1) {
    list_program(count - 1, arguments + 1);
  } else {
    test_descriptors();
    test_uniform_layout();
    test_stages_meet_by_name();
    test_stages_that_disagree();
    test_unsupported();
    test_error_places();
    test_preprocessing();
  }
  program_release(last.program);
  weft_compiler_destroy(compiler);
  return count > 1 ? 0 : check_summary();
}
