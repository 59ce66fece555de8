/* A compute pass as a C host declares it: by workgroups, and with names that its shader may lack. */
#include "check.h"
#include "graph/graph.h"

#include <stdlib.h>

static const char SHADER[] = "#version 460\n"
                             "layout(local_size_x = 8, local_size_y = 4) in;\n"
                             "uniform float gain;\n"
                             "void main() { if (gain > 0) barrier(); }";

typedef weft_pass adder(weft_graph *graph, const weft_compute_desc *desc);

static weft_pass add_as_today(weft_graph *graph, const weft_compute_desc *desc) {
  return weft_graph_compute(graph, desc);
}

/* The graph has two variables, and its pass binds them to `gain` and `other`. */
static weft_graph *declare(weft_compiler *compiler, adder *add, weft_compute_desc desc, const char *other) {
  weft_graph *graph;
  if (weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, NULL) != WEFT_OK)
    exit(2);
  weft_bind binds[] = {{.name = WEFT_OPTIONAL("gain")}, {.name = other}};
  binds[0].variable = weft_graph_variable(graph);
  binds[1].variable = weft_graph_variable(graph);
  desc.pass = (weft_pass_desc){.name = "wait", .always = true};
  desc.shader = weft_graph_shader(graph, &(weft_shader_desc){.compute = SHADER});
  desc.binds = binds;
  desc.bind_count = COUNT_OF(binds);
  add(graph, &desc);
  return graph;
}

static weft_status finish_and_destroy(weft_graph *graph) {
  weft_status status = weft_graph_finish(graph, NULL);
  weft_graph_destroy(graph);
  return status;
}

int main(void) {
  unsetenv("XDG_CACHE_HOME");
  unsetenv("HOME");
  weft_compiler *compiler;
  if (weft_compiler_create(NULL, &compiler, NULL) != WEFT_OK)
    return 2;
  const weft_compute_desc grouped = {.groups = {3, 5}}, both = {.groups = {3}, .threads = {7}};
  weft_graph *graph = declare(compiler, add_as_today, grouped, WEFT_OPTIONAL("absent"));
  if (CHECK(weft_graph_finish(graph, NULL) == WEFT_OK)) {
    const uint32_t *threads = graph->passes.items->size;
    CHECK(threads[0] == 3 * 8 && threads[1] == 5 * 4 && threads[2] == 1);
    CHECK(weft_graph_reads_variable(graph, (weft_variable){1}));
    CHECK(!weft_graph_reads_variable(graph, (weft_variable){2}));
  }
  weft_graph_destroy(graph);
  CHECK(finish_and_destroy(declare(compiler, add_as_today, grouped, "absent")) == WEFT_UNKNOWN_BINDING);
  CHECK(finish_and_destroy(declare(compiler, add_as_today, both, WEFT_OPTIONAL("absent"))) == WEFT_BAD_VALUE);
  /* A host of release 0.1 calls the function, and has anything at all where `groups` is now. */
  CHECK(finish_and_destroy(declare(compiler, weft_graph_compute, both, WEFT_OPTIONAL("absent"))) == WEFT_OK);
  weft_compiler_destroy(compiler);
  return check_summary();
}
