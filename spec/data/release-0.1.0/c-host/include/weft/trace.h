/* A record of what the threads, the GPU and the display did, on the monotonic clock, in seconds. It is a ring
 * of fixed size, in which new marks replace the oldest. Give it to the descriptors of graphs and runs, which
 * it must outlive. Any thread may call these functions. */
#ifndef WEFT_TRACE_H
#define WEFT_TRACE_H

#include "error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct weft_trace weft_trace;

typedef enum weft_track_kind {
  WEFT_TRACK_THREAD,   /* its id is the system's */
  WEFT_TRACK_COMPILER, /* likewise, of a process */
  WEFT_TRACK_CHANNEL,  /* its id is a weft_channel, plus 4 for each device before its own */
  WEFT_TRACK_DISPLAY,
  WEFT_TRACK_COUNTER,
} weft_track_kind;

typedef struct weft_track {
  weft_track_kind kind;
  int32_t id;
  const char *name;
} weft_track;

typedef enum weft_mark_kind {
  WEFT_MARK_SPAN,
  WEFT_MARK_FLOW,  /* from a signal on track `from` at `start`, to its wait at `end`; value: ms waited */
  WEFT_MARK_VALUE, /* of a counter; on a thread, the ms since `start` that it was runnable but not running */
} weft_mark_kind;

/* The trace owns the strings and the tracks. */
typedef struct weft_mark {
  weft_mark_kind kind;
  const weft_track *track, *from;
  const char *category, *name;
  double start, end;
  int64_t frame; /* the index, or -1 */
  double value;
} weft_mark;

/* `capacity` is in marks; default 2^20. */
WEFT_API weft_status weft_trace_create(uint32_t capacity, weft_trace **trace, weft_error *error);
WEFT_API void weft_trace_destroy(weft_trace *trace);

/* Notes what the calling thread has done from `start` until now. */
WEFT_API void weft_trace_span(weft_trace *trace, const char *category, const char *name, double start);

/* Sets a counter, which is then noted again as frames end, so that the ring never loses it. */
WEFT_API void weft_trace_count(weft_trace *trace, const char *name, double value);

/* The marks that it holds are numbered from *first to before *end, in the order noted. */
WEFT_API void weft_trace_range(const weft_trace *trace, uint64_t *first, uint64_t *end);

/* False if that mark has been replaced, or is still being written. */
WEFT_API bool weft_trace_read(const weft_trace *trace, uint64_t number, weft_mark *mark);

#endif
