/* Other numbers for a finished graph: all of them, or none. */
#include "check.h"
#include "graph/graph.h"

#include <stdlib.h>

static const char SHADER[] = "#version 460\n"
                             "layout(constant_id = 0) const int baked = 0;\n"
                             "uniform Values { float gain; int count; };\n"
                             "buffer Sums { float sum; };\n"
                             "void main() { sum = gain * (count + baked); }";

static weft_graph *declare(weft_compiler *compiler) {
  weft_graph *graph;
  if (weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, NULL) != WEFT_OK)
    exit(2);
  const double one = 1;
  weft_bind binds[] = {
      {.name = "Sums",
       .view.resource = weft_graph_buffer(graph, &(weft_buffer_desc){.name = "s", .bytes = 4})},
      {.name = "gain", .numbers = &one, .count = 1},
      {.name = "count", .numbers = &one, .count = 1},
      {.name = "baked", .numbers = &one, .count = 1}};
  weft_graph_compute(
      graph, &(weft_compute_desc){.pass = {.name = "add", .always = true},
                                  .shader = weft_graph_shader(graph, &(weft_shader_desc){.compute = SHADER}),
                                  .binds = binds,
                                  .bind_count = 4,
                                  .threads = {1}});
  return graph;
}

/* What a frame would write to the shader's first uniform. */
static double gain_of(const weft_graph *graph) {
  return graph->passes.items->calls->values->numbers[0];
}

static weft_status rebind_with_gain(weft_graph *graph, weft_rebind other) {
  weft_rebind changes[] = {{.pass = {1}, .name = "gain", .numbers = &(double){2.5}, .count = 1}, other};
  return weft_graph_rebind(graph, changes, 2, NULL);
}

static void test_refusals(weft_graph *graph) {
  const double numbers[] = {3, 0.5};
  const weft_rebind refused[] = {{.pass = {2}, .name = "count", .numbers = numbers, .count = 1},
                                 {.pass = {1}, .draw = 2, .name = "count", .numbers = numbers, .count = 1},
                                 {.pass = {1}, .name = "count", .numbers = numbers, .count = 2},
                                 {.pass = {1}, .name = "count", .count = 1},
                                 {.pass = {1}, .name = "baked", .numbers = numbers, .count = 1},
                                 {.pass = {1}, .name = "Sums", .numbers = numbers, .count = 1},
                                 {.pass = {1}, .numbers = numbers, .count = 1}};
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    CHECK(rebind_with_gain(graph, refused[i]) == WEFT_BAD_VALUE);
  weft_rebind fraction = {.pass = {1}, .name = "count", .numbers = numbers + 1, .count = 1};
  CHECK(rebind_with_gain(graph, fraction) == WEFT_TYPE_MISMATCH);
  CHECK(gain_of(graph) == 1);
}

int main(void) {
  unsetenv("XDG_CACHE_HOME");
  unsetenv("HOME");
  weft_compiler *compiler;
  if (weft_compiler_create(NULL, &compiler, NULL) != WEFT_OK)
    return 2;
  weft_graph *graph = declare(compiler);
  if (CHECK(weft_graph_finish(graph, NULL) == WEFT_OK)) {
    test_refusals(graph);
    weft_graph_destroy(weft_graph_retain(graph));
    weft_rebind count = {.pass = {1}, .name = "count", .numbers = &(double){3}, .count = 1};
    CHECK(rebind_with_gain(graph, count) == WEFT_OK && gain_of(graph) == 2.5);
  }
  weft_graph_destroy(graph);
  weft_compiler_destroy(compiler);
  return check_summary();
}
