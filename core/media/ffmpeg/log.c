/* FFmpeg's log, which is never printed. It is often the only place where FFmpeg tells of a fault. */
#include "media/ffmpeg/demuxer.h"
#include "media/ffmpeg/flaws.h"

static _Thread_local char logged[256];

static void hear(void *context, int level, const char *format, va_list arguments) {
  const AVClass *class = context && level <= AV_LOG_INFO ? *(const AVClass **)context : NULL;
  if (class == avcodec_get_class())
    flaws_hear(context, level, format);
  if (class == avformat_get_class() && level <= AV_LOG_ERROR)
    demuxer_hear(context);
  if (level <= AV_LOG_ERROR && !*logged)
    vsnprintf(logged, sizeof logged, format, arguments);
}

__attribute__((constructor)) static void quieten(void) {
  av_log_set_callback(hear);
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
