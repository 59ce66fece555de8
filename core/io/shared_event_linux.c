/* The counter is in shared memory, and who has it open is told by locks, which the kernel drops at a death.
 */
#include "io/shared_event.h"

#include "base/clock.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <uv.h>

/* The bytes that are locked: by the one process that is opening or closing the event, by all that have it
 * open, and by those of them that signal it. */
enum { OPENING, USERS, SIGNALLERS };
/* How soon a death is noticed. */
enum { GLANCE_NANOSECONDS = 50000000 };
enum { RETRY_MILLISECONDS = 1 };

typedef struct counter {
  _Atomic uint64_t value;
  atomic_uint changes, had_signaller;
} counter;

struct shared_event {
  char name[64];
  int descriptor;
  double timeout;
  counter *counter;
  void (*hear)(void *context, uint64_t value);
  void *context;
  uv_thread_t listener;
  bool listens, signals;
  atomic_bool closing;
};

static bool set_lock(const shared_event *event, int byte, short type) {
  return fcntl(event->descriptor, F_OFD_SETLK,
               &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) == 0;
}

/* Another process holds this lock only for a moment, unless it has been stopped. The kernel has no timed wait
 * for it, so it is tried again and again. At the deadline errno is ETIMEDOUT. */
static bool lock_opening(const shared_event *event) {
  double deadline = clock_seconds() + event->timeout;
  while (!set_lock(event, OPENING, F_WRLCK)) {
    if (errno != EAGAIN && errno != EACCES)
      return false;
    errno = ETIMEDOUT;
    if (clock_seconds() >= deadline)
      return false;
    uv_sleep(RETRY_MILLISECONDS);
  }
  return true;
}

static bool others_hold(const shared_event *event, int byte) {
  struct flock probe = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
  return fcntl(event->descriptor, F_OFD_GETLK, &probe) != 0 || probe.l_type != F_UNLCK;
}

static void wake(counter *counter) {
  counter->changes++;
  syscall(SYS_futex, &counter->changes, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void listen_for_changes(void *argument) {
  shared_event *event = argument;
  while (!event->closing) {
    unsigned seen = event->counter->changes;
    event->hear(event->context, event->counter->value);
    syscall(SYS_futex, &event->counter->changes, FUTEX_WAIT, seen, &(struct timespec){0, GLANCE_NANOSECONDS},
            NULL, 0);
  }
}

/* The last user removes the file, so one that is opened meanwhile is opened again. */
static bool join(shared_event *event) {
  struct stat status = {0};
  while (!status.st_nlink) {
    if (event->descriptor >= 0)
      close(event->descriptor);
    event->descriptor = shm_open(event->name, O_RDWR | O_CREAT, 0600);
    if (event->descriptor < 0 || fstat(event->descriptor, &status) != 0)
      return false;
    errno = EACCES;
    if (status.st_uid != geteuid() || !lock_opening(event) || fstat(event->descriptor, &status) != 0)
      return false;
  }
  bool stale = !others_hold(event, USERS);
  if ((stale && ftruncate(event->descriptor, 0) != 0) || ftruncate(event->descriptor, sizeof(counter)) != 0)
    return false;
  void *mapped = mmap(NULL, sizeof(counter), PROT_READ | PROT_WRITE, MAP_SHARED, event->descriptor, 0);
  event->counter = mapped == MAP_FAILED ? NULL : mapped;
  return event->counter && set_lock(event, USERS, F_RDLCK) && set_lock(event, OPENING, F_UNLCK);
}

static weft_status explain_failure(const shared_event *event, const char *name, weft_error *error) {
  if (errno == ETIMEDOUT)
    return fail(
        error, WEFT_TIMEOUT, NOWHERE,
        "another process has kept the shared event \"%s\" locked for %g s; continue or end that process",
        name, event->timeout);
  return fail(error, WEFT_IO, NOWHERE, "cannot share the event \"%s\" through /dev/shm%s: %s", name,
              event->name, strerror(errno));
}

weft_status shared_event_open(const char *name, double timeout, void (*hear)(void *context, uint64_t value),
                              void *context, shared_event **event, weft_error *error) {
  shared_event *made = *event = malloc(sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (shared_event){.descriptor = -1, .timeout = timeout, .hear = hear, .context = context};
  snprintf(made->name, sizeof made->name, "/weft-%u-%016llx", geteuid(),
           (unsigned long long)hash_text(0, name));
  if (join(made) && (made->listens = uv_thread_create(&made->listener, listen_for_changes, made) == 0))
    return WEFT_OK;
  weft_status status = explain_failure(made, name, error);
  shared_event_close(made);
  *event = NULL;
  return status;
}

/* If the lock cannot be had, the file stays, and the next process to open it finds it stale. */
static void leave(shared_event *event) {
  event->closing = true;
  if (event->listens) {
    wake(event->counter);
    uv_thread_join(&event->listener);
  }
  if (lock_opening(event) && !others_hold(event, USERS))
    shm_unlink(event->name);
  munmap(event->counter, sizeof(counter));
}

void shared_event_close(shared_event *event) {
  if (!event)
    return;
  if (event->counter)
    leave(event);
  if (event->descriptor >= 0)
    close(event->descriptor);
  free(event);
}

void shared_event_raise(shared_event *event, uint64_t value) {
  event->signals = event->signals || set_lock(event, SIGNALLERS, F_RDLCK);
  event->counter->had_signaller = true;
  uint64_t seen = event->counter->value;
  while (seen < value && !atomic_compare_exchange_weak(&event->counter->value, &seen, value))
    continue;
  wake(event->counter);
}

bool shared_event_is_orphan(const shared_event *event, uint64_t value) {
  return event->counter->had_signaller && !event->signals && !others_hold(event, SIGNALLERS) &&
         event->counter->value < value;
}
