/* A C host: declares a graph that inverts a picture, streams frames through it with several in flight, and
 * checks every pixel. Input is written straight into mapped staging memory, and output is read in place.
 *
 *     cc main.c -I PREFIX/include -L PREFIX/lib -Wl,-rpath,PREFIX/lib -lweft */
#include <weft/weft.h>

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 320, HEIGHT = 180, FRAMES = 12 };

static const char INVERT[] = "#version 460\n"
                             "layout(local_size_x = 8, local_size_y = 8) in;\n"
                             "uniform sampler2D source;\n"
                             "layout(rgba8) writeonly uniform image2D target;\n"
                             "void main() {\n"
                             "  ivec2 pixel = ivec2(gl_GlobalInvocationID);\n"
                             "  if (all(lessThan(pixel, imageSize(target))))\n"
                             "    imageStore(target, pixel, 1.0 - texelFetch(source, pixel, 0));\n"
                             "}\n";

static weft_error error;

static void require(weft_status status) {
  if (status == WEFT_OK)
    return;
  fprintf(stderr, "%s:%d: error[%s]: %s\n", error.file, error.line, weft_status_name(status), error.message);
  exit(EXIT_FAILURE);
}

static weft_view declare_image(weft_graph *graph, const char *name) {
  weft_image_desc desc = {.name = name, .width = WIDTH, .height = HEIGHT, .format = WEFT_FORMAT_RGBA8};
  return (weft_view){.resource = weft_graph_image(graph, &desc)};
}

/* Returns the upload. A mistake in any declaration is reported when the graph is loaded. */
static weft_pass declare(weft_graph *graph) {
  weft_view plate = declare_image(graph, "plate"), negative = declare_image(graph, "negative");
  weft_pass upload = weft_graph_upload(graph, &(weft_upload_desc){.pass.name = "in", .to = plate});
  weft_bind binds[] = {{.name = "source", .view = plate},
                       {.name = "target", .view = negative, .covers = true}};
  weft_shader shader = weft_graph_shader(graph, &(weft_shader_desc){.compute = INVERT, .origin = WEFT_HERE});
  weft_graph_compute(graph, &(weft_compute_desc){.pass = {.name = "invert", .origin = WEFT_HERE},
                                                 .shader = shader,
                                                 .binds = binds,
                                                 .bind_count = 2,
                                                 .threads = {WIDTH, HEIGHT, 1}});
  weft_graph_download(graph,
                      &(weft_download_desc){.pass = {.name = "out", .notify = true}, .from = negative});
  return upload;
}

static uint8_t pattern(int64_t frame, size_t byte) {
  return (uint8_t)(byte % 251 + frame * 17);
}

static void submit_frame(weft_run *run, weft_pass upload, int64_t frame) {
  weft_plane staging;
  require(weft_run_input(run, upload, &staging, &error));
  for (size_t i = 0; i < staging.bytes; i++)
    ((uint8_t *)staging.data)[i] = pattern(frame, i);
  require(weft_run_submit(run, NULL, &error));
}

/* Waits for the next completion, and says whether it brought a correct picture. */
static bool take_picture(weft_run *run) {
  weft_completion done;
  require(weft_run_next(run, -1, &done, &error));
  if (done.kind != WEFT_COMPLETION_PASS || done.contents.bytes != (size_t)WIDTH * HEIGHT * 4)
    return false;
  for (size_t i = 0; i < done.contents.bytes; i++)
    if (((const uint8_t *)done.contents.data)[i] != 255 - pattern(done.frame, i))
      return false;
  return true;
}

int main(void) {
  weft_compiler *compiler;
  weft_graph *graph;
  weft_device *device;
  weft_run *run;
  require(weft_compiler_create(&(weft_compiler_desc){0}, &compiler, &error));
  require(weft_graph_create(&(weft_graph_desc){.compiler = compiler, .origin = WEFT_HERE}, &graph, &error));
  weft_pass upload = declare(graph);
  require(weft_device_create(&(weft_device_desc){0}, &device, &error));
  require(weft_run_create(device, &(weft_run_desc){0}, &run, &error));
  require(weft_run_load(run, graph, &error));

  int submitted = 0, correct = 0;
  while (submitted < FRAMES || weft_run_pending(run) > 0) {
    if (submitted < FRAMES && weft_run_ready(run))
      submit_frame(run, upload, submitted++);
    else
      correct += take_picture(run);
  }
  printf("%d of %d frames came back inverted, on %s\n", correct, FRAMES, weft_run_stats(run)->device);

  weft_run_destroy(run);
  weft_device_destroy(device);
  weft_graph_destroy(graph);
  weft_compiler_destroy(compiler);
  return correct == FRAMES ? EXIT_SUCCESS : EXIT_FAILURE;
}
