/* A host that draws with the headers of release 0.1.0, whose descriptors and draws are shorter than today's.
 * release_spec.lua builds it. Each draw adds its own number to the one pixel, which it prints. */
#include <weft/weft.h>

#include <stdio.h>
#include <string.h>

static const char VERTEX[] =
    "#version 460\n"
    "void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); }";
static const char FRAGMENT[] =
    "#version 460\nuniform float n; out vec4 color; void main() { color = vec4(n); }";

/* What lies after each struct is not zero, so a library that read on would find nonsense. */
static struct {
  weft_draw draws[2];
  unsigned char after_draws[256];
  weft_render_desc desc;
  unsigned char after_desc[256];
  weft_run_desc run;
  unsigned char after_run[256];
} memory;

static void declare(weft_graph *graph) {
  const double numbers[] = {1, 10};
  const weft_bind binds[] = {{.name = "n", .numbers = numbers, .count = 1},
                             {.name = "n", .numbers = numbers + 1, .count = 1}};
  weft_image_desc image = {.name = "color", .width = 1, .height = 1, .format = WEFT_FORMAT_R32F};
  weft_view color = {.resource = weft_graph_image(graph, &image)};
  for (uint32_t i = 0; i < 2; i++)
    memory.draws[i] = (weft_draw){.vertices = 3, .instances = 2 + i, .binds = &binds[i], .bind_count = 1};
  memory.desc = (weft_render_desc){
      .pass.name = "draw",
      .shader = weft_graph_shader(graph, &(weft_shader_desc){.vertex = VERTEX, .fragment = FRAGMENT}),
      .colors = &color,
      .color_count = 1,
      .draws = memory.draws,
      .draw_count = 2,
      .blend = WEFT_BLEND_ADD};
  weft_graph_render(graph, &memory.desc);
  weft_graph_download(graph, &(weft_download_desc){.pass = {.name = "out", .notify = true}, .from = color});
}

static weft_status draw(weft_run *run, weft_graph *graph, weft_error *error) {
  weft_completion done = {0};
  weft_status status = weft_run_load(run, graph, error);
  status = status ? status : weft_run_submit(run, NULL, error);
  while (!status && done.kind != WEFT_COMPLETION_PASS)
    status = weft_run_next(run, -1, &done, error);
  if (!status)
    printf("%g\n", *(const float *)done.contents.data);
  return status;
}

int main(void) {
  weft_error error;
  weft_compiler *compiler = NULL;
  weft_graph *graph = NULL;
  weft_device *device = NULL;
  weft_run *run = NULL;
  memset(&memory, 0xff, sizeof memory);
  memory.run = (weft_run_desc){0};
  bool failed = weft_compiler_create(&(weft_compiler_desc){0}, &compiler, &error) ||
                weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, &error) ||
                weft_device_create(&(weft_device_desc){0}, &device, &error) ||
                weft_run_create(device, &memory.run, &run, &error);
  if (!failed) {
    declare(graph);
    failed = draw(run, graph, &error);
  }
  if (failed)
    fprintf(stderr, "%s\n", error.message);
  weft_run_destroy(run);
  weft_device_destroy(device);
  weft_graph_destroy(graph);
  weft_compiler_destroy(compiler);
  return failed;
}
