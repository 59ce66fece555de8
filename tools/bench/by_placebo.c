/* libplacebo at its lowest level: a prebuilt pl_pass, and transfers through host-mapped buffers. */
#include "device.h"

#include <libplacebo/vulkan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Each slot has its own first and last image, so that its copies can overlap other frames' passes. */
typedef struct slot {
  pl_buf input, output;
  pl_tex first, last;
} slot;

typedef struct placebo {
  const workload *work;
  pl_log log;
  pl_vulkan vulkan;
  pl_gpu gpu;
  pl_pass pass;
  pl_tex between[2];
  slot slots[FRAMES_IN_FLIGHT];
  uint32_t next; /* the slot of the next frame */
} placebo;

static void need(bool done, const char *what) {
  if (!done)
    give_up("libplacebo could not %s", what);
}

static void print_log(void *unused, enum pl_log_level level, const char *message) {
  (void)unused, (void)level;
  fprintf(stderr, "libplacebo: %s\n", message);
}

static pl_tex create_texture(const placebo *self, bool uploaded, bool downloaded) {
  int bits = self->work->halves ? 16 : 32;
  pl_fmt format =
      pl_find_fmt(self->gpu, PL_FMT_FLOAT, 4, bits, bits, PL_FMT_CAP_SAMPLEABLE | PL_FMT_CAP_STORABLE);
  need(format, "find the format");
  pl_tex texture = pl_tex_create(
      self->gpu, pl_tex_params(.w = (int)self->work->width, .h = (int)self->work->height, .format = format,
                               .sampleable = !downloaded, .storable = !uploaded, .host_writable = uploaded,
                               .host_readable = downloaded));
  need(texture, "create a texture");
  return texture;
}

static pl_buf create_buffer(const placebo *self) {
  pl_buf buffer = pl_buf_create(self->gpu, pl_buf_params(.size = image_bytes(self->work), .host_mapped = true,
                                                         .memory_type = PL_BUF_MEM_HOST));
  need(buffer, "create a mapped buffer");
  return buffer;
}

static pl_pass create_pass(const placebo *self) {
  struct pl_desc descriptors[] = {
      {.name = "src", .type = PL_DESC_SAMPLED_TEX, .binding = 0},
      {.name = "dst", .type = PL_DESC_STORAGE_IMG, .binding = 1, .access = PL_DESC_ACCESS_WRITEONLY}};
  pl_pass pass = pl_pass_create(self->gpu, pl_pass_params(.type = PL_PASS_COMPUTE, .descriptors = descriptors,
                                                          .num_descriptors = 2,
                                                          .glsl_shader = self->work->shader->glsl));
  need(pass, "compile the pass");
  return pass;
}

static placebo *open_placebo(const workload *work, int queues) {
  placebo *self = allocate(sizeof *self);
  self->work = work;
  self->log = pl_log_create(PL_API_VER, pl_log_params(.log_cb = print_log, .log_level = PL_LOG_ERR));
  struct pl_vulkan_params params = {.allow_software = true,
                                    .async_transfer = queues > 1,
                                    .async_compute = queues > 1,
                                    .queue_count = queues};
  memcpy(params.device_uuid, work->gpu->uuid, sizeof params.device_uuid);
  self->vulkan = pl_vulkan_create(self->log, &params);
  need(self->vulkan, "open the device");
  self->gpu = self->vulkan->gpu;
  self->pass = create_pass(self);
  for (int i = 0; i < 2; i++)
    self->between[i] = create_texture(self, false, false);
  for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
    self->slots[i] = (slot){create_buffer(self), create_buffer(self), create_texture(self, true, false),
                            create_texture(self, false, true)};
    pixels_fill(work, self->slots[i].input->data, i);
  }
  return self;
}

static void *open_one_queue(const workload *work) {
  return open_placebo(work, 1);
}

static void *open_two_queues(const workload *work) {
  return open_placebo(work, 2);
}

static void await(const placebo *self, const slot *frame) {
  time_t deadline = time(NULL) + PATIENCE_SECONDS;
  while (pl_buf_poll(self->gpu, frame->output, 1000000000))
    need(time(NULL) < deadline && !pl_gpu_is_failed(self->gpu), "finish a frame");
}

static void wait_for_slot(void *state) {
  const placebo *self = state;
  await(self, &self->slots[self->next]);
}

static void submit(void *state) {
  placebo *self = state;
  const workload *work = self->work;
  const slot *frame = &self->slots[self->next];
  need(pl_tex_upload(self->gpu, pl_tex_transfer_params(.tex = frame->first, .buf = frame->input)), "upload");
  for (uint32_t pass = 0; pass < work->passes; pass++) {
    struct pl_desc_binding images[] = {
        {.object = pass == 0 ? frame->first : self->between[(pass - 1) % 2]},
        {.object = pass + 1 == work->passes ? frame->last : self->between[pass % 2]}};
    pl_pass_run(self->gpu, pl_pass_run_params(.pass = self->pass, .desc_bindings = images,
                                              .compute_groups = {(int)group_count(work->width),
                                                                 (int)group_count(work->height), 1}));
  }
  need(pl_tex_download(self->gpu, pl_tex_transfer_params(.tex = frame->last, .buf = frame->output)),
       "download");
  pl_gpu_flush(self->gpu); /* also moves on to the next queue of each family */
  self->next = (self->next + 1) % FRAMES_IN_FLIGHT;
}

static void finish(void *state) {
  const placebo *self = state;
  for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++)
    await(self, &self->slots[i]);
}

static result retired(void *state) {
  const placebo *self = state;
  return (result){self->slots[self->next].output->data, self->next};
}

static void close_placebo(void *state) {
  placebo *self = state;
  for (slot *frame = self->slots; frame < self->slots + FRAMES_IN_FLIGHT; frame++) {
    pl_buf_destroy(self->gpu, &frame->input);
    pl_buf_destroy(self->gpu, &frame->output);
    pl_tex_destroy(self->gpu, &frame->first);
    pl_tex_destroy(self->gpu, &frame->last);
  }
  for (int i = 0; i < 2; i++)
    pl_tex_destroy(self->gpu, &self->between[i]);
  pl_pass_destroy(self->gpu, &self->pass);
  pl_vulkan_destroy(&self->vulkan);
  pl_log_destroy(&self->log);
  free(self);
}

#define FRAME_LOOP                                                                                           \
  .wait = wait_for_slot, .submit = submit, .finish = finish, .close = close_placebo, .retired = retired

const contender placebo_one_queue = {"libplacebo", "libplacebo, one queue", open_one_queue, FRAME_LOOP};
const contender placebo_two_queues = {"libplacebo", "libplacebo, async transfer, queue_count 2",
                                      open_two_queues, FRAME_LOOP};
