/* Largest first, each at the lowest offset that its rivals leave free. */
#include "plan/pack.h"

#include <stdlib.h>

#define UNPLACED UINT64_MAX

typedef struct span {
  uint64_t from, to;
} span;

static int by_start(const void *a, const void *b) {
  const span *x = a, *y = b;
  return x->from != y->from ? (x->from < y->from ? -1 : 1) : (x->to > y->to) - (x->to < y->to);
}

bool pack_blocks(const pack_problem *problem, arena *scratch) {
  span *order = ARENA_NEW(scratch, span, problem->count), *taken = ARENA_NEW(scratch, span, problem->count);
  if (!order || !taken)
    return false;
  for (uint32_t i = 0; i < problem->count; i++) {
    order[i] = (span){~problem->blocks[i].bytes, i};
    problem->blocks[i].offset = UNPLACED;
  }
  qsort(order, problem->count, sizeof *order, by_start);
  for (uint32_t i = 0; i < problem->count; i++) {
    pack_block *block = &problem->blocks[order[i].to];
    uint32_t count = 0;
    for (uint32_t j = 0; j < block->rival_count; j++) {
      const pack_block *rival = &problem->blocks[block->rivals[j]];
      if (rival->offset != UNPLACED)
        taken[count++] = (span){rival->offset, rival->offset + rival->bytes};
    }
    qsort(taken, count, sizeof *taken, by_start);
    block->offset = 0;
    for (uint32_t j = 0; j < count && block->offset + block->bytes > taken[j].from; j++)
      if (taken[j].to > block->offset)
        block->offset = pack_align(block, taken[j].to, problem->segment);
  }
  return true;
}
