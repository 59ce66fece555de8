/* A steady frame allocates nothing, though it streams a file and draws other counts, on one device or two. */
#include "allocations.h"
#include "check.h"
#include "weft/weft.h"

#include <stdlib.h>
#include <unistd.h>

enum { FRAMES = 300, WORDS = 256 };

static uint32_t words[FRAMES][WORDS];

static void declare_draw(weft_graph *graph) {
  weft_view depth = {.resource = weft_graph_image(graph, &(weft_image_desc){"depth", .width = 4, .height = 4,
                                                                            .format = WEFT_FORMAT_D32F})};
  weft_shader_desc shader = {.vertex = "#version 460\nvoid main() { gl_Position = vec4(0); }"};
  weft_draw draw = {.vertices = 3,
                    .variables = &(weft_draw_variables){.instances = weft_graph_variable(graph)}};
  weft_graph_render(graph, &(weft_render_desc){.pass = {.name = "draw", .always = true, .device = 2},
                                               .shader = weft_graph_shader(graph, &shader),
                                               .depth = depth,
                                               .draws = &draw,
                                               .draw_count = 1});
}

static weft_graph *declare(weft_compiler *compiler, const char *path) {
  weft_graph *graph;
  CHECK(!weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, NULL));
  declare_draw(graph);
  weft_view a = {.resource = weft_graph_buffer(graph, &(weft_buffer_desc){"a", .bytes = sizeof *words})};
  weft_view b = {.resource = weft_graph_buffer(graph, &(weft_buffer_desc){"b", .bytes = sizeof *words})};
  weft_graph_load(graph, &(weft_load_desc){{.name = "load", .device = 1}, a, path, .stride = sizeof *words});
  weft_graph_blit(graph, &(weft_blit_desc){{.name = "copy", .device = 2}, a, .to = b});
  weft_graph_download(graph, &(weft_download_desc){{.name = "out", .notify = true}, b});
  return graph;
}

static bool submit(weft_run *run, double instances) {
  return CHECK(!weft_run_set(run, (weft_variable){1}, &instances, 1, NULL)) &&
         CHECK(!weft_run_submit(run, NULL, NULL));
}

static void stream(weft_run *run) {
  long before = 0;
  weft_completion done = {0};
  for (int submitted = 0; submitted < FRAMES || weft_run_pending(run);) {
    before = submitted == 20 ? allocations : before;
    if (submitted < FRAMES && weft_run_ready(run))
      submitted += submit(run, submitted % 7);
    else if (!CHECK(!weft_run_next(run, -1, &done, NULL)))
      return;
    else if (done.kind == WEFT_COMPLETION_PASS)
      CHECK(((const uint32_t *)done.contents.data)[WORDS - 1] == done.frame);
  }
  CHECK(before > 0 && allocations == before);
}

int main(void) {
  char path[] = "/tmp/weft-steady-XXXXXX";
  for (uint32_t i = 0; i < FRAMES; i++)
    words[i][WORDS - 1] = i;
  int file = mkstemp(path);
  CHECK(write(file, words, sizeof words) == sizeof words && !close(file));
  weft_device *devices[2] = {0};
  weft_compiler *compiler = NULL;
  CHECK(!weft_compiler_create(&(weft_compiler_desc){.timeout = 120}, &compiler, NULL));
  weft_graph *graph = declare(compiler, path);
  for (uint32_t others = 0; others < 2; others++) {
    weft_run *run = NULL;
    if (CHECK(!weft_device_create(NULL, &devices[others], NULL)) &&
        CHECK(!weft_run_create(*devices, &(weft_run_desc){.others = devices + 1, .other_count = others}, &run,
                               NULL)) &&
        CHECK(!weft_run_load(run, graph, NULL)))
      stream(run);
    weft_run_destroy(run);
  }
  weft_graph_destroy(graph);
  weft_compiler_destroy(compiler);
  weft_device_destroy(devices[0]);
  weft_device_destroy(devices[1]);
  unlink(path);
  return check_summary();
}
