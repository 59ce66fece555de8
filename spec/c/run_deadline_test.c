/* A file that never answers, as on a dead network disk, ends in `timeout` and keeps no call from returning.
 * The thread that was stuck in it may come back after its run has been destroyed. */
#include "check.h"
#include "io/file.h"
#include "weft/weft.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

enum { SIDE = 4, LINE = 7 };

#define TIMEOUT_SECONDS 0.2

static char picture[] = "/tmp/weft-deadline-XXXXXX.png";
static weft_device *device;

/* ---- A disk that can be made to hang, in place of three of Weft's own functions ---- */

static atomic_bool disk_hangs;
static uv_sem_t has_hung, may_go_on, has_gone_on;

static void reach_disk(void) {
  if (!atomic_exchange(&disk_hangs, false))
    return;
  uv_sem_post(&has_hung);
  uv_sem_wait(&may_go_on);
  uv_sem_post(&has_gone_on);
}

/* Waits for the stuck thread to wake, or the next one to hang could go on in its place. */
static void bring_disk_back(void) {
  uv_sem_post(&may_go_on);
  uv_sem_wait(&has_gone_on);
}

__typeof__(weft_picture_read_layers) __real_weft_picture_read_layers, __wrap_weft_picture_read_layers;
__typeof__(weft_picture_write_as) __real_weft_picture_write_as, __wrap_weft_picture_write_as;
__typeof__(file_read) __real_file_read, __wrap_file_read;

weft_status __wrap_weft_picture_read_layers(const char *path, const weft_picture_layer *layers,
                                            const weft_plane *planes, uint32_t count, weft_error *error) {
  reach_disk();
  return __real_weft_picture_read_layers(path, layers, planes, count, error);
}

weft_status __wrap_weft_picture_write_as(const char *path, const weft_plane *from,
                                         const weft_picture_desc *desc, weft_error *error) {
  reach_disk();
  return __real_weft_picture_write_as(path, from, desc, error);
}

weft_status __wrap_file_read(const open_file *file, uint64_t offset, size_t bytes, void *to,
                             weft_error *error) {
  reach_disk();
  return __real_file_read(file, offset, bytes, to, error);
}

/* ---- Runs ---- */

typedef struct subject {
  weft_trace *trace;
  weft_run *run;
  weft_graph *graph;
  weft_pass output;
} subject;

static const weft_pass_desc reading = {.name = "read", .origin = {"host.c", LINE}};

static subject start(void) {
  subject subject = {0};
  CHECK(!weft_trace_create(256, &subject.trace, NULL));
  weft_run_desc desc = {.timeout = TIMEOUT_SECONDS, .trace = subject.trace, .lookahead = -1};
  if (!CHECK(!weft_run_create(device, &desc, &subject.run, NULL)))
    exit(EXIT_FAILURE);
  CHECK(!weft_graph_create(NULL, &subject.graph, NULL));
  return subject;
}

static weft_view add_image(subject *subject) {
  weft_image_desc desc = {.name = "image", .width = SIDE, .height = SIDE, .format = WEFT_FORMAT_RGBA8};
  return (weft_view){.resource = weft_graph_image(subject->graph, &desc)};
}

static void declare_still(subject *subject) {
  weft_view image = add_image(subject);
  weft_graph_upload(subject->graph, &(weft_upload_desc){.pass = reading, .to = image, .file = picture});
  subject->output = weft_graph_download(subject->graph, &(weft_download_desc){{.name = "out"}, image});
}

static void declare_range(subject *subject) {
  weft_view image = add_image(subject);
  weft_graph_load(subject->graph, &(weft_load_desc){reading, image, picture, .offset = 0});
  subject->output = weft_graph_download(subject->graph, &(weft_download_desc){{.name = "out"}, image});
}

/* A run that has had to leave a thread behind stays allocated, and these show that to a leak checker. */
static weft_run *volatile left_behind[3];

/* The sanitizers see to it that the thread finds all that it touches, and leaves the trace alone. */
static void destroy_while_stuck(subject *subject) {
  static size_t count;
  uv_sem_wait(&has_hung);
  left_behind[count++] = subject->run;
  weft_run_destroy(subject->run);
  weft_graph_destroy(subject->graph);
  weft_trace_destroy(subject->trace);
  bring_disk_back();
}

static bool blames_the_read(const weft_error *error) {
  return error->code == WEFT_TIMEOUT && error->line == LINE && strstr(error->message, picture);
}

/* The run has no graph yet, and can load the same one once the disk is back. */
static void test_still_fails_the_load(void) {
  subject subject = start();
  weft_error error = {0};
  weft_plane output;
  declare_still(&subject);
  disk_hangs = true;
  CHECK(weft_run_load(subject.run, subject.graph, &error) == WEFT_TIMEOUT && blames_the_read(&error));
  uv_sem_wait(&has_hung);
  bring_disk_back();
  CHECK(!weft_run_failure(subject.run));
  if (CHECK(!weft_run_load(subject.run, subject.graph, NULL) && !weft_run_submit(subject.run, NULL, NULL) &&
            !weft_run_finish(subject.run, NULL) &&
            !weft_run_output(subject.run, subject.output, &output, NULL)))
    CHECK(((const uint8_t *)output.data)[output.bytes - 1] == output.bytes - 1);
  weft_run_destroy(subject.run);
  weft_graph_destroy(subject.graph);
  weft_trace_destroy(subject.trace);
}

static void test_stuck_decoder(void) {
  subject subject = start();
  declare_still(&subject);
  disk_hangs = true;
  CHECK(weft_run_load(subject.run, subject.graph, NULL) == WEFT_TIMEOUT);
  destroy_while_stuck(&subject);
}

static void test_stuck_load(void) {
  subject subject = start();
  weft_error error = {0};
  declare_range(&subject);
  CHECK(!weft_run_load(subject.run, subject.graph, NULL));
  disk_hangs = true;
  CHECK(!weft_run_submit(subject.run, NULL, NULL));
  CHECK(weft_run_finish(subject.run, &error) == WEFT_TIMEOUT && blames_the_read(&error));
  destroy_while_stuck(&subject);
}

static void test_stuck_save(const char *path) {
  subject subject = start();
  declare_still(&subject);
  CHECK(!weft_run_load(subject.run, subject.graph, NULL));
  CHECK(!weft_run_save(subject.run, subject.output, path, WEFT_SPACE_SRGB, NULL));
  disk_hangs = true;
  CHECK(!weft_run_submit(subject.run, NULL, NULL));
  uv_sem_wait(&has_hung);
  uv_sem_post(&has_hung);
  CHECK(weft_run_finish(subject.run, NULL) == WEFT_TIMEOUT);
  destroy_while_stuck(&subject);
}

static bool appears(const char *path) {
  for (int i = 0; i < 60000 && access(path, F_OK) != 0; i++)
    uv_sleep(1);
  return access(path, F_OK) == 0;
}

/* Each byte is its own index. */
static void write_picture(void) {
  uint8_t bytes[SIDE * SIDE * 4];
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = (uint8_t)i;
  weft_plane plane = {.data = bytes,
                      .bytes = sizeof bytes,
                      .width = SIDE,
                      .height = SIDE,
                      .layers = 1,
                      .format = WEFT_FORMAT_RGBA8,
                      .space = WEFT_SPACE_SRGB};
  close(mkstemps(picture, strlen(".png")));
  CHECK(!weft_picture_write(picture, &plane, NULL));
}

int main(void) {
  char saved[sizeof picture + 4];
  uv_sem_init(&has_hung, 0);
  uv_sem_init(&may_go_on, 0);
  uv_sem_init(&has_gone_on, 0);
  write_picture();
  snprintf(saved, sizeof saved, "%s.png", picture);
  if (!CHECK(!weft_device_create(NULL, &device, NULL)))
    return check_summary();
  test_stuck_save(saved);
  CHECK(appears(saved));
  test_stuck_load();
  test_stuck_decoder();
  test_still_fails_the_load();
  CHECK(!weft_device_lost(device));
  weft_device_destroy(device);
  unlink(saved);
  unlink(picture);
  return check_summary();
}
