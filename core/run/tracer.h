/* A finished frame, as the trace shows it: its batches and passes, what they waited for, and its showing. For
 * the host's thread, without the lock. */
#ifndef WEFT_RUN_TRACER_H
#define WEFT_RUN_TRACER_H

#include "run/frame.h"

/* One device's tracks. */
typedef struct tracer tracer;

/* What is remembered of one edition's plan. */
typedef struct traced_plan traced_plan;

/* These give NULL if memory ran out. There must be a trace. */
tracer *tracer_create(arena *arena, weft_trace *trace, monitor *monitor, uint32_t place);
traced_plan *traced_plan_create(arena *arena, weft_trace *trace, const weft_plan *plan);

/* The times of the frame's steps must have been fetched. */
void tracer_note_batches(tracer *tracer, traced_plan *plan, const frame *frame);

/* Puts the frame on the display's track, which has been drawn up to *until. `shown_at` is negative unless the
 * frame is paced. */
void trace_showing(weft_trace *trace, const frame *frame, double shown_at, double *until);

#endif
