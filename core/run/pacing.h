/* Paced frames run one at a time: each is released as late as is safe, and shown at its refresh. Frames that
 * are not paced have no pacing, so those of these functions that say what then happens take NULL. */
#ifndef WEFT_RUN_PACING_H
#define WEFT_RUN_PACING_H

#include "run/flight.h"

typedef struct pacing pacing;

/* Destroy *made even on failure. With `abandon`, a screen that a hung device may be using is left alone. */
weft_status pacing_create(const weft_run_desc *settings, weft_device *device, flight *flight,
                          const gpu_lanes *lanes, pacing **made, weft_error *error);
void pacing_destroy(pacing *pacing, bool abandon);

/* ---- On the submit thread ---- */

/* Whether a frame's batches may be sent, as an unpaced frame's always may. */
bool pacing_has_released(const pacing *pacing, uint64_t serial);

/* Does what is due, and returns the seconds until more is: for ever, unpaced. */
double pacing_advance(pacing *pacing);

/* ---- On any thread ---- */

/* An unpaced frame counts as shown. */
bool pacing_has_shown(const pacing *pacing, uint64_t serial);

/* On the monotonic clock: no progress is due before this. 0 unpaced. */
double pacing_idle_until(const pacing *pacing);

/* When a frame appeared, on the monotonic clock. */
double pacing_shown_at(const pacing *pacing, weft_showing showing);

/* NULL with no window, and unpaced. */
const gpu_screen *pacing_screen(const pacing *pacing);

#endif
