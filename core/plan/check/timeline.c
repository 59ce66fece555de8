#include "plan/check/timeline.h"

static bool is_global(const plan_barrier *barrier) {
  return barrier->aliasing || barrier->resource == PLAN_NONE;
}

static void horizon_join(horizon *restrict into, const horizon *restrict other) {
  for (int i = 0; i < POINT_COUNT; i++)
    into->done[i] = MAX(into->done[i], other->done[i]);
  for (int i = 0; i < WRITE_COUNT; i++)
    into->flushed[i] = MAX(into->flushed[i], other->flushed[i]);
}

horizon timeline_source(const timeline *line, const plan_barrier *barrier) {
  horizon source = {0};
  FOR_EACH_BIT(point, points_up_to(barrier->from.stages)) {
    horizon_join(&source, &line->before[point]);
    source.done[point] = line->now;
  }
  FOR_EACH_BIT(action, is_global(barrier) ? actions_of(barrier->from) & WRITE_ACTIONS : 0)
    source.flushed[action] = line->now;
  return source;
}

void timeline_extend(timeline *line, const plan_barrier *barrier, const horizon *source) {
  FOR_EACH_BIT(point, points_from(barrier->to.stages))
    horizon_join(&line->before[point], source);
  FOR_EACH_BIT(action, is_global(barrier) ? actions_of(barrier->to) : 0)
    horizon_join(&line->shown[action], source);
}

bool horizon_passed(const horizon *horizon, uint32_t points, uint32_t time) {
  FOR_EACH_BIT(point, points)
    if (horizon->done[point] <= time)
      return false;
  return true;
}

bool timeline_orders(const timeline *line, uint32_t points, uint32_t time, uint32_t next) {
  FOR_EACH_BIT(point, next)
    if (!horizon_passed(&line->before[point], points, time))
      return false;
  return true;
}
