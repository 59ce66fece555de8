#include "base/monitor.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

#define GRACE_SECONDS 1.0
#define LONGEST_SLEEP_SECONDS 3600.0

struct monitor {
  uv_mutex_t lock;
  uv_cond_t changed;
  double timeout;
  double progress_at;

  /* The host sleeps in this loop. */
  uv_loop_t loop;
  uv_timer_t alarm;
  uv_async_t wake;
  bool has_loop;

  uint32_t submitter_count;
  uv_sem_t has_work[]; /* for each submit thread */
};

static weft_status start_loop(monitor *monitor, weft_error *error) {
  int result = uv_loop_init(&monitor->loop);
  if (result == 0 && (result = uv_async_init(&monitor->loop, &monitor->wake, NULL)) != 0)
    uv_loop_close(&monitor->loop);
  if (result != 0)
    return fail(error, WEFT_IO, NOWHERE, "cannot start the completion loop: %s", uv_strerror(result));
  uv_timer_init(&monitor->loop, &monitor->alarm);
  monitor->has_loop = true;
  return WEFT_OK;
}

static void close_loop(monitor *monitor) {
  uv_close((uv_handle_t *)&monitor->wake, NULL);
  uv_close((uv_handle_t *)&monitor->alarm, NULL);
  uv_run(&monitor->loop, UV_RUN_DEFAULT);
  uv_loop_close(&monitor->loop);
}

weft_status monitor_create(uint32_t submitter_count, double timeout, monitor **made, weft_error *error) {
  monitor *monitor = *made = calloc(1, sizeof *monitor + submitter_count * sizeof(uv_sem_t));
  if (!monitor)
    return fail_memory(error);
  monitor->timeout = timeout;
  monitor->submitter_count = submitter_count;
  uv_mutex_init(&monitor->lock);
  uv_cond_init(&monitor->changed);
  for (uint32_t place = 0; place < submitter_count; place++)
    uv_sem_init(&monitor->has_work[place], 0);
  return start_loop(monitor, error);
}

void monitor_destroy(monitor *monitor) {
  if (!monitor)
    return;
  if (monitor->has_loop)
    close_loop(monitor);
  for (uint32_t place = 0; place < monitor->submitter_count; place++)
    uv_sem_destroy(&monitor->has_work[place]);
  uv_cond_destroy(&monitor->changed);
  uv_mutex_destroy(&monitor->lock);
  free(monitor);
}

void monitor_lock(monitor *monitor) {
  uv_mutex_lock(&monitor->lock);
}

void monitor_unlock(monitor *monitor) {
  uv_mutex_unlock(&monitor->lock);
}

void monitor_wake_host(monitor *monitor) {
  uv_async_send(&monitor->wake);
}

void monitor_wake_submitter(monitor *monitor, uint32_t place) {
  uv_sem_post(&monitor->has_work[place]);
}

double monitor_timeout(const monitor *monitor) {
  return monitor->timeout;
}

void monitor_forget_wakes(monitor *monitor, uint32_t place) {
  while (uv_sem_trywait(&monitor->has_work[place]) == 0)
    continue;
}

void monitor_sleep_submitter(monitor *monitor, uint32_t place, double seconds) {
  clock_await(&monitor->has_work[place], seconds);
}

double monitor_note_progress(monitor *monitor) {
  monitor->progress_at = clock_seconds();
  return monitor->progress_at;
}

double monitor_progress_at(const monitor *monitor) {
  return monitor->progress_at;
}

void monitor_announce(monitor *monitor) {
  monitor_note_progress(monitor);
  for (uint32_t place = 0; place < monitor->submitter_count; place++)
    monitor_wake_submitter(monitor, place);
  monitor_wake_host(monitor);
  monitor_wake_waiters(monitor);
}

double monitor_patience(const monitor *monitor, double since) {
  return fmax(since + GRACE_SECONDS, monitor->progress_at + monitor->timeout) - clock_seconds();
}

/* An alarm that is due at once rings before the loop polls, and the loop must then not block. */
static void ring(uv_timer_t *alarm) {
  uv_stop(alarm->loop);
}

double monitor_sleep_host(monitor *monitor, double seconds) {
  double milliseconds = ceil(fmin(fmax(seconds, 0), LONGEST_SLEEP_SECONDS) * 1e3);
  monitor_unlock(monitor);
  uv_update_time(&monitor->loop);
  uv_timer_start(&monitor->alarm, ring, (uint64_t)milliseconds, 0);
  double start = clock_seconds();
  uv_run(&monitor->loop, UV_RUN_ONCE);
  double slept = clock_seconds() - start;
  monitor_lock(monitor);
  return slept;
}

void monitor_wait(monitor *monitor, double seconds) {
  uv_cond_timedwait(&monitor->changed, &monitor->lock, clock_nanoseconds(seconds));
}

void monitor_wake_waiters(monitor *monitor) {
  uv_cond_broadcast(&monitor->changed);
}
