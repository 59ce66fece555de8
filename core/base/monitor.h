/* Where the threads that work on frames meet: one lock, the means to wake each other, and the time of their
 * last progress, from which every wait takes its deadline.
 *
 * The lock is never held across a driver call, the reading or writing of a file, or the host's code. A submit
 * thread sleeps and is woken without it, so that no thread of a lower priority can hold that thread up. */
#ifndef WEFT_BASE_MONITOR_H
#define WEFT_BASE_MONITOR_H

#include "base/error.h"

#include <stdint.h>

typedef struct monitor monitor;

/* `timeout` is how many seconds may pass without progress. Destroy *made even on failure, once no thread can
 * reach it. */
weft_status monitor_create(uint32_t submitter_count, double timeout, monitor **made, weft_error *error);
void monitor_destroy(monitor *monitor);

void monitor_lock(monitor *monitor);
void monitor_unlock(monitor *monitor);

/* ---- Any thread may call these, with the lock or without. A wake is kept until its thread sleeps. ---- */

void monitor_wake_host(monitor *monitor);
void monitor_wake_submitter(monitor *monitor, uint32_t place);
double monitor_timeout(const monitor *monitor);

/* ---- For the submit thread of the device at `place`, without the lock ---- */

/* Comes before it looks for work, so that only what happens after the look cuts its sleep short. */
void monitor_forget_wakes(monitor *monitor, uint32_t place);
void monitor_sleep_submitter(monitor *monitor, uint32_t place, double seconds);

/* ---- Under the lock ---- */

/* Returns the time. */
double monitor_note_progress(monitor *monitor);
double monitor_progress_at(const monitor *monitor);

/* Notes progress that any thread may be waiting for, and wakes them all. */
void monitor_announce(monitor *monitor);

/* The seconds left to a wait that began at `since`. It ends when the timeout has passed with no progress,
 * but gets a second even if that has happened already. */
double monitor_patience(const monitor *monitor, double since);

/* The host's thread lets go of the lock until it is woken or `seconds` pass. Returns how long it slept. */
double monitor_sleep_host(monitor *monitor, double seconds);

/* The same for a wait on the workers, which only an announcement or monitor_wake_waiters cuts short. */
void monitor_wait(monitor *monitor, double seconds);
void monitor_wake_waiters(monitor *monitor);

#endif
