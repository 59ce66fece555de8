/* The sound of one file, put into another. Each of its audio streams becomes a track, copied or encoded. */
#ifndef WEFT_MEDIA_FFMPEG_WRITE_SOUND_H
#define WEFT_MEDIA_FFMPEG_WRITE_SOUND_H

#include "media/ffmpeg/sound_tap.h"
#include "media/ffmpeg/write/write.h"

/* ---- sound_source.c ---- */

/* How far a whole clip's sound may reach past its picture: encoders pad it, and cameras stop it late. */
#define SOUND_OVERHANG_SECONDS 0.1

/* One audio stream. Each of a file has a demuxer of its own, so it does not matter how they are interleaved.
 */
typedef struct sound_source {
  const char *path;
  unsigned place;
  AVFormatContext *format; /* of a file */
  sound_tap *tap;          /* of a pipe */
  int64_t tap_cursor;
  const AVStream *stream;
  const AVStream *picture; /* NULL if the file has none */
  double origin;           /* the time of the file's first frame, or with no picture of its first sample */
  bool may_jump;           /* its clock may be set anew */
  AVPacket *packet;
} sound_source;

/* How many audio streams a file has, or a pipe that is being read. Any other pipe is AVERROR(ESPIPE). */
int count_sounds(const char *path);

/* Opens the one that has `place` others before it. Close it even on failure. The path must outlive it. */
int source_open(sound_source *source, const char *path, unsigned place);

/* Reads the stream's next packet into `packet`. AVERROR(EAGAIN) if a pipe has not sent it yet. */
int source_read(sound_source *source);

/* Free *decoder even on failure. */
int source_open_decoder(const sound_source *source, AVCodecContext **decoder);

/* Whether a video of this many seconds, from the origin on, is known to cut nothing off. */
bool source_fits(const sound_source *source, double seconds);

/* Whether all of it decodes, with no packet spoilt or out of order. For that it opens the file again. */
bool source_is_whole(const sound_source *source);
void source_close(sound_source *source);

/* ---- samples.c ---- */

/* A source's samples as an encoder takes them, by their places in the video's sound. */
typedef struct sample_reader sample_reader;

/* Place 0 is `start` seconds after the source's origin. Destroy *reader even on failure. */
int samples_create(sound_source *source, const AVCodecContext *encoder, double start, sample_reader **reader);

/* Fills the frame from the place `frame->pts` on, which is later at each call. What the source lacks is
 * silence. */
int samples_read(sample_reader *reader, AVFrame *frame);

/* The first place at which the source could not be decoded; else negative. */
int64_t samples_damaged_at(const sample_reader *reader);

/* The place after the last sample that has been decoded. */
int64_t samples_end(const sample_reader *reader);
void samples_destroy(sample_reader *reader);

/* ---- sound_codec.c ---- */

bool holds_sound(const AVOutputFormat *container);
bool holds_as_it_is(const AVOutputFormat *container, const AVCodecParameters *sound);
bool is_lossless_sound(enum AVCodecID codec);

/* Opens the encoder that suits the container and the sound. Free *encoder even on failure. */
int open_sound_encoder(const AVOutputFormat *container, const AVCodecParameters *sound,
                       AVCodecContext **encoder);

/* ---- sound.c ---- */

enum { MOST_SOUND_TRACKS = 64 };

typedef struct sound_track {
  sound_source source;
  AVStream *stream;
  bool is_packet_held; /* when copied: the source's has been read, and is not yet due */
  double copied_end;   /* in seconds */
  AVCodecContext *encoder;
  sample_reader *samples;
  AVFrame *frame;
  AVPacket *packet;
  int64_t encoded; /* how many samples */
} sound_track;

/* Zeroed, it is none. */
typedef struct sound {
  AVFormatContext *to;
  sound_track tracks[MOST_SOUND_TRACKS];
  unsigned count;
} sound;

/* Adds its streams to `to`. `seconds` is the video's length, or 0 if that is not known. */
weft_status sound_open(sound *sound, const weft_video_desc *desc, double seconds, AVFormatContext *to,
                       weft_error *error);
int sound_write_until(sound *sound, double seconds);
int sound_finish(sound *sound, double seconds);

/* How many seconds into the video some could first not be decoded; else negative. */
double sound_damaged_at(const sound *sound);

/* How many seconds into a finished video the longest track's source lasts, or more if it outlasts that. */
double sound_end(const sound *sound);
void sound_close(sound *sound);

#endif
