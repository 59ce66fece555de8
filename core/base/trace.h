/* Writing to a trace. Each of these does nothing with a NULL one, or once it is out of tracks or memory. */
#ifndef WEFT_BASE_TRACE_H
#define WEFT_BASE_TRACE_H

#include "weft/trace.h"

/* A copy that lasts as long as the trace. */
const char *trace_intern(weft_trace *trace, const char *text);

/* The strings given to the rest must be static or interned. Only a new track takes a lock. */
const weft_track *trace_track(weft_trace *trace, weft_track_kind kind, int32_t id, const char *name);

/* The calling thread's track, which keeps the first name that it is given. */
const weft_track *trace_thread(weft_trace *trace, const char *name);

void trace_note(weft_trace *trace, const weft_mark *mark);

/* What the calling thread has done from `start` until now. */
void trace_work(weft_trace *trace, const char *category, const char *name, double start, int64_t frame);

/* Notes every counter, and how long each thread has been preempted, unless it did so a moment ago. */
void trace_sample(weft_trace *trace);

#endif
