#include "media/ffmpeg/demuxer.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

enum { PIPE_BUFFER_BYTES = 1 << 16, MOST_HELD_BYTES = 256 << 20 };

/* A frame's sound lasts past its time, and decoding and resampling it need some more. */
#define SOUND_LEAD_SECONDS 0.25

/* What an AVI file claims to hold if its writer could not go back to say. */
enum { AVI_UNKNOWN_LENGTH = 1 << 30 };

enum { AVI_MOST_TRAILING_BYTES = 16 << 20 };

/* ---- Opening ---- */

/* A video is data: a playlist may not make Weft open other files or the network. */
static int open_own_file(AVFormatContext *format, AVIOContext **stream, const char *name, int flags,
                         AVDictionary **options) {
  const demuxer *self = format->opaque;
  if (!self || !self->path || strcmp(name, format->url) != 0)
    return AVERROR(EPERM);
  char url[PATH_MAX + 8];
  snprintf(url, sizeof url, "file:%s", self->path);
  return avio_open2(stream, url, flags, NULL, options);
}

/* FFmpeg would take a name with % or * in it for a pattern, so it is told only the ending. */
static void plain_name(const char *path, char *name, size_t bytes) {
  const char *ending = path ? strrchr(path, '.') : NULL;
  snprintf(name, bytes, "video%s", ending && !strpbrk(ending, "/%*?:") ? ending : "");
}

static bool is_kind(const demuxer *self, const char *names) {
  return av_match_name(self->format->iformat->name, names);
}

/* Returns the index of the picture stream. */
static int open_format(demuxer *self) {
  if (!(self->format = avformat_alloc_context()))
    return AVERROR(ENOMEM);
  char name[32];
  plain_name(self->path, name, sizeof name);
  self->format->opaque = self;
  self->format->pb = self->piped;
  self->format->io_open = open_own_file;
  /* This has an AVI file read by its index. Else a chunk with a spoilt header is skipped without a word. */
  self->format->flags |= self->path ? AVFMT_FLAG_SORT_DTS : 0;
  self->format->protocol_whitelist = av_strdup(self->path ? "file" : "none");
  AV_TRY(avformat_open_input(&self->format, name, NULL, NULL));
  /* FFmpeg misreads some kinds of still. */
  if (is_kind(self, "concat,hls,dash,imf,tty,image2") ||
      (self->path && strstr(self->format->iformat->name, "_pipe")))
    return AVERROR_DEMUXER_NOT_FOUND;
  for (unsigned i = 0; i < self->format->nb_streams; i++)
    self->has_own_index |= avformat_index_get_entries_count(self->format->streams[i]) > 0;
  self->is_listening = true;
  AV_TRY(avformat_find_stream_info(self->format, NULL));
  return av_find_best_stream(self->format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
}

int open_input(const char *path, AVFormatContext **format) {
  demuxer opener = {.path = path};
  int result = open_format(&opener);
  if ((*format = opener.format))
    (*format)->opaque = NULL;
  return result;
}

/* With no index to tell of a cut, one that falls in the sound shows only if that is read too. */
static int open_stream(demuxer *self) {
  int index = open_format(self);
  AV_TRY(index);
  self->stream = self->format->streams[index];
  for (unsigned i = 0; i < self->format->nb_streams; i++) {
    AVStream *each = self->format->streams[i];
    bool is_read = each == self->stream || (is_sound(each) && (self->piped || !self->has_own_index));
    each->discard = is_read ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
  return 0;
}

int demuxer_open(demuxer *self, const char *path) {
  self->path = path;
  return open_stream(self);
}

static int read_piped(void *opaque, uint8_t *to, int room) {
  video_source *source = opaque;
  size_t bytes = source->read(source, to, (size_t)room);
  return bytes ? (int)bytes : AVERROR_EOF;
}

int demuxer_open_pipe(demuxer *self, const char *path, video_source *source) {
  uint8_t *buffer = av_malloc(PIPE_BUFFER_BYTES);
  if (buffer)
    self->piped = avio_alloc_context(buffer, PIPE_BUFFER_BYTES, 0, source, read_piped, NULL, NULL);
  if (!self->piped) {
    av_free(buffer);
    return AVERROR(ENOMEM);
  }
  AV_TRY(open_stream(self));
  return tap_create(path, self->format, &self->tap);
}

void demuxer_close(demuxer *self) {
  for (uint32_t i = 0; i < MOST_HELD_PACKETS; i++)
    av_packet_free(&self->held[i]);
  tap_release(self->tap);
  avformat_close_input(&self->format);
  if (self->piped)
    av_freep((void *)&self->piped->buffer);
  avio_context_free(&self->piped);
  *self = (demuxer){0};
}

/* ---- Reading ---- */

/* FFmpeg reads ahead of its caller, so only the place says which packets a complaint falls between. */
void demuxer_hear(AVFormatContext *format) {
  demuxer *self = format->io_open == open_own_file ? format->opaque : NULL;
  if (self && self->is_listening && format->pb && !self->complaint_at)
    self->complaint_at = MAX(avio_tell(format->pb), 1);
}

static bool read_own(demuxer *self, AVPacket *packet) {
  int result;
  while ((result = av_read_frame(self->format, packet)) >= 0) {
    self->ends_badly = packet->flags & AV_PKT_FLAG_CORRUPT;
    if (packet->stream_index == self->stream->index && packet->size)
      return true;
    if (self->tap)
      tap_add(self->tap, packet);
    av_packet_unref(packet);
  }
  if (self->tap)
    tap_end(self->tap);
  self->ends_badly |= result != AVERROR_EOF;
  return false;
}

static const AVPacket *hold_next(demuxer *self) {
  AVPacket **place = &self->held[(self->held_first + self->held_count) % MOST_HELD_PACKETS];
  if (!(*place || (*place = av_packet_alloc())) || !read_own(self, *place))
    return NULL;
  self->held_count++;
  self->held_bytes += (*place)->size;
  return *place;
}

static void take_held(demuxer *self, AVPacket *packet) {
  av_packet_move_ref(packet, self->held[self->held_first]);
  self->held_first = (self->held_first + 1) % MOST_HELD_PACKETS;
  self->held_count--;
  self->held_bytes -= packet->size;
}

const AVPacket *demuxer_peek(demuxer *self) {
  return self->held_count < MOST_EARLY_PACKETS ? hold_next(self) : NULL;
}

/* The limits are for sound that has ended before its picture. */
static void catch_up_sound(demuxer *self, const AVPacket *packet) {
  double due = (double)packet->pts * av_q2d(self->stream->time_base) + SOUND_LEAD_SECONDS;
  while (!tap_reaches(self->tap, due) && self->held_count < MOST_HELD_PACKETS &&
         self->held_bytes < MOST_HELD_BYTES && hold_next(self))
    continue;
}

/* MXF has a packet for every tick, so one that is missing has been lost. */
static void count_packet(demuxer *self, const AVPacket *packet) {
  bool has_times =
      self->packet_count && packet->dts != AV_NOPTS_VALUE && self->last_decoded != AV_NOPTS_VALUE;
  int64_t lost = has_times && is_kind(self, "mxf") ? MAX(packet->dts - self->last_decoded - 1, 0) : 0;
  self->follows_loss |= lost > 0;
  self->packet_count += 1 + lost;
  self->last_decoded = packet->dts;
}

bool demuxer_read(demuxer *self, AVPacket *packet) {
  if (self->held_count)
    take_held(self, packet);
  else if (!read_own(self, packet))
    return false;
  if (self->tap && packet->pts != AV_NOPTS_VALUE)
    catch_up_sound(self, packet);
  self->follows_loss = self->complaint_at && packet->pos >= self->complaint_at;
  if (self->follows_loss)
    self->complaint_at = 0;
  count_packet(self, packet);
  if (packet->pos >= 0) {
    self->last_position = packet->pos;
    self->last_end = packet->pos + packet->size;
  }
  return true;
}

/* ---- Telling a cut from an end ---- */

bool demuxer_lacks(const demuxer *self, const AVIndexEntry *entry) {
  return !self->piped && entry->pos + entry->size > avio_size(self->format->pb);
}

static bool lacks_last_entry(const demuxer *self) {
  int count = avformat_index_get_entries_count(self->stream);
  return self->has_own_index && count &&
         demuxer_lacks(self, avformat_index_get_entry(self->stream, count - 1));
}

/* A recording may also begin within one of its cells. */
static bool ends_within_cell(const demuxer *self, int64_t end) {
  int64_t bytes = 0;
  av_opt_get_int(self->format->priv_data, "ts_packetsize", 0, &bytes);
  return bytes > 0 && end % bytes && (end - self->last_position) % bytes;
}

/* The last chunks of a whole file may be empty, and give no packets. A long file has an index for each of its
 * parts, so a cut one may have an index too; then much is left that none lists. */
static bool lacks_chunks(const demuxer *self, int64_t end) {
  int64_t claimed = self->stream->nb_frames;
  return claimed < AVI_UNKNOWN_LENGTH && self->last_decoded < claimed - 2 &&
         (!self->has_own_index || end - self->last_end > AVI_MOST_TRAILING_BYTES);
}

/* For the kinds of container whose readers in FFmpeg end without a word. */
static bool ends_quietly_cut(const demuxer *self) {
  const AVStream *stream = self->stream;
  int64_t end = self->piped ? avio_tell(self->piped) : avio_size(self->format->pb);
  if (is_kind(self, "yuv4mpegpipe"))
    return end > self->last_end;
  if (is_kind(self, "mpegts"))
    return ends_within_cell(self, end);
  if (is_kind(self, "mxf"))
    return self->packet_count < stream->duration;
  return is_kind(self, "avi") && lacks_chunks(self, end);
}

bool demuxer_is_cut(const demuxer *self) {
  return self->ends_badly || self->complaint_at || lacks_last_entry(self) || ends_quietly_cut(self);
}
