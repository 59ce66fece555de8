/* Weft, through its public C API. Every pass writes a new transient image. */
#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

/* More than a run can have of staging buffers, or of frames in flight. */
enum { RING = 32 };

typedef struct host {
  const workload *work;
  weft_device *device;
  weft_run *run;
  weft_pass upload, download;
  weft_error error;
  const void *filled[RING]; /* the staging buffers seen so far; each was filled from its index as the seed */
  uint32_t seeds[RING];     /* of the latest frames */
  int64_t submitted, finished;
} host;

static void need(const host *self, weft_status status) {
  if (status != WEFT_OK)
    give_up("error[%s]: %s", weft_status_name(status), self->error.message);
}

static weft_view declare_image(weft_graph *graph, const workload *work, const char *name) {
  weft_image_desc desc = {.name = name,
                          .width = work->width,
                          .height = work->height,
                          .format = work->halves ? WEFT_FORMAT_RGBA16F : WEFT_FORMAT_RGBA32F};
  return (weft_view){.resource = weft_graph_image(graph, &desc)};
}

static void declare(host *self, weft_graph *graph) {
  weft_shader step = weft_graph_shader(graph, &(weft_shader_desc){.compute = self->work->shader->glsl});
  weft_view latest = declare_image(graph, self->work, "source");
  self->upload = weft_graph_upload(graph, &(weft_upload_desc){.pass.name = "upload", .to = latest});
  for (uint32_t pass = 0; pass < self->work->passes; pass++) {
    char name[32];
    snprintf(name, sizeof name, "step%u", pass);
    weft_bind binds[] = {{.name = "src", .view = latest, .filter = WEFT_FILTER_NEAREST},
                         {.name = "dst", .view = declare_image(graph, self->work, name), .covers = true}};
    weft_graph_compute(
        graph, &(weft_compute_desc){.pass.name = name, .shader = step, .binds = binds, .bind_count = 2});
    latest = binds[1].view;
  }
  self->download = weft_graph_download(graph, &(weft_download_desc){.pass.name = "download", .from = latest});
}

static void load_graph(host *self) {
  weft_compiler *compiler;
  weft_graph *graph;
  need(self, weft_compiler_create(&(weft_compiler_desc){0}, &compiler, &self->error));
  need(self, weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, &self->error));
  declare(self, graph);
  weft_status status = weft_run_load(self->run, graph, &self->error);
  weft_graph_destroy(graph);
  weft_compiler_destroy(compiler);
  need(self, status);
}

static void *open_weft(const workload *work) {
  host *self = allocate(sizeof *self);
  self->work = work;
  weft_device_desc device_desc = {.has_index = true, .index = work->gpu->index};
  need(self, weft_device_create(&device_desc, &self->device, &self->error));
  weft_run_desc run_desc = {.frames_in_flight = FRAMES_IN_FLIGHT, .timeout = PATIENCE_SECONDS};
  need(self, weft_run_create(self->device, &run_desc, &self->run, &self->error));
  const char *name = weft_run_stats(self->run)->device;
  if (!strstr(name, work->gpu->name))
    give_up("Weft opened %s, not %s", name, work->gpu->name);
  load_graph(self);
  return self;
}

static void take_completion(host *self) {
  weft_completion completion;
  need(self, weft_run_next(self->run, -1, &completion, &self->error));
  if (completion.kind == WEFT_COMPLETION_FRAME)
    self->finished = completion.frame;
}

static void wait_until_ready(void *state) {
  host *self = state;
  while (!weft_run_ready(self->run))
    take_completion(self);
}

/* Like the other contenders it fills each staging buffer once, which happens while it warms up. */
static uint32_t seed_of(host *self, void *mapped) {
  for (uint32_t seed = 0; seed < RING; seed++) {
    if (!self->filled[seed]) {
      pixels_fill(self->work, mapped, seed);
      self->filled[seed] = mapped;
    }
    if (self->filled[seed] == mapped)
      return seed;
  }
  give_up("Weft does not reuse its staging memory");
}

static void submit(void *state) {
  host *self = state;
  weft_plane input;
  need(self, weft_run_input(self->run, self->upload, &input, &self->error));
  self->seeds[self->submitted++ % RING] = seed_of(self, input.data);
  need(self, weft_run_submit(self->run, NULL, &self->error));
}

static void finish(void *state) {
  host *self = state;
  while (weft_run_pending(self->run) > 0)
    take_completion(self);
}

static result retired(void *state) {
  host *self = state;
  weft_plane output;
  need(self, weft_run_output(self->run, self->download, &output, &self->error));
  return (result){output.data, self->seeds[self->finished % RING]};
}

static double own_cpu_ms(void *state) {
  return weft_run_stats(((host *)state)->run)->cpu_ms.median;
}

static void close_weft(void *state) {
  host *self = state;
  weft_run_destroy(self->run);
  weft_device_destroy(self->device);
  free(self);
}

const contender weft_contender = {"weft", "Weft, default plan", open_weft, wait_until_ready, submit,
                                  finish, close_weft,           retired,   own_cpu_ms};
