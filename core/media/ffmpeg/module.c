/* The module's one symbol, and what its parts share. */
#include "media/ffmpeg/write/write.h"

#include <libavutil/avstring.h>

static _Thread_local char logged[256];

static void keep_error(void *context, int level, const char *format, va_list arguments) {
  (void)context;
  if (level <= AV_LOG_ERROR && !*logged)
    vsnprintf(logged, sizeof logged, format, arguments);
}

__attribute__((constructor)) static void quieten(void) {
  av_log_set_callback(keep_error);
}

static bool is_vague(int code) {
  return code == AVERROR(EINVAL) || code == AVERROR(ENOSYS) || code == AVERROR_EXTERNAL ||
         code == AVERROR_INVALIDDATA || code == AVERROR_PATCHWELCOME;
}

const char *reason_for(int code) {
  static _Thread_local char reason[sizeof logged];
  av_strerror(code, reason, sizeof reason);
  if (*logged && is_vague(code))
    snprintf(reason, sizeof reason, "%.*s", (int)strcspn(logged, "\n"), logged);
  *logged = '\0';
  return reason;
}

/* A video is data: a playlist may not make Weft open other files or the network. */
static int refuse_open(AVFormatContext *format, AVIOContext **stream, const char *url, int flags,
                       AVDictionary **options) {
  return strcmp(url, format->url) ? AVERROR(EPERM) : avio_open2(stream, url, flags, NULL, options);
}

int open_input(const char *path, AVFormatContext **format) {
  char url[PATH_MAX + 8];
  snprintf(url, sizeof url, "file:%s", path);
  *logged = '\0';
  if (!(*format = avformat_alloc_context()))
    return AVERROR(ENOMEM);
  (*format)->io_open = refuse_open;
  (*format)->protocol_whitelist = av_strdup("file");
  AV_TRY(avformat_open_input(format, url, NULL, NULL));
  /* FFmpeg misreads some kinds of still. */
  if (av_match_name((*format)->iformat->name, "concat,hls,dash,imf,tty,image2") ||
      strstr((*format)->iformat->name, "_pipe"))
    return AVERROR_DEMUXER_NOT_FOUND;
  AV_TRY(avformat_find_stream_info(*format, NULL));
  return av_find_best_stream(*format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
}

WEFT_API const video_module weft_video_module = {
    .open = decoder_open,
    .prepare = decoder_prepare,
    .read = decoder_read,
    .release = frame_release,
    .close = decoder_close,
    .open_hardware = encoder_hardware,
    .close_hardware = hardware_close,
    .encoding = {.describe = encoder_describe,
                 .open = encoder_open,
                 .add = encoder_add,
                 .add_shared = encoder_add_shared,
                 .flush = encoder_flush,
                 .close = encoder_close},
};
