/* Hazards and layouts, part by part. A part remembers its last write and the reads since. An access that is
 * ordered after those is ordered after all before them, by chains of barriers and semaphores that hold even
 * when a step in the middle is skipped. */
#include "plan/check/proof.h"

/* One part, as one step or barrier meets it. */
typedef struct visit {
  part_state *state;
  uint32_t resource, part, step;
} visit;

static const char *layout_name(uint8_t layout) {
  static const char *const names[] = {"general",   "undefined",       "attachment",
                                      "read-only", "transfer source", "transfer target"};
  return names[layout];
}

static weft_status report_hazard(const proof *proof, visit visit, const mark *earlier, const char *verb) {
  const graph_resource *resource = &proof->graph->resources.items[visit.resource];
  const graph_pass *pass = proof_user(proof, visit.step, visit.resource);
  const char *deed = earlier->transition ? "layout change" : earlier->writes ? "write" : "read";
  return proof_fault(
      proof, pass,
      "in frame %u \"%s\" %s \"%s\" (mip %u, layer %u) unsynchronized with the %s of \"%s\"%s by "
      "\"%s\"",
      proof->frame, pass->desc.name, verb, resource->name, visit.part % resource->mips,
      visit.part / resource->mips, deed, proof_resource_name(proof, earlier->resource),
      earlier->resource == visit.resource ? "" : ", in the same memory,",
      proof_user(proof, earlier->step, earlier->resource)->desc.name);
}

static weft_status expect_layout(const proof *proof, visit visit, uint8_t layout) {
  if (visit.state->layout == layout)
    return WEFT_OK;
  const graph_resource *resource = &proof->graph->resources.items[visit.resource];
  const graph_pass *pass = proof_user(proof, visit.step, visit.resource);
  return proof_fault(
      proof, pass, "in frame %u \"%s\" expects the %s layout of \"%s\" (mip %u, layer %u), not %s",
      proof->frame, pass->desc.name, layout_name(layout), resource->name, visit.part % resource->mips,
      visit.part / resource->mips, layout_name(visit.state->layout));
}

/* A part in a heap starts with no layout, and loses it whenever another resource has had its memory. */
static weft_status enter_part(proof *proof, visit visit) {
  if (!storage_in_heap(proof->plan->resources[visit.resource].storage))
    return WEFT_OK;
  const mark *left;
  TRY(tenancy_claim(proof, visit.resource, visit.step, &left));
  if (visit.state->frames > proof->frame)
    return WEFT_OK;
  if ((left || !visit.state->frames) && resource_has_texels(&proof->graph->resources.items[visit.resource]))
    visit.state->layout = LAYOUT_UNDEFINED;
  visit.state->frames = (uint8_t)(proof->frame + 1);
  return marks_hand_on(proof, &visit.state->marks, left);
}

static bool heard_of(const proof *proof, const mark *earlier) {
  return proof->lines[proof->channel].heard[earlier->channel] >= earlier->time;
}

/* Whether a write of this channel is available before whatever has this horizon. */
static bool available(const mark *write, const horizon *horizon) {
  if (!write->transition && horizon->flushed[write->action] > write->time)
    return true;
  for (int point = 0; point < POINT_COUNT; point++)
    if (write->flushed[point] && horizon->done[point] > write->flushed[point])
      return true;
  return false;
}

static bool barrier_flushes(const plan_barrier *barrier, const horizon *source, const mark *write) {
  bool in_scope = !write->transition && write->resource == barrier->resource &&
                  actions_of(barrier->from) >> write->action & 1;
  return in_scope || available(write, source);
}

static void show_write(mark *write, const plan_barrier *barrier, uint32_t now) {
  write->visible |= actions_of(barrier->to);
  FOR_EACH_BIT(point, points_from(barrier->to.stages))
    write->flushed[point] = write->flushed[point] ? write->flushed[point] : now;
}

static weft_status change_layout(proof *proof, visit visit, const plan_barrier *barrier,
                                 const horizon *source) {
  for (const mark *earlier = visit.state->marks; earlier; earlier = earlier->next) {
    if (earlier->was_read || heard_of(proof, earlier))
      continue;
    if (earlier->channel != proof->channel ||
        !(earlier->writes ? barrier_flushes(barrier, source, earlier)
                          : horizon_passed(source, action_points(earlier->action), earlier->time)))
      return report_hazard(proof, visit, earlier, "changes the layout of");
  }
  mark change = {.time = proof->lines[proof->channel].now,
                 .resource = visit.resource,
                 .step = visit.step,
                 .channel = (uint8_t)proof->channel,
                 .writes = true,
                 .transition = true};
  show_write(&change, barrier, change.time);
  marks_drop(proof, visit.state);
  visit.state->layout = barrier->to_layout;
  return marks_add(proof, &visit.state->marks, change);
}

weft_status hazards_play_barrier(proof *proof, const plan_barrier *barrier, const horizon *source,
                                 const plan_group *group) {
  part_state *copy = proof->parts + proof_copy(proof, barrier->resource, barrier->previous);
  FOR_EACH_PART(part, &proof->graph->resources.items[barrier->resource], barrier->parts) {
    visit visit = {&copy[part], barrier->resource, part, group->first_step};
    TRY(enter_part(proof, visit));
    if (barrier->from_layout != LAYOUT_UNDEFINED)
      TRY(expect_layout(proof, visit, barrier->from_layout));
    if (barrier->from_layout != barrier->to_layout) {
      TRY(change_layout(proof, visit, barrier, source));
      continue;
    }
    for (mark *write = visit.state->marks; write; write = write->next)
      if (write->writes && write->channel == proof->channel && barrier_flushes(barrier, source, write))
        show_write(write, barrier, proof->lines[proof->channel].now);
  }
  return WEFT_OK;
}

static bool is_safe(const proof *proof, const mark *earlier, uint32_t action, uint32_t resource) {
  const timeline *line = &proof->lines[proof->channel];
  bool writes = action < WRITE_COUNT;
  bool conflicts = writes ? !earlier->was_read : earlier->writes && earlier->resource == resource;
  if (!conflicts || heard_of(proof, earlier))
    return true;
  if (earlier->channel != proof->channel)
    return false;
  if (!earlier->writes)
    return timeline_orders(line, action_points(earlier->action), earlier->time, action_points(action));
  return earlier->visible >> action & 1 || available(earlier, &line->shown[action]);
}

static weft_status check_visit(proof *proof, visit visit, const plan_use *how, action_set actions) {
  TRY(enter_part(proof, visit));
  TRY(expect_layout(proof, visit, how->layout));
  for (const mark *earlier = visit.state->marks; earlier; earlier = earlier->next)
    FOR_EACH_BIT(action, actions)
      if (!is_safe(proof, earlier, action, visit.resource))
        return report_hazard(proof, visit, earlier, action < WRITE_COUNT ? "writes" : "reads");
  return WEFT_OK;
}

static weft_status settle_visit(proof *proof, visit visit, const plan_use *how, action_set actions) {
  (void)how;
  TRY(enter_part(proof, visit)); /* again, since a later use of this step may have taken its memory */
  if (actions & WRITE_ACTIONS)
    marks_drop(proof, visit.state);
  for (mark *earlier = visit.state->marks; earlier; earlier = earlier->next)
    earlier->was_read = earlier->writes && earlier->resource == visit.resource;
  return WEFT_OK;
}

/* A use that writes reads in the same stages, so its writes stand for both. */
static weft_status mark_visit(proof *proof, visit visit, const plan_use *how, action_set actions) {
  (void)how;
  FOR_EACH_BIT(action, actions & WRITE_ACTIONS ? actions & WRITE_ACTIONS : actions)
    TRY(marks_add(proof, &visit.state->marks,
                  (mark){.time = proof->lines[proof->channel].now,
                         .resource = visit.resource,
                         .step = visit.step,
                         .channel = (uint8_t)proof->channel,
                         .action = (uint8_t)action,
                         .writes = action < WRITE_COUNT}));
  return WEFT_OK;
}

typedef weft_status visitor(proof *proof, visit visit, const plan_use *how, action_set actions);

static weft_status visit_uses(proof *proof, uint32_t index, visitor *visitor) {
  const plan_step *step = &proof->plan->steps.items[index];
  for (uint32_t i = 0; i < step->pass->use_count; i++) {
    const graph_use *use = &step->pass->uses[i];
    action_set actions = actions_of(use_scope(use, &step->uses[i]));
    part_state *copy = proof->parts + proof_copy(proof, use->resource, use->previous);
    FOR_EACH_PART(part, &proof->graph->resources.items[use->resource], use->parts)
      TRY(visitor(proof, (visit){&copy[part], use->resource, part, index}, &step->uses[i], actions));
  }
  return WEFT_OK;
}

/* In three rounds, since a step's own uses are no hazard to each other. */
weft_status hazards_play_step(proof *proof, uint32_t step) {
  TRY(visit_uses(proof, step, check_visit));
  TRY(visit_uses(proof, step, settle_visit));
  return visit_uses(proof, step, mark_visit);
}
