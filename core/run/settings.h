/* Checking a run's descriptor, and filling in its defaults. */
#ifndef WEFT_RUN_SETTINGS_H
#define WEFT_RUN_SETTINGS_H

#include "base/arena.h"
#include "weft/run.h"

/* Gives the run's devices by place, and settings that point only into `arena` and to the trace. */
weft_status settings_take(weft_device *device, const weft_run_desc *desc, arena *arena,
                          weft_run_desc *settings, weft_device *devices[WEFT_MOST_DEVICES],
                          weft_error *error);

#endif
