/* Each resource's life under the schedule: where and until when it is used, and in which layouts. */
#include "plan/planner.h"

enum {
  ATTACHMENT_ACCESS = ACCESS_COLOR_WRITE | ACCESS_DEPTH_READ | ACCESS_DEPTH_WRITE,
  STORAGE_ACCESS = ACCESS_STORAGE_READ | ACCESS_STORAGE_WRITE,
};

/* `reads` gathers the accesses of the uses that only read, or ACCESS_ALL if a use needs the general layout.
 */
static void note_use(planner *planner, uint32_t index, const graph_use *use, sync_scope scope,
                     sync_mask *reads) {
  const plan_step *step = &planner->plan->steps.items[index];
  plan_resource *resource = &planner->plan->resources[use->resource];
  moment *entry = &planner->entries[use->resource];
  if (!resource->channels) {
    resource->first_step = index;
    *entry = planner->known[step->group];
    if (resource->storage == STORAGE_SHARED)
      planner->tenants[planner->tenant_count++] = use->resource;
  } else if (!(resource->channels & 1 << step->channel)) {
    for (int c = 0; c < CHANNEL_COUNT; c++)
      entry->at[c] = MIN(entry->at[c], planner->known[step->group].at[c]);
  }
  resource->channels |= (uint8_t)(1 << step->channel);
  resource->access |= scope.access;
  resource->last_step = index;
  if (resource->storage == STORAGE_SHARED && is_transfer_channel(step->channel) &&
      pass_is_transfer(step->pass))
    resource->storage = STORAGE_STREAMED;
  tenancy *own = &planner->own[use->resource];
  own->until.at[step->channel] = step->group + 1;
  scope_join(&own->scopes[step->channel], scope_as_source(scope));
  if (pass_policy_of(step->pass)->general_layout)
    reads[use->resource] |= ACCESS_ALL;
  else if (!use->writes)
    reads[use->resource] |= scope.access;
}

/* Only attachments gain from special layouts, and only while they stay on one queue. All the reads of an
 * image share one layout, so that no barrier ever stands between two of them. */
static plan_layout choose_layout(const plan_resource *resource, const graph_use *use, sync_mask reads) {
  if (!storage_in_heap(resource->storage) || resource->channels != 1 << CHANNEL_RENDER ||
      !(resource->access & ATTACHMENT_ACCESS) || resource->access & STORAGE_ACCESS || reads & ACCESS_ALL)
    return LAYOUT_GENERAL;
  if (use->writes)
    return writes_attachment(use) ? LAYOUT_ATTACHMENT : LAYOUT_TRANSFER_TO;
  if (reads == ACCESS_TRANSFER_READ)
    return LAYOUT_TRANSFER_FROM;
  return reads & ACCESS_TRANSFER_READ ? LAYOUT_GENERAL : LAYOUT_READ_ONLY;
}

bool plan_trace_lives(planner *planner) {
  weft_plan *plan = planner->plan;
  uint32_t count = planner->graph->resources.count;
  sync_mask *reads = SCRATCH(planner, sync_mask, count);
  planner->entries = SCRATCH(planner, moment, count);
  planner->own = SCRATCH(planner, tenancy, count);
  planner->tenants = SCRATCH(planner, uint32_t, count);
  if (!reads || !planner->entries || !planner->own || !planner->tenants)
    return false;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    const plan_step *step = &plan->steps.items[i];
    FOR_EACH_USE(use, step->pass)
      note_use(planner, i, use, step->uses[use - step->pass->uses].scope, reads);
  }
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    const plan_step *step = &plan->steps.items[i];
    FOR_EACH_USE(use, step->pass) {
      const plan_resource *resource = &plan->resources[use->resource];
      plan_use *planned = &step->uses[use - step->pass->uses];
      planned->layout = (uint8_t)choose_layout(resource, use, reads[use->resource]);
      planned->discard =
          writes_attachment(use) && storage_in_heap(resource->storage) && resource->last_step == i;
    }
  }
  return true;
}
