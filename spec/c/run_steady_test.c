/* A steady frame allocates nothing, though it streams a file, on one device or two. */
#include "allocations.h"
#include "check.h"
#include "weft/weft.h"

#include <stdlib.h>
#include <unistd.h>

enum { FRAMES = 300, WORDS = 256 };

static uint32_t words[FRAMES][WORDS];

static weft_graph *declare(const char *path) {
  weft_graph *graph;
  CHECK(!weft_graph_create(NULL, &graph, NULL));
  weft_view a = {.resource = weft_graph_buffer(graph, &(weft_buffer_desc){"a", .bytes = sizeof *words})};
  weft_view b = {.resource = weft_graph_buffer(graph, &(weft_buffer_desc){"b", .bytes = sizeof *words})};
  weft_graph_load(graph, &(weft_load_desc){{.name = "load", .device = 1}, a, path, .stride = sizeof *words});
  weft_graph_blit(graph, &(weft_blit_desc){{.name = "copy", .device = 2}, a, .to = b});
  weft_graph_download(graph, &(weft_download_desc){{.name = "out", .notify = true}, b});
  return graph;
}

static void stream(weft_run *run) {
  long before = 0;
  weft_completion done = {0};
  for (int submitted = 0; submitted < FRAMES || weft_run_pending(run);) {
    before = submitted == 20 ? allocations : before;
    if (submitted < FRAMES && weft_run_ready(run))
      submitted += CHECK(!weft_run_submit(run, NULL, NULL));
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
  weft_graph *graph = declare(path);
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
  weft_device_destroy(devices[0]);
  weft_device_destroy(devices[1]);
  unlink(path);
  return check_summary();
}
