/* Sharing a picture's rows between threads. */
#include "check.h"
#include "media/bands.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { HEIGHT = 1000, BAND_ROWS = 3, NEVER = HEIGHT };

typedef struct tally {
  uint32_t fails_from; /* the first row whose band does */
  atomic_uint visits[HEIGHT];
  uint32_t next_row;
  bool is_muddled;
} tally;

/* Yielding lets later bands overtake. */
static weft_status visit(void *context, const band *band) {
  tally *tally = context;
  for (uint32_t i = band->index % 3; i < 3; i++)
    sched_yield();
  if (band->top >= tally->fails_from)
    return fail(band->error, WEFT_IO, NOWHERE, "row %u", band->top);
  for (uint32_t y = band->top; y < band->top + band->rows; y++)
    tally->visits[y]++;
  *(uint32_t *)band->scratch = band->top;
  return WEFT_OK;
}

static weft_status follow(void *context, const band *band) {
  tally *tally = context;
  tally->is_muddled |= *(uint32_t *)band->scratch != tally->next_row;
  tally->next_row += band->rows;
  tally->is_muddled |= band->is_last != (tally->next_row == HEIGHT);
  return WEFT_OK;
}

static void stops_at(uint32_t row) {
  tally tally = {.fails_from = row};
  bands_desc desc = {.height = HEIGHT,
                     .band_rows = BAND_ROWS,
                     .scratch_bytes = sizeof(uint32_t),
                     .steps = {{.work = visit}, {.work = follow, .in_order = true}},
                     .context = &tally};
  weft_error error;
  char expected[32];
  snprintf(expected, sizeof expected, "row %u", row);
  weft_status status = bands_run(&desc, &error);
  CHECK(row == NEVER ? status == WEFT_OK : status == WEFT_IO && strcmp(error.message, expected) == 0);
  CHECK(!tally.is_muddled && tally.next_row == row);
  uint32_t visited_once = 0;
  for (uint32_t y = 0; y < HEIGHT; y++)
    visited_once += tally.visits[y] == 1;
  CHECK(visited_once == row);
}

int main(void) {
  stops_at(NEVER);
  for (uint32_t row = 0; row < HEIGHT; row += 37 * BAND_ROWS)
    stops_at(row);
  return check_summary();
}
