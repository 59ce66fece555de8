/* How urgently the system runs a thread, a process or a GPU queue. */
#ifndef WEFT_PRIORITY_H
#define WEFT_PRIORITY_H

/* For threads these are nice 0, SCHED_FIFO, nice -10, nice 10 and SCHED_IDLE. A level that the system
 * refuses is no error: what was granted can be read back. */
typedef enum weft_level {
  WEFT_LEVEL_NORMAL,
  WEFT_LEVEL_REALTIME,
  WEFT_LEVEL_HIGH,
  WEFT_LEVEL_LOW,
  WEFT_LEVEL_BACKGROUND,
} weft_level;

#endif
