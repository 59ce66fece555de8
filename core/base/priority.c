#include "base/priority.h"

#include <sched.h>
#include <stdbool.h>
#include <sys/resource.h>

enum { NICE_STEP = 10, REALTIME_RANK = 10 };

static weft_level level_of(pid_t id) {
  int policy = sched_getscheduler(id) & ~SCHED_RESET_ON_FORK, nice = getpriority(PRIO_PROCESS, (id_t)id);
  if (policy == SCHED_FIFO || policy == SCHED_RR)
    return WEFT_LEVEL_REALTIME;
  if (policy == SCHED_IDLE)
    return WEFT_LEVEL_BACKGROUND;
  return nice < 0 ? WEFT_LEVEL_HIGH : nice > 0 ? WEFT_LEVEL_LOW : WEFT_LEVEL_NORMAL;
}

static bool set_policy(pid_t id, int policy, int rank) {
  return sched_setscheduler(id, policy | SCHED_RESET_ON_FORK, &(struct sched_param){rank}) == 0;
}

weft_level priority_take(pid_t id, weft_level level) {
  /* Refused the first, it tries for the second. */
  if ((level == WEFT_LEVEL_REALTIME && !set_policy(id, SCHED_FIFO, REALTIME_RANK)) ||
      level == WEFT_LEVEL_HIGH) {
    set_policy(id, SCHED_OTHER, 0);
    setpriority(PRIO_PROCESS, (id_t)id, -NICE_STEP);
  } else if (level == WEFT_LEVEL_LOW) {
    setpriority(PRIO_PROCESS, (id_t)id, NICE_STEP);
  } else if (level == WEFT_LEVEL_BACKGROUND) {
    set_policy(id, SCHED_IDLE, 0);
  }
  return level_of(id);
}
