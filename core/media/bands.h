/* Working on one picture with several cores, a band of rows at a time.
 *
 * The caller works too, and starts helpers for the length of the call, which so have its priority. The cores
 * are divided between the calls under way: a lone picture gets them all, and a sequence needs few helpers. */
#ifndef WEFT_MEDIA_BANDS_H
#define WEFT_MEDIA_BANDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "base/error.h"

enum { BANDS_MOST_STEPS = 3 };

typedef struct band {
  uint32_t index, top, rows;
  bool is_last;
  void *scratch; /* the thread's own, with undefined contents at the band's first step */
  weft_error *error;
} band;

typedef struct band_step {
  weft_status (*work)(void *context, const band *band);
  bool in_order; /* one band at a time, from the top, so it may change the context */
} band_step;

typedef struct bands_desc {
  uint32_t height, band_rows;
  size_t scratch_bytes;
  uint32_t most_threads;             /* 0 for no limit */
  band_step steps[BANDS_MOST_STEPS]; /* one thread takes a band through all that there are */
  void *context;
} bands_desc;

/* Returns when no thread is at work any more. The failure is that of the topmost band that had one. */
weft_status bands_run(const bands_desc *desc, weft_error *error);

/* How many threads a call would get now. */
uint32_t bands_threads(void);

/* How many rows make a band that stays in a core's cache, and is still worth handing out. */
uint32_t bands_rows(size_t row_bytes);

#ifdef __cplusplus
}
#endif

#endif
