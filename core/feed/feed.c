#include "feed/feed.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/trace.h"

#include <limits.h>
#include <stdlib.h>
#include <uv.h>

struct feed {
  arena arena;
  feed_desc desc;
  feed_buffer **buffers; /* for each step: one for each slot, or NULL */
  uv_sem_t stills_read;
  atomic_flag failed;
  weft_error failure; /* of the first still to fail */
};

static weft_status traced(const feed_buffer *buffer, const char *category, double start, weft_status status) {
  weft_trace *trace = buffer->feed->desc.trace;
  trace_thread(trace, "io");
  weft_trace_span(trace, category, buffer->pass->desc.name, start);
  return status;
}

static weft_status write_file(const feed_buffer *download, weft_error *error) {
  double start = clock_seconds();
  return traced(download, "save", start, weft_picture_write(download->path, &download->plane, error));
}

static weft_status read_file(const feed_buffer *upload, weft_error *error) {
  char path[PATH_MAX];
  double start = clock_seconds();
  bool numbered =
      upload->file.sequence && weft_sequence_path(upload->pass->file, upload->number, path, sizeof path);
  return traced(upload, "load", start,
                weft_picture_read(numbered ? path : upload->pass->file, &upload->plane, error));
}

static void read_still(worker_job *job) {
  feed_buffer *upload = (feed_buffer *)job;
  weft_error error;
  if (read_file(upload, &error) != WEFT_OK && !atomic_flag_test_and_set(&upload->feed->failed)) {
    error_locate(&error, upload->pass->desc.origin);
    upload->feed->failure = error;
  }
  uv_sem_post(&upload->feed->stills_read);
}

static void transfer(worker_job *job) {
  feed_buffer *buffer = (feed_buffer *)job;
  weft_error error;
  weft_status status = buffer->path ? write_file(buffer, &error) : read_file(buffer, &error);
  free(buffer->path);
  buffer->path = NULL;
  if (status != WEFT_OK)
    error_locate(&error, buffer->pass->desc.origin);
  buffer->feed->desc.listener(buffer->feed->desc.context, buffer, status == WEFT_OK ? NULL : &error);
}

void feed_read(feed_buffer *upload, int64_t number) {
  upload->number = number;
  feed_write(upload);
}

void feed_write(feed_buffer *download) {
  download->job.work = transfer;
  workers_post(download->feed->desc.workers, &download->job);
}

int64_t feed_number(const feed_buffer *upload, int64_t index) {
  const weft_picture_info *file = &upload->file;
  return file->sequence ? file->first + MIN(MAX(index, 0), file->last - file->first) : 0;
}

feed_buffer *feed_buffer_of(const feed *feed, uint32_t step, uint32_t slot) {
  return feed->buffers[step] ? &feed->buffers[step][slot] : NULL;
}

uint64_t feed_stamp(const weft_graph *graph) {
  uint64_t stamp = 0;
  for (const graph_pass *pass = graph->passes.items; pass < graph->passes.items + graph->passes.count;
       pass++) {
    weft_picture_info file;
    if (pass->type == PASS_UPLOAD && pass->file)
      stamp = HASH(stamp, weft_picture_probe(pass->file, &file, NULL) == WEFT_OK ? file.stamp : 0);
  }
  return stamp;
}

static weft_status probe(feed_buffer *upload, weft_error *error) {
  const weft_plane *plane = &upload->plane;
  const weft_picture_info *file = &upload->file;
  TRY(weft_picture_probe(upload->pass->file, &upload->file, error));
  if (file->width != plane->width || file->height != plane->height || file->format != plane->format ||
      plane->layers != 1)
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is %ux%u in %s; pass \"%s\" must upload it to such an image", upload->pass->file,
                file->width, file->height, weft_format_describe(file->format)->name, upload->pass->desc.name);
  return WEFT_OK;
}

static gpu_resource *find_still(const feed *feed, const feed_buffer *wanted) {
  for (uint32_t i = 0; feed && i < feed->desc.plan->steps.count; i++) {
    const feed_buffer *buffer = feed->buffers[i];
    if (buffer && buffer->file.stamp == wanted->file.stamp && !buffer->file.sequence && buffer->pass->file &&
        !strcmp(buffer->pass->file, wanted->pass->file))
      return buffer->staging;
  }
  return NULL;
}

/* Counts in *reading the stills that it leaves to the workers. */
static weft_status add_buffers(feed *feed, uint32_t step, uint32_t *reading, weft_error *error) {
  const feed_desc *desc = &feed->desc;
  const graph_pass *pass = desc->plan->steps.items[step].pass;
  bool up = pass->type == PASS_UPLOAD;
  feed_buffer model = {.job.work = read_still,
                       .feed = feed,
                       .pass = pass,
                       .plane = graph_view_plane(desc->plan->graph, up ? pass->to : pass->from),
                       .number = -1};
  if (pass->file && model.plane.format == WEFT_FORMAT_SRGBA8)
    model.plane.format = WEFT_FORMAT_RGBA8;
  if (pass->file)
    TRY(probe(&model, error));
  bool still = pass->file && !model.file.sequence;
  gpu_resource *shared = still ? find_still(desc->earlier, &model) : NULL;
  feed_buffer *buffers = feed->buffers[step] = ARENA_NEW(&feed->arena, feed_buffer, desc->slot_count);
  if (!buffers)
    return fail_memory(error);
  for (feed_buffer *buffer = buffers; buffer < buffers + desc->slot_count; buffer++) {
    memcpy(buffer, &model, sizeof model);
    buffer->staging = gpu_resource_retain(shared);
    if (!shared)
      TRY(gpu_staging_create(desc->device, up ? STAGING_UPLOAD : STAGING_DOWNLOAD, model.plane.bytes,
                             &buffer->staging, error));
    buffer->plane.data = gpu_staging_data(buffer->staging);
    if (still && !shared) {
      shared = buffer->staging;
      workers_post(desc->workers, &buffer->job);
      ++*reading;
    }
  }
  return WEFT_OK;
}

static weft_status add_steps(feed *feed, uint32_t *reading, weft_error *error) {
  const weft_plan *plan = feed->desc.plan;
  feed->buffers = ARENA_NEW(&feed->arena, feed_buffer *, plan->steps.count);
  if (!feed->buffers)
    return fail_memory(error);
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    const graph_pass *pass = plan->steps.items[i].pass;
    bool with_host = pass->type == PASS_UPLOAD || pass->type == PASS_DOWNLOAD;
    weft_status status = with_host ? add_buffers(feed, i, reading, error) : WEFT_OK;
    if (status != WEFT_OK) {
      error_locate(error, pass->desc.origin);
      return status;
    }
  }
  return WEFT_OK;
}

weft_status feed_create(const feed_desc *desc, feed **feed, weft_error *error) {
  struct feed *made = *feed = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  made->desc = *desc;
  uv_sem_init(&made->stills_read, 0);
  uint32_t reading = 0;
  weft_status status = add_steps(made, &reading, error);
  while (reading--)
    uv_sem_wait(&made->stills_read);
  made->desc.earlier = NULL;
  return status == WEFT_OK && made->failure.code ? error_copy(error, &made->failure) : status;
}

void feed_destroy(feed *feed) {
  if (!feed)
    return;
  for (uint32_t i = 0; feed->buffers && i < feed->desc.plan->steps.count; i++)
    for (uint32_t slot = 0; feed->buffers[i] && slot < feed->desc.slot_count; slot++) {
      gpu_resource_release(feed->buffers[i][slot].staging);
      free(feed->buffers[i][slot].path);
    }
  uv_sem_destroy(&feed->stills_read);
  arena_free(&feed->arena);
  free(feed);
}
