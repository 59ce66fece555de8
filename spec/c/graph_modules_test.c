/* Shaders that a host gives as modules: SPIR-V words, and GLSL to link. */
#include "check.h"
#include "shader/program.h"

#include <stdlib.h>
#include <string.h>

#define GLSL(...) "#version 460\n" #__VA_ARGS__ "\n"

static weft_compiler *compiler;

static weft_status finish_with(const weft_module *modules, uint32_t count, weft_error *error) {
  weft_graph *graph;
  if (weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, NULL) != WEFT_OK)
    exit(2);
  weft_resource sums =
      weft_graph_buffer(graph, &(weft_buffer_desc){.name = "sums", .bytes = 4, .keep = true});
  weft_shader shader =
      weft_graph_shader(graph, &(weft_shader_desc){.modules = modules, .module_count = count});
  weft_graph_compute(graph, &(weft_compute_desc){.pass = {.name = "add", .always = true},
                                                 .shader = shader,
                                                 .binds = &(weft_bind){.name = "Sums", .view.resource = sums},
                                                 .bind_count = 1,
                                                 .threads = {1}});
  weft_status status = weft_graph_finish(graph, error);
  weft_graph_destroy(graph);
  return status;
}

static void test_words(void) {
  program_request made = {.sources = {"#version 460\nbuffer Sums { int sum; }; void main() { sum++; }"}};
  compiler_build(compiler, &made, 1);
  if (!CHECK(made.program))
    return;
  weft_module ready = {.stage = WEFT_STAGE_COMPUTE,
                       .words = made.program->stages[STAGE_COMPUTE].words,
                       .word_count = made.program->stages[STAGE_COMPUTE].count};
  CHECK(finish_with(&ready, 1, NULL) == WEFT_OK);
  CHECK(finish_with((weft_module[]){ready, ready}, 2, NULL) == WEFT_UNSUPPORTED);
  ready.word_count -= 2;
  CHECK(finish_with(&ready, 1, NULL) == WEFT_SHADER);
  ready.words++;
  CHECK(finish_with(&ready, 1, NULL) == WEFT_BAD_FILE);
  ready.stage = (weft_stage)99;
  CHECK(finish_with(&ready, 1, NULL) == WEFT_BAD_VALUE);
  program_release(made.program);
}

/* clang-format off */
static void test_linking(void) {
  weft_symbol import = {.name = "amount", .link_name = "shared", .imported = true};
  weft_symbol export = {.name = "seven", .link_name = "shared"};
  weft_module modules[] = {
      {.symbols = &import, .symbol_count = 1, .glsl = GLSL(
        buffer Sums { int sum; };
        void weft_stub() {}
        int amount() { weft_stub(); return 0; }
        void main() { sum += amount(); })},
      {.symbols = &export, .symbol_count = 1, .glsl = GLSL(
        buffer Sums { int sum; };
        int amount() { return 3; }
        int seven() { return sum + amount() + 4; }
        void main() {})}};
  weft_error error;
  CHECK(finish_with(modules, 2, NULL) == WEFT_OK);
  export.link_name = "other";
  CHECK(finish_with(modules, 2, &error) == WEFT_SHADER && strstr(error.message, "\"amount\""));
  modules[1].glsl = GLSL(buffer Sums { float sum; }; void main() {});
  CHECK(finish_with(modules, 2, &error) == WEFT_SHADER && strstr(error.message, "\"Sums\""));
}
/* clang-format on */

int main(void) {
  unsetenv("XDG_CACHE_HOME");
  unsetenv("HOME");
  if (weft_compiler_create(NULL, &compiler, NULL) != WEFT_OK)
    return 2;
  test_words();
  test_linking();
  weft_compiler_destroy(compiler);
  return check_summary();
}
