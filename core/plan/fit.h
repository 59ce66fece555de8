/* Fitting blocks into the least address space, when only some pairs must stay apart. */
#ifndef WEFT_PLAN_FIT_H
#define WEFT_PLAN_FIT_H

#include "base/arena.h"

typedef struct fit_block {
  uint64_t bytes, alignment; /* the alignment is a power of two */
  uint64_t offset;           /* the result */
  uint32_t *rivals;          /* the blocks that it may not overlap; the relation is mutual */
  uint32_t rival_count;
} fit_block;

typedef struct fit_problem {
  fit_block *blocks; /* roughly in order of time, so that rivals lie near each other */
  uint32_t count;
  uint64_t goal; /* the search ends once all the blocks end this low */
  uint64_t
      heap_size; /* the space is cut into heaps: no block may straddle a multiple of this, nor be larger */
} fit_problem;

/* Sets every offset. Returns false if memory ran out. */
bool fit_blocks(const fit_problem *problem, arena *scratch);

/* The lowest offset from `from` at which a block may stand. Alignment counts from the start of a heap. */
static inline uint64_t fit_align(const fit_block *block, uint64_t from, uint64_t heap_size) {
  uint64_t start = from < heap_size ? 0 : from - from % heap_size;
  uint64_t within = (from - start + block->alignment - 1) & ~(block->alignment - 1);
  return start + (within + block->bytes <= heap_size ? within : heap_size);
}

#endif
