/* The packets of a video's pictures, from a file or a pipe, and what its container knows to be wrong. */
#ifndef WEFT_MEDIA_FFMPEG_DEMUXER_H
#define WEFT_MEDIA_FFMPEG_DEMUXER_H

#include "media/ffmpeg/sound_tap.h"

enum { MOST_EARLY_PACKETS = 32, MOST_HELD_PACKETS = 300 };

/* Zeroed, it is closed. It may not move while it is open. */
typedef struct demuxer {
  AVFormatContext *format;
  AVStream *stream;
  sound_tap *tap;    /* of a pipe */
  bool follows_loss; /* the last packet read comes after a stretch that made no sense */

  /* The rest is its own. */
  const char *path;
  AVIOContext *piped;
  bool has_own_index, is_listening;
  int64_t complaint_at; /* the byte where it has lost its way, until a packet follows; else 0 */
  bool ends_badly;      /* as far as it has been read */
  int64_t packet_count, last_position, last_end, last_decoded;
  AVPacket *held[MOST_HELD_PACKETS]; /* read and not yet given, in a circle */
  uint32_t held_first, held_count;
  int64_t held_bytes;
} demuxer;

/* Close it even on failure. The path or the source must outlive it. */
int demuxer_open(demuxer *demuxer, const char *path);
int demuxer_open_pipe(demuxer *demuxer, const char *path, video_source *source);
void demuxer_close(demuxer *demuxer);

/* The next packet of `stream`. False at the end, however that comes about. A pipe is read on until the sound
 * that goes with it has come, so that no writer has to wait for that. */
bool demuxer_read(demuxer *demuxer, AVPacket *packet);

/* Reads one more of the first packets, which demuxer_read then gives again. NULL if there is no more room. */
const AVPacket *demuxer_peek(demuxer *demuxer);

/* Whether the container's own index has this packet beyond the end of the file. */
bool demuxer_lacks(const demuxer *demuxer, const AVIndexEntry *entry);

/* Whether more should have followed. For one that has been read from its start to its end. */
bool demuxer_is_cut(const demuxer *demuxer);

/* For the log: this context, which may be anyone's, has reported an error. */
void demuxer_hear(AVFormatContext *format);

#endif
