#include "feed/cells.h"

#include "base/clock.h"

void cells_start(cell_pool *pool, cell *cell, int64_t number) {
  cell->number = number;
  cell->awaited_by = 0;
  cell->damage.kind = DAMAGE_NONE;
  cell->started = clock_seconds();
  cell->busy = true;
  pool->reader->ops->start(pool->reader, (uint32_t)(cell - pool->cells), number);
}

static cell *cell_with(const cell_pool *pool, int64_t number) {
  for (cell *each = pool->cells; each < pool->cells + pool->count; each++)
    if (each->number == number)
      return each;
  return NULL;
}

/* How little is lost by filling a cell anew. */
typedef enum vacancy { VACANCY_NONE, VACANCY_DUE_SOON, VACANCY_STALE, VACANCY_EMPTY } vacancy;

/* One frame's demand. Numbers may lie beyond the file's ends. */
typedef struct demand {
  const transfer_frame *frame;
  int64_t step;     /* to the next frame's, by a guess */
  int64_t from, to; /* the numbers that are due soon */
  uint32_t guesses; /* how many more cells may be busy for no frame */
} demand;

static vacancy vacancy_of(const cell *cell, const demand *demand) {
  if (cell->busy || cell->used_by > demand->frame->settled)
    return VACANCY_NONE;
  if (cell->number == CELL_EMPTY)
    return VACANCY_EMPTY;
  return cell->number < demand->from || cell->number > demand->to ? VACANCY_STALE : VACANCY_DUE_SOON;
}

/* The most vacant cell, or NULL if none is at least as vacant as `least`. */
static cell *vacant_cell(const cell_pool *pool, const demand *demand, vacancy least) {
  cell *best = NULL;
  for (cell *each = pool->cells; each < pool->cells + pool->count; each++) {
    vacancy vacancy = vacancy_of(each, demand);
    if (vacancy >= least) {
      best = each;
      least = vacancy + 1;
    }
  }
  return best;
}

static int64_t span_of(const cell_pool *pool) {
  return pool->leads[pool->lead_count - 1];
}

/* No more cells than this are ever busy for no frame, so a frame that may start finds one vacant for each of
 * its taps. The numbers between the taps are guesses too. */
static uint32_t most_guesses(const cell_pool *pool) {
  return pool->lookahead + (uint32_t)span_of(pool) + 1 - pool->lead_count;
}

int64_t cells_nearest(const cell_pool *pool, int64_t number) {
  return MIN(MAX(number, 0), pool->reader->frame_count - 1);
}

static void guess(cell_pool *pool, demand *demand, int64_t number) {
  if (!demand->guesses || number != cells_nearest(pool, number) || cell_with(pool, number))
    return;
  cell *cell = vacant_cell(pool, demand, VACANCY_STALE);
  if (cell) {
    cells_start(pool, cell, number);
    demand->guesses--;
  }
}

static void claim(cell_pool *pool, const demand *demand, int64_t number) {
  cell *cell = cell_with(pool, number);
  if (!cell) {
    cell = vacant_cell(pool, demand, VACANCY_DUE_SOON);
    cells_start(pool, cell, number);
  }
  if (!cell->awaited_by)
    cell->awaited_by = demand->frame->serial;
  cell->used_by = demand->frame->serial;
}

/* After a seek, the frame that is due should not have to queue behind those that were only guessed at. */
static void withdraw_guesses(cell_pool *pool, uint64_t settled) {
  reader *reader = pool->reader;
  for (uint32_t i = 0; reader->ops->withdraw && i < pool->count; i++) {
    cell *cell = &pool->cells[i];
    if (cell->used_by <= settled && reader->ops->withdraw(reader, i)) {
      cell->busy = false;
      cell->number = CELL_EMPTY;
    }
  }
}

/* The guess is the step that has just been taken twice, or else 1. */
static demand move_to(cell_pool *pool, const transfer_frame *frame, int64_t start) {
  int64_t step = start - pool->start;
  demand demand = {.frame = frame, .step = step && step == pool->step ? step : 1};
  int64_t ahead = demand.step * pool->lookahead;
  demand.from = cells_nearest(pool, start + MIN(ahead, 0));
  demand.to = cells_nearest(pool, start + span_of(pool) + MAX(ahead, 0));
  pool->start = start;
  pool->step = step;
  return demand;
}

/* Keeps what is there already from being taken for another tap. Returns whether that is all. */
static bool claim_present(cell_pool *pool, const demand *demand) {
  bool has_all = true;
  for (uint32_t i = 0; i < pool->lead_count; i++) {
    int64_t number = cells_nearest(pool, pool->start + pool->leads[i]);
    if (cell_with(pool, number))
      claim(pool, demand, number);
    else
      has_all = false;
  }
  return has_all;
}

static uint32_t guesses_left(const cell_pool *pool, uint64_t settled) {
  uint32_t left = most_guesses(pool);
  for (const cell *each = pool->cells; left && each < pool->cells + pool->count; each++)
    left -= each->busy && each->used_by <= settled;
  return left;
}

/* The numbers are started in rising order, in which a video decodes each of them once. */
static void serve(cell_pool *pool, demand *demand) {
  if (!claim_present(pool, demand))
    withdraw_guesses(pool, demand->frame->settled);
  demand->guesses = guesses_left(pool, demand->frame->settled);
  for (uint32_t i = 0; i < pool->lead_count; i++) {
    for (int64_t gap = i ? pool->leads[i - 1] + 1 : 0; demand->step == 1 && gap < pool->leads[i]; gap++)
      guess(pool, demand, pool->start + gap);
    claim(pool, demand, cells_nearest(pool, pool->start + pool->leads[i]));
  }
  for (uint32_t ahead = 1; ahead <= pool->lookahead; ahead++)
    for (uint32_t i = 0; i < pool->lead_count; i++)
      guess(pool, demand, pool->start + ahead * demand->step + pool->leads[i]);
}

void cells_serve(cell_pool *pool, const transfer_frame *frame, int64_t start) {
  demand demand = move_to(pool, frame, start);
  serve(pool, &demand);
}

cell *cells_served(const cell_pool *pool, int64_t lead) {
  return cell_with(pool, cells_nearest(pool, pool->start + lead));
}

uint32_t cells_needed(const cell_pool *pool, uint32_t slot_count) {
  return (uint32_t)MIN(pool->reader->frame_count, most_guesses(pool) + slot_count * pool->lead_count);
}
