/* weft-bench-decoding FILE cuda|vulkan|software THREADS [COPIES]: libavcodec alone, which drops each frame
 * where it was decoded. It prints each copy's frames a second, once the first 30 are out of the way. */
#include "timing.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <pthread.h>

enum { WARM_FRAMES = 30, MOST_COPIES = 16 };

typedef struct job {
  const char *path;
  AVBufferRef *hardware;
  int threads;
  int frames;
  double warm_at, ended_at;
} job;

static AVCodecContext *open_codec(const job *job, const AVStream *stream) {
  const AVCodec *decoder = avcodec_find_decoder(stream->codecpar->codec_id);
  AVCodecContext *codec = avcodec_alloc_context3(decoder);
  need(codec && avcodec_parameters_to_context(codec, stream->codecpar) >= 0, "set up the decoder");
  codec->thread_count = job->threads;
  codec->hw_device_ctx = job->hardware ? av_buffer_ref(job->hardware) : NULL;
  need(avcodec_open2(codec, decoder, NULL) >= 0, "open the decoder");
  return codec;
}

static void drain(job *job, AVCodecContext *codec, AVFrame *frame) {
  while (avcodec_receive_frame(codec, frame) >= 0) {
    need(!job->hardware == !frame->hw_frames_ctx, "decode on the hardware");
    job->ended_at = now();
    if (++job->frames == WARM_FRAMES)
      job->warm_at = job->ended_at;
    av_frame_unref(frame);
  }
}

static void *decode(void *argument) {
  job *job = argument;
  AVFormatContext *format = NULL;
  need(avformat_open_input(&format, job->path, NULL, NULL) >= 0, "open the file");
  AVCodecContext *codec = open_codec(job, format->streams[0]);
  AVPacket *packet = av_packet_alloc();
  AVFrame *frame = av_frame_alloc();
  for (bool more = true; more; av_packet_unref(packet)) {
    more = av_read_frame(format, packet) >= 0;
    need(avcodec_send_packet(codec, more ? packet : NULL) >= 0, "decode");
    drain(job, codec, frame);
  }
  av_frame_free(&frame);
  av_packet_free(&packet);
  avcodec_free_context(&codec);
  avformat_close_input(&format);
  return NULL;
}

int main(int count, char **words) {
  need(count >= 4, "run: name a file, a decoder and a number of threads");
  long copies = count > 4 ? strtol(words[4], NULL, 10) : 1;
  need(copies >= 1 && copies <= MOST_COPIES, "run so many copies");
  enum AVHWDeviceType type = av_hwdevice_find_type_by_name(words[2]);
  job jobs[MOST_COPIES];
  pthread_t threads[MOST_COPIES];
  for (int i = 0; i < copies; i++) {
    jobs[i] = (job){.path = words[1], .threads = (int)strtol(words[3], NULL, 10)};
    need(!type || av_hwdevice_ctx_create(&jobs[i].hardware, type, NULL, NULL, 0) >= 0, "open the hardware");
  }
  for (int i = 0; i < copies; i++)
    need(!pthread_create(&threads[i], NULL, decode, &jobs[i]), "start a thread");
  for (int i = 0; i < copies; i++) {
    pthread_join(threads[i], NULL);
    av_buffer_unref(&jobs[i].hardware);
    printf("%.1f\n", (jobs[i].frames - WARM_FRAMES) / (jobs[i].ended_at - jobs[i].warm_at));
  }
  return 0;
}
