/* A frame crosses from one of FFmpeg's Vulkan devices to another, through memory that Weft's has exported.
 * This is the way of Vulkan Video and of VA-API, short of their codecs, and any driver can take it. */
#include "check.h"
#include "gpu/gpu.h"

#include <libavutil/hwcontext.h>

enum { WIDTH = 50, HEIGHT = 34, STRIDE = 64, HEADER = 64, CHROMA = HEADER + STRIDE * HEIGHT, BYTES = 4096 };

/* The frame comes back this many rows of luma short. */
enum { SKIPPED = 4 };

static uint8_t sample(int plane, int x, int y) {
  return (uint8_t)(plane * 101 + x * 3 + y * 7);
}

static AVFrame *plain_frame(int height) {
  AVFrame *frame = av_frame_alloc();
  frame->format = AV_PIX_FMT_NV12;
  frame->width = WIDTH;
  frame->height = height;
  CHECK(av_frame_get_buffer(frame, 0) == 0);
  return frame;
}

static AVFrame *device_frame(const frame_copier *copier, int height) {
  AVBufferRef *pool = av_hwframe_ctx_alloc(copier->device);
  AVHWFramesContext *frames = (AVHWFramesContext *)pool->data;
  frames->format = AV_PIX_FMT_VULKAN;
  frames->sw_format = AV_PIX_FMT_NV12;
  frames->width = WIDTH;
  frames->height = height;
  AVFrame *frame = av_frame_alloc();
  CHECK(av_hwframe_ctx_init(pool) == 0 && av_hwframe_get_buffer(pool, frame, 0) == 0);
  av_buffer_unref(&pool);
  return frame;
}

/* All of the frame in the memory but its first rows. */
static frame_copy rows_from(uint32_t row, AVFrame *frame) {
  return (frame_copy){
      .frame = frame,
      .plane_count = 2,
      .planes = {{HEADER + row * STRIDE, STRIDE, 1, WIDTH, HEIGHT - row},
                 {CHROMA + row / 2 * STRIDE, STRIDE, 2, WIDTH / 2, (HEIGHT - row) / 2}},
  };
}

static void copy_through(frame_copier *copier, const gpu_resource *buffer, frame_copy copy) {
  int descriptor = -1;
  CHECK(gpu_export(buffer, &descriptor, NULL) == WEFT_OK);
  if (CHECK(copier->import(copier, descriptor, gpu_exportable_allocation(buffer), &copy.memory) == 0))
    CHECK(copier->copy(copier, &copy) == 0);
  copier->forget(copier, copy.memory);
}

static void send_frame(frame_copier *copier, const gpu_resource *buffer) {
  static const uint8_t header[HEADER];
  AVFrame *plain = plain_frame(HEIGHT);
  AVFrame *frame = device_frame(copier, HEIGHT);
  for (int plane = 0; plane < 2; plane++)
    for (int y = 0; y < HEIGHT >> plane; y++)
      for (int x = 0; x < WIDTH; x++)
        plain->data[plane][y * plain->linesize[plane] + x] = sample(plane, x, y);
  CHECK(av_hwframe_transfer_data(frame, plain, 0) == 0);
  frame_copy copy = rows_from(0, frame);
  copy.header = header;
  copy.header_bytes = HEADER;
  copy_through(copier, buffer, copy);
  av_frame_free(&frame);
  av_frame_free(&plain);
}

static void receive_frame(frame_copier *copier, const gpu_resource *buffer) {
  AVFrame *plain = plain_frame(HEIGHT - SKIPPED);
  AVFrame *frame = device_frame(copier, HEIGHT - SKIPPED);
  frame_copy copy = rows_from(SKIPPED, frame);
  copy.to_frame = true;
  copy_through(copier, buffer, copy);
  CHECK(av_hwframe_transfer_data(plain, frame, 0) == 0);
  int wrong = 0;
  for (int plane = 0; plane < 2; plane++)
    for (int y = 0; y < (HEIGHT - SKIPPED) >> plane; y++)
      for (int x = 0; x < WIDTH; x++)
        wrong +=
            plain->data[plane][y * plain->linesize[plane] + x] != sample(plane, x, y + (SKIPPED >> plane));
  CHECK(wrong == 0);
  av_frame_free(&frame);
  av_frame_free(&plain);
}

static void cross(const gpu_identity *gpu, const gpu_resource *buffer) {
  frame_copier *sender = gpu_open_copier(gpu);
  frame_copier *receiver = gpu_open_copier(gpu);
  if (!CHECK(sender && receiver))
    return;
  send_frame(sender, buffer);
  receive_frame(receiver, buffer);
  sender->close(sender);
  receiver->close(receiver);
}

int main(void) {
  weft_device *device = NULL;
  gpu_resource *buffer = NULL;
  if (!CHECK(weft_device_create(NULL, &device, NULL) == WEFT_OK))
    return check_summary();
  gpu_identity gpu = gpu_identify(device);
  if (CHECK(gpu_can_export(device) && gpu_exportable_create(device, BYTES, &buffer, NULL) == WEFT_OK))
    cross(&gpu, buffer);
  gpu.device_id[0] ^= 1;
  CHECK(gpu_open_copier(&gpu) == NULL);
  gpu_resource_release(buffer);
  weft_device_destroy(device);
  return check_summary();
}
