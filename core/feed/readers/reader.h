/* A reader fills a stream's cells from one kind of file. This is what it and its stream ask of each other. */
#ifndef WEFT_FEED_READERS_READER_H
#define WEFT_FEED_READERS_READER_H

#include "feed/depot.h"
#include "feed/sharing.h"
#include "media/video.h"

typedef struct stream stream;
typedef struct reader reader;

/* Only the first two are required. Those from `start` to `is_busy` are called under the lock. */
typedef struct reader_ops {
  /* The stream has this many cells. False if memory ran out. */
  bool (*add_cells)(reader *reader, uint32_t count);
  /* Has another thread fill a cell with the file's frame of this number, from 0. */
  void (*start)(reader *reader, uint32_t cell, int64_t number);
  /* Takes a start back if no thread has taken it up, and says whether it has. */
  bool (*withdraw)(reader *reader, uint32_t cell);
  /* Makes what has been started end soon. */
  void (*cancel)(reader *reader);
  /* Whether a thread may still use the reader, though every cell has ended. */
  bool (*is_busy)(const reader *reader);
  void (*close)(reader *reader);
} reader_ops;

/* The first member of each kind's own type. */
struct reader {
  const reader_ops *ops;
  stream *stream;
  int64_t frame_count;
  bool is_still;            /* its one frame is read as the graph loads */
  bool brings_memory;       /* cells have none of their own; see stream_point_cell */
  bool reads_ahead;         /* by itself, so the stream does not */
  const video_route *route; /* of a video, once that is known. Under the lock. */
};

/* Makes a reader in the stream's arena. If it sets *made, the stream closes that even on failure. */
typedef weft_status reader_opener(stream *stream, const graph_pass *pass, reader **made, weft_error *error);

/* ---- What a stream offers its reader ---- */

typedef struct stream_desc {
  depot *depot;
  arena *arena;
  const char *name; /* of the pass */
  const char *file;
  weft_plane shape;      /* of a frame; the bytes are those of all its layers */
  const sharing *shared; /* only while the reader opens */
} stream_desc;

const stream_desc *stream_describe(const stream *stream);
void *stream_cell_data(const stream *stream, uint32_t index);

/* Has a cell that is being filled upload from this memory, which must last until it is filled again. */
void stream_point_cell(stream *stream, uint32_t index, gpu_resource *staging);

/* Says what is wrong with the frame that a cell is being filled with. The run hears of it if it uses that. */
void stream_note_damage(stream *stream, uint32_t index, video_damage damage);

/* A cell has been filled or, with an `error`, could not be. Under the lock. The stream and the reader may be
 * destroyed as soon as the lock is let go. */
void stream_end_read(stream *stream, uint32_t index, const weft_error *error);

/* `to` is NULL if the reader brings memory. */
typedef weft_status frame_decoder(const reader *reader, int64_t number, void *to, weft_error *error);

/* Fills a cell on the calling thread, and ends the read. Under the lock, which it lets go of meanwhile. */
void stream_read_here(stream *stream, uint32_t index, frame_decoder *decode);

#endif
