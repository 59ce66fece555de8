#include "media/ffmpeg/write/muxer.h"

#include "base/pipe.h"

#include <fcntl.h>
#include <unistd.h>

enum { PIPE_BUFFER_BYTES = 1 << 16 };

int muxer_create(muxer *self, const AVOutputFormat *container) {
  return avformat_alloc_output_context2(&self->format, container, NULL, NULL);
}

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t *written_bytes;
#else
typedef uint8_t *written_bytes;
#endif

static int write_to_pipe(void *context, written_bytes bytes, int count) {
  const muxer *self = context;
  int failure = pipe_write(self->pipe, bytes, (size_t)count, self->timeout);
  return failure ? AVERROR(failure) : count;
}

/* QuickTime and MP4 put their index last, unless they are cut into fragments that each have their own. */
static int open_pipe(muxer *self, const video_sink *sink) {
  int copy = fcntl(sink->descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0)
    return AVERROR(errno);
  self->pipe = copy;
  self->timeout = sink->timeout;
  self->format->flush_packets = 1;
  uint8_t *buffer = av_malloc(PIPE_BUFFER_BYTES);
  if (buffer)
    self->format->pb = avio_alloc_context(buffer, PIPE_BUFFER_BYTES, true, self, NULL, write_to_pipe, NULL);
  if (!self->format->pb) {
    av_free(buffer);
    return AVERROR(ENOMEM);
  }
  AV_TRY(av_dict_set(&self->options, "frag_duration", "250000", 0));
  return av_dict_set(&self->options, "movflags", "+empty_moov+delay_moov+default_base_moof", AV_DICT_APPEND);
}

static int open_file(muxer *self, const video_sink *sink) {
  char url[32];
  snprintf(url, sizeof url, "file:/dev/fd/%d", sink->descriptor);
  return avio_open(&self->format->pb, url, AVIO_FLAG_WRITE);
}

/* A muxer leaves alone the options that are another's. */
int muxer_start(muxer *self, const video_sink *sink) {
  AV_TRY(sink->is_pipe ? open_pipe(self, sink) : open_file(self, sink));
  AV_TRY(av_dict_set(&self->options, "plays", "0", 0)); /* APNG loops for ever, as GIF does */
  return avformat_write_header(self->format, &self->options);
}

int muxer_finish(muxer *self) {
  AV_TRY(av_write_trailer(self->format));
  return self->pipe ? 0 : avio_closep(&self->format->pb);
}

void muxer_close(muxer *self) {
  if (self->format && self->pipe && self->format->pb) {
    av_freep(&self->format->pb->buffer);
    avio_context_free(&self->format->pb);
  }
  if (self->format)
    avio_closep(&self->format->pb);
  if (self->pipe)
    close(self->pipe);
  avformat_free_context(self->format);
  av_dict_free(&self->options);
}
