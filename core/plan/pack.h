/* Packing blocks into the least address space, when only some pairs must stay apart. */
#ifndef WEFT_PLAN_PACK_H
#define WEFT_PLAN_PACK_H

#include "base/arena.h"

typedef struct pack_block {
  uint64_t bytes, alignment; /* the alignment is a power of two */
  uint64_t offset;           /* the result */
  uint32_t *rivals;          /* the blocks that it may not overlap; the relation is mutual */
  uint32_t rival_count;
} pack_block;

typedef struct pack_problem {
  pack_block *blocks; /* roughly in order of time, so that rivals lie near each other */
  uint32_t count;
  uint64_t goal;    /* the search ends with a packing this low */
  uint64_t segment; /* no block may straddle a multiple of this, nor be larger */
} pack_problem;

/* Sets every offset. Returns false if memory ran out. */
bool pack_blocks(const pack_problem *problem, arena *scratch);

/* The lowest offset from `from` at which a block may stand. Alignment counts from the start of a segment. */
static inline uint64_t pack_align(const pack_block *block, uint64_t from, uint64_t segment) {
  uint64_t start = from < segment ? 0 : from - from % segment;
  uint64_t within = (from - start + block->alignment - 1) & ~(block->alignment - 1);
  return start + (within + block->bytes <= segment ? within : segment);
}

#endif
