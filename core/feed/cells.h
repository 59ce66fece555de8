/* Which of a file's frames each cell of a stream is to hold. Under the lock. */
#ifndef WEFT_FEED_CELLS_H
#define WEFT_FEED_CELLS_H

#include "feed/readers/reader.h"
#include "feed/transfer.h"

enum { CELL_EMPTY = -1 };

typedef struct cell {
  gpu_resource *staging;
  int64_t number;      /* of the file's frame that it holds or is being filled with, or CELL_EMPTY */
  uint64_t awaited_by; /* the serial of the first frame to ask for that; 0 while it is only read ahead */
  uint64_t used_by;    /* and of the last */
  double started;
  video_damage damage;
  atomic_bool busy;
} cell;

typedef struct cell_pool {
  reader *reader;
  cell *cells;
  uint32_t count;
  uint32_t lookahead;
  const int64_t *leads; /* of the stream's taps, as in `sharing` */
  uint32_t lead_count;
  int64_t start,
      step; /* the number that the earliest tap last took, and how far that was from the one before */
} cell_pool;

/* How many cells give every tap of every frame in flight its own, however the frames jump. */
uint32_t cells_needed(const cell_pool *pool, uint32_t slot_count);

/* A file holds its first frame before its start, and its last after its end. */
int64_t cells_nearest(const cell_pool *pool, int64_t number);

/* Has the reader fill a vacant cell. */
void cells_start(cell_pool *pool, cell *cell, int64_t number);

/* Gives a frame a cell for each tap, the earliest of which takes the number `start`, and reads on. */
void cells_serve(cell_pool *pool, const transfer_frame *frame, int64_t start);

/* That frame's cell for one tap. */
cell *cells_served(const cell_pool *pool, int64_t lead);

#endif
