/* weft-bench-codecs PLATE CG FIRST MASTER.y4m REVIEW.y4m FOLDER THREADS: the codecs of graphs/dailies with
 * nothing between them. All at once, THREADS threads read the shot's pictures and drop them, and libavcodec
 * encodes the two videos straight from memory. It prints the seconds that they take. */
#include "timing.h"

#include <weft/weft.h>

#include <fcntl.h>
#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_THREADS = 64, CG_LAYERS = 3, MARKER_BYTES = sizeof "FRAME\n" - 1 };

typedef struct shot {
  const char *plate, *cg;
  int64_t first, count;
  atomic_int next;
} shot;

typedef struct encoding {
  const char *encoder, *options;
  enum AVPixelFormat format;
  int width, height;
  uint8_t *frames;
  int64_t stride, count;
  FILE *to;
} encoding;

static weft_plane plane_for(const char *pattern, const weft_picture_layer *layer) {
  weft_picture_info info;
  need(!weft_picture_probe_layer(pattern, layer, &info, NULL, NULL, NULL), "probe a picture");
  weft_plane plane = {.width = info.width, .height = info.height, .layers = 1, .format = info.format};
  plane.bytes = weft_format_bytes(info.format, info.width, info.height);
  plane.data = malloc(plane.bytes);
  need(plane.data, "get memory");
  return plane;
}

static void read_file(const char *pattern, int64_t number, const weft_picture_layer *layers,
                      const weft_plane *planes, uint32_t count) {
  char path[PATH_MAX];
  weft_sequence_path(pattern, number, path, sizeof path);
  need(!weft_picture_read_layers(path, layers, planes, count, NULL), "read a picture");
}

static void *read_pictures(void *argument) {
  static const weft_picture_layer layers[CG_LAYERS] = {{0}, {.name = "diffuse"}, {.name = "specular"}};
  shot *shot = argument;
  weft_plane plate = plane_for(shot->plate, layers), cg[CG_LAYERS];
  for (int i = 0; i < CG_LAYERS; i++)
    cg[i] = plane_for(shot->cg, &layers[i]);
  for (int index; (index = shot->next++) < shot->count;) {
    read_file(shot->plate, shot->first + index, layers, &plate, 1);
    read_file(shot->cg, shot->first + index, layers, cg, CG_LAYERS);
  }
  free(plate.data);
  for (int i = 0; i < CG_LAYERS; i++)
    free(cg[i].data);
  return NULL;
}

static void map_frames(encoding *job, const char *path) {
  int file = open(path, O_RDONLY);
  off_t bytes = lseek(file, 0, SEEK_END);
  char *data = mmap(NULL, (size_t)bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  need(data != MAP_FAILED, "map a Y4M file");
  close(file);
  job->width = (int)strtol(strstr(data, " W") + 2, NULL, 10);
  job->height = (int)strtol(strstr(data, " H") + 2, NULL, 10);
  char *body = strchr(data, '\n') + 1;
  job->frames = (uint8_t *)body + MARKER_BYTES;
  job->stride = av_image_get_buffer_size(job->format, job->width, job->height, 1) + MARKER_BYTES;
  job->count = (data + bytes - body) / job->stride;
}

static AVCodecContext *open_codec(const encoding *job) {
  const AVCodec *encoder = avcodec_find_encoder_by_name(job->encoder);
  AVCodecContext *codec = avcodec_alloc_context3(encoder);
  need(encoder && codec, "find an encoder");
  codec->width = job->width;
  codec->height = job->height;
  codec->pix_fmt = job->format;
  codec->time_base = (AVRational){1, 24};
  codec->thread_count = 0;
  AVDictionary *options = NULL;
  av_dict_parse_string(&options, job->options, "=", ":", 0);
  need(avcodec_open2(codec, encoder, &options) >= 0 && !av_dict_count(options), "open an encoder");
  return codec;
}

static void keep_mapped(void *opaque, uint8_t *data) { /* NOLINT(readability-non-const-parameter) */
  (void)opaque;
  (void)data;
}

static void point_at(AVFrame *frame, const encoding *job, int64_t index) {
  uint8_t *data = job->frames + index * job->stride;
  frame->format = job->format;
  frame->width = job->width;
  frame->height = job->height;
  frame->pts = index;
  frame->buf[0] = av_buffer_create(data, (size_t)job->stride, keep_mapped, NULL, AV_BUFFER_FLAG_READONLY);
  av_image_fill_arrays(frame->data, frame->linesize, data, job->format, job->width, job->height, 1);
}

static void *encode(void *argument) {
  const encoding *job = argument;
  AVCodecContext *codec = open_codec(job);
  AVFrame *frame = av_frame_alloc();
  AVPacket *packet = av_packet_alloc();
  for (int64_t index = 0; index <= job->count; index++, av_frame_unref(frame)) {
    if (index < job->count)
      point_at(frame, job, index);
    need(avcodec_send_frame(codec, index < job->count ? frame : NULL) >= 0, "encode");
    while (avcodec_receive_packet(codec, packet) >= 0)
      need(fwrite(packet->data, (size_t)packet->size, 1, job->to) == 1, "write");
  }
  need(!fclose(job->to), "write");
  return NULL;
}

int main(int count, char **words) {
  need(count == 8, "run: see the top of its source for what it takes");
  av_log_set_level(AV_LOG_ERROR);
  encoding jobs[] = {{.encoder = "prores_ks", .options = "profile=hq", .format = AV_PIX_FMT_YUV422P10LE},
                     {.encoder = "libx264", .options = "crf=18", .format = AV_PIX_FMT_YUV420P}};
  for (int i = 0; i < 2; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.packets", words[6], jobs[i].encoder);
    need((jobs[i].to = fopen(path, "wb")), "make a file");
    map_frames(&jobs[i], words[4 + i]);
  }
  shot shot = {.plate = words[1], .cg = words[2], .first = strtol(words[3], NULL, 10), .count = jobs->count};
  long readers = strtol(words[7], NULL, 10);
  need(readers >= 1 && readers <= MOST_THREADS, "run so many threads");
  pthread_t threads[2 + MOST_THREADS];
  double start = now();
  for (int i = 0; i < 2 + readers; i++)
    need(!pthread_create(&threads[i], NULL, i < 2 ? encode : read_pictures, i < 2 ? &jobs[i] : (void *)&shot),
         "start a thread");
  for (int i = 0; i < 2 + readers; i++)
    pthread_join(threads[i], NULL);
  printf("%.3f\n", now() - start);
  return 0;
}
