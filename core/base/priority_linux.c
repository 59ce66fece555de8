#include "base/priority.h"

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NICE_STEP = 10, REALTIME_RANK = 10, SHORT_SLICE_NS = 100000, RESET_ON_FORK = 1 };

static weft_level level_of(pid_t id) {
  int policy = sched_getscheduler(id) & ~SCHED_RESET_ON_FORK, nice = getpriority(PRIO_PROCESS, (id_t)id);
  if (policy == SCHED_FIFO || policy == SCHED_RR)
    return policy == SCHED_FIFO ? WEFT_LEVEL_REALTIME : WEFT_LEVEL_HIGH;
  if (policy == SCHED_IDLE)
    return WEFT_LEVEL_BACKGROUND;
  return nice < 0 ? WEFT_LEVEL_HIGH : nice > 0 ? WEFT_LEVEL_LOW : WEFT_LEVEL_NORMAL;
}

static bool set_policy(pid_t id, int policy, int rank) {
  return sched_setscheduler(id, policy | SCHED_RESET_ON_FORK, &(struct sched_param){rank}) == 0;
}

/* Nice buys a share of the processor, not promptness. Since Linux 6.12 a thread that asks for short slices
 * preempts others as it wakes, which needs no privilege. Older C libraries lack the call and its structure.
 */
static void ask_for_short_slices(pid_t id) {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t rank;
    uint64_t runtime, deadline, period;
  } attributes = {sizeof attributes, SCHED_OTHER, RESET_ON_FORK, getpriority(PRIO_PROCESS, (id_t)id),
                  .runtime = SHORT_SLICE_NS};
  syscall(SYS_sched_setattr, id, &attributes, 0);
}

weft_level priority_take(pid_t id, weft_level level) {
  /* Refused the first, it tries for the second. */
  if ((level == WEFT_LEVEL_REALTIME && !set_policy(id, SCHED_FIFO, REALTIME_RANK)) ||
      level == WEFT_LEVEL_HIGH) {
    ask_for_short_slices(id);
    setpriority(PRIO_PROCESS, (id_t)id, -NICE_STEP);
  } else if (level == WEFT_LEVEL_LOW) {
    setpriority(PRIO_PROCESS, (id_t)id, NICE_STEP);
  } else if (level == WEFT_LEVEL_BACKGROUND) {
    set_policy(id, SCHED_IDLE, 0);
  }
  return level_of(id);
}

weft_level priority_take_punctual(weft_level level) {
  if (priority_take(0, level) == WEFT_LEVEL_HIGH && level == WEFT_LEVEL_HIGH)
    set_policy(0, SCHED_RR, 1);
  return level_of(0);
}
