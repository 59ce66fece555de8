#include "media/ffmpeg/write/frames.h"

#include <libavutil/imgutils.h>

/* Encoders read whole blocks and whole vectors, also past a frame's edges. */
enum { ALIGNMENT = 64 };

int frame_pool_open(frame_pool *self, enum AVPixelFormat format, int width, int height) {
  *self = (frame_pool){.format = format, .width = width, .height = height};
  int bytes =
      av_image_get_buffer_size(format, FFALIGN(width, ALIGNMENT), FFALIGN(height, ALIGNMENT), ALIGNMENT);
  AV_TRY(bytes);
  self->buffers = av_buffer_pool_init((size_t)bytes + ALIGNMENT, av_buffer_allocz);
  return self->buffers ? 0 : AVERROR(ENOMEM);
}

int frame_pool_take(const frame_pool *self, AVFrame *frame) {
  if (!(frame->buf[0] = av_buffer_pool_get(self->buffers)))
    return AVERROR(ENOMEM);
  frame->format = self->format;
  frame->width = self->width;
  frame->height = self->height;
  return av_image_fill_arrays(frame->data, frame->linesize, frame->buf[0]->data, self->format,
                              FFALIGN(self->width, ALIGNMENT), FFALIGN(self->height, ALIGNMENT), ALIGNMENT);
}

void frame_pool_close(frame_pool *self) {
  av_buffer_pool_uninit(&self->buffers);
}
