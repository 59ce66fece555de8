/* Largest first, each at the lowest offset that its rivals leave free. Then, wherever that rises above the
 * goal, the blocks around the spot are laid again, with whichever one sticks out moved up the order. */
#include "plan/fit.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

#define UNPLACED UINT64_MAX

enum {
  FEW_RIVALS = 12,
  CROWDED = 64,
  REACH = 24,         /* blocks on each side of a spot that are laid again */
  TRIES = 100,        /* orders for one spot */
  EFFORT = 60000,     /* rivals that all repairs together may look at, ... */
  EFFORT_A_BLOCK = 40 /* ... and this many more for each block */
};

typedef struct span {
  uint64_t from, to;
} span;

typedef struct fitter {
  const fit_problem *problem;
  span *gathered, *scattered;
  uint32_t *buckets;
  int64_t effort;
  uint32_t dice;
} fitter;

static int by_start(const void *a, const void *b) {
  const span *x = a, *y = b;
  return x->from != y->from ? (x->from < y->from ? -1 : 1) : (x->to > y->to) - (x->to < y->to);
}

/* Scatters the spans into about as many buckets, which leaves them nearly in order. Returns false if one
 * bucket is too full for that. */
static bool scatter(const fitter *fitter, uint32_t count, uint64_t highest) {
  uint32_t *starts = memset(fitter->buckets, 0, (count + 1) * sizeof *starts), fullest = 0;
  int shift = 0;
  while (highest >> shift >= count)
    shift++;
  for (uint32_t i = 0; i < count; i++)
    starts[(fitter->gathered[i].from >> shift) + 1]++;
  for (uint32_t i = 1; i <= count; i++) {
    fullest = MAX(fullest, starts[i]);
    starts[i] += starts[i - 1];
  }
  for (uint32_t i = 0; i < count; i++)
    fitter->scattered[starts[fitter->gathered[i].from >> shift]++] = fitter->gathered[i];
  return fullest <= CROWDED;
}

/* The sort is most of the planner's time on a wide graph, so it is not left to qsort. */
static const span *sort_gathered(const fitter *fitter, uint32_t count, uint64_t highest) {
  span *spans = count <= FEW_RIVALS ? fitter->gathered : fitter->scattered;
  if (count > FEW_RIVALS && !scatter(fitter, count, highest))
    qsort(spans, count, sizeof *spans, by_start);
  for (uint32_t i = 1; i < count; i++) {
    span moving = spans[i];
    uint32_t at = i;
    for (; at && spans[at - 1].from > moving.from; at--)
      spans[at] = spans[at - 1];
    spans[at] = moving;
  }
  return spans;
}

/* Returns where the block ends. */
static uint64_t lay(fitter *fitter, fit_block *block) {
  uint32_t count = 0;
  uint64_t highest = 0;
  for (uint32_t i = 0; i < block->rival_count; i++) {
    const fit_block *rival = &fitter->problem->blocks[block->rivals[i]];
    fitter->gathered[count] = (span){rival->offset, rival->offset + rival->bytes};
    count += rival->offset != UNPLACED;
    highest = MAX(highest, rival->offset + 1);
  }
  const span *taken = sort_gathered(fitter, count, highest);
  uint64_t offset = 0;
  for (uint32_t i = 0; i < count && offset + block->bytes > taken[i].from; i++)
    if (taken[i].to > offset)
      offset = fit_align(block, taken[i].to, fitter->problem->heap_size);
  fitter->effort -= block->rival_count + 1;
  block->offset = offset;
  return offset + block->bytes;
}

/* Largest first. Each entry's `from` is its key, and its `to` a block's index. */
static void order_by_size(const fit_block *blocks, uint32_t first, uint32_t count, span *order) {
  bool sorted = true;
  for (uint32_t i = 0; i < count; i++) {
    order[i] = (span){~blocks[first + i].bytes, first + i};
    sorted &= !i || order[i - 1].from <= order[i].from;
  }
  if (!sorted)
    qsort(order, count, sizeof *order, by_start);
}

/* The generator has a fixed seed, so that a graph always gets the same plan. */
static uint32_t roll(fitter *fitter, uint32_t sides) {
  fitter->dice = fitter->dice * 1664525 + 1013904223;
  return (fitter->dice >> 16) % sides;
}

typedef struct spot {
  fit_block *blocks; /* all of them */
  uint32_t count;
  span order[2 * REACH + 1];
  uint64_t best[2 * REACH + 1], top; /* offsets from the first block of the spot, and where they reach */
} spot;

/* Lays the order from `from` on, until a block ends as high as the best so far. Returns the place in the
 * order of the highest, and sets *top to its end. */
static uint32_t try_order(fitter *fitter, spot *spot, uint32_t from, uint64_t *top) {
  uint32_t highest = 0;
  for (uint32_t i = from; i < spot->count; i++)
    spot->blocks[spot->order[i].to].offset = UNPLACED;
  *top = 0;
  for (uint32_t i = 0; i < spot->count && *top < spot->top; i++) {
    fit_block *block = &spot->blocks[spot->order[i].to];
    uint64_t end = i < from ? block->offset + block->bytes : lay(fitter, block);
    highest = end > *top ? i : highest;
    *top = MAX(*top, end);
  }
  return highest;
}

/* Returns where the blocks around `middle` reach once they are as near `goal` as they will go. */
static uint64_t repair(fitter *fitter, uint32_t middle, uint64_t goal) {
  uint32_t first = middle - MIN(middle, REACH);
  spot spot = {fitter->problem->blocks, .count = MIN(middle + REACH + 1, fitter->problem->count) - first};
  fit_block *around = spot.blocks + first;
  order_by_size(spot.blocks, first, spot.count, spot.order);
  for (uint32_t i = 0; i < spot.count; i++) {
    spot.best[i] = around[i].offset;
    spot.top = MAX(spot.top, around[i].offset + around[i].bytes);
  }
  for (uint32_t try = 0, from = 0; try < TRIES && spot.top > goal && fitter->effort > 0; try++) {
    uint64_t top;
    uint32_t highest = try_order(fitter, &spot, from, &top);
    for (uint32_t i = 0; top < spot.top && i < spot.count; i++)
      spot.best[i] = around[i].offset;
    spot.top = MIN(spot.top, top);
    span moved = spot.order[highest];
    from = roll(fitter, MAX(highest, 1));
    memmove(&spot.order[from + 1], &spot.order[from], (highest - from) * sizeof moved);
    spot.order[from] = moved;
  }
  for (uint32_t i = 0; i < spot.count; i++)
    around[i].offset = spot.best[i];
  return spot.top;
}

bool fit_blocks(const fit_problem *problem, arena *scratch) {
  uint32_t most = 0;
  for (uint32_t i = 0; i < problem->count; i++) {
    problem->blocks[i].offset = UNPLACED;
    most = MAX(most, problem->blocks[i].rival_count);
  }
  span *order = ARENA_NEW(scratch, span, problem->count);
  fitter fitter = {.problem = problem,
                   .gathered = ARENA_NEW(scratch, span, most + 1),
                   .scattered = ARENA_NEW(scratch, span, most),
                   .buckets = ARENA_NEW(scratch, uint32_t, most + 1),
                   .dice = 1};
  if (scratch->failed)
    return false;
  order_by_size(problem->blocks, 0, problem->count, order);
  for (uint32_t i = 0; i < problem->count; i++)
    lay(&fitter, &problem->blocks[order[i].to]);
  fitter.effort = EFFORT + (int64_t)EFFORT_A_BLOCK * problem->count;
  uint64_t goal = problem->goal;
  for (uint32_t i = 0; i < problem->count && fitter.effort > 0; i++)
    if (problem->blocks[i].offset + problem->blocks[i].bytes > goal) {
      uint64_t reached = repair(&fitter, i, goal);
      goal = MAX(goal, reached);
    }
  return true;
}
