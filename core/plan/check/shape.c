/* What must hold of a plan before it can be played: its lists agree, its steps and barriers are legal where
 * they stand, and its resources lie in their heaps. */
#include "plan/check/proof.h"

#include <string.h>

static weft_status malformed(const proof *proof, const char *what, uint32_t index) {
  return proof_fault(proof, NULL, "%s %u does not agree with the rest of the plan", what, index);
}

static bool within(uint64_t first, uint64_t count, uint64_t total) {
  return first <= total && count <= total - first;
}

static bool names_parts(const proof *proof, uint32_t index, part_range parts, bool previous) {
  if (index >= proof->graph->resources.count)
    return false;
  const graph_resource *resource = &proof->graph->resources.items[index];
  uint8_t storage = proof->plan->resources[index].storage;
  return parts.mips && parts.layers && within(parts.mip, parts.mips, resource->mips) &&
         within(parts.layer, parts.layers, resource->layers) &&
         (previous ? storage == STORAGE_HISTORY : storage != STORAGE_UNUSED);
}

static bool always_general(const proof *proof, uint32_t resource) {
  return !resource_has_texels(&proof->graph->resources.items[resource]) ||
         storage_persists(proof->plan->resources[resource].storage);
}

static weft_status check_placement(const proof *proof, uint32_t index) {
  const graph_resource *resource = &proof->graph->resources.items[index];
  const plan_resource *placed = &proof->plan->resources[index];
  const plan_heap *heap =
      placed->heap < proof->plan->heaps.count ? &proof->plan->heaps.items[placed->heap] : NULL;
  const char *fault = NULL;
  if (!storage_in_heap(placed->storage))
    return WEFT_OK;
  if (resource->keep || resource->baked)
    fault = "is kept, but lies in a heap";
  else if (!heap || !within(placed->offset, placed->bytes, heap->bytes))
    fault = "does not lie within its heap";
  else if (heap->memory_class != placed->memory_class)
    fault = "lies in the wrong class of memory";
  else if (!placed->alignment || placed->offset % placed->alignment)
    fault = "is not aligned";
  else if (placed->bytes < (resource_is_linear(resource) ? resource->bytes : 1))
    fault = "has too little memory";
  return fault ? proof_fault(proof, NULL, "\"%s\" %s", resource->name, fault) : WEFT_OK;
}

static weft_status check_use(const proof *proof, const plan_step *step, uint32_t index) {
  const graph_use *use = &step->pass->uses[index];
  const plan_use *how = &step->uses[index];
  const plan_resource *placed = &proof->plan->resources[use->resource];
  bool attachment = use_is_attachment(use);
  const char *fault = NULL;
  if (!names_parts(proof, use->resource, use->parts, use->previous))
    fault = "with no memory for it";
  else if (always_general(proof, use->resource) ? how->layout != LAYOUT_GENERAL : !layout_suits(use, how))
    fault = "in a layout that does not suit";
  else if (how->load > LOAD_DISCARD || (!attachment && how->discard) ||
           (how->load != LOAD_KEEP && !(attachment && use->writes)))
    fault = "with a load or store operation that does not suit";
  else if (!(placed->channels >> step->channel & 1) || use_scope(use, how).access & ~placed->access)
    fault = "on a channel or in a way that it is not created for";
  return fault ? proof_fault(proof, step->pass, "\"%s\" uses \"%s\" %s", step->pass->desc.name,
                             proof_resource_name(proof, use->resource), fault)
               : WEFT_OK;
}

/* A clear writes some parts; a carry copies them from the frame before. */
static bool is_fill(const proof *proof, const graph_pass *pass) {
  bool carry = pass->kind == PASS_CARRY;
  if (carry ? pass->use_count != 2 : pass->kind != PASS_CLEAR || pass->use_count != 1)
    return false;
  const graph_use *to = &pass->uses[0], *from = &pass->uses[carry];
  if (to->resource >= proof->graph->resources.count || !to->writes || to->previous || pass->desc.once ||
      to->kind != (carry ? USE_COPY : USE_CLEAR))
    return false;
  return !carry || (from->resource == to->resource && from->kind == USE_COPY && from->reads &&
                    from->previous && !memcmp(&from->parts, &to->parts, sizeof to->parts));
}

static bool has_gate(const weft_graph *graph, const graph_pass *pass) {
  for (uint32_t i = 0; i < pass->desc.wait_count; i++)
    if (wait_is_gate(graph, pass->desc.waits[i]))
      return true;
  return pass->awaited;
}

static weft_status check_step(const proof *proof, uint32_t index, uint32_t group) {
  const weft_plan *plan = proof->plan;
  const plan_step *step = &plan->steps.items[index];
  bool declared = step->index < proof->graph->passes.count && plan->step_of[step->index] == index &&
                  step->pass == &proof->graph->passes.items[step->index];
  if (step->group != group || step->channel != plan->groups.items[group].channel ||
      !(step->index == PLAN_NONE ? is_fill(proof, step->pass) : declared))
    return malformed(proof, "step", index);
  if (!queue_can_run(step->channel, proof->graph, step->pass))
    return proof_fault(proof, step->pass, "\"%s\" is on the %s channel, which cannot run it",
                       step->pass->desc.name, channel_name(step->channel));
  if (step->gated != has_gate(proof->graph, step->pass))
    return proof_fault(proof, step->pass, "\"%s\" is %s by the host", step->pass->desc.name,
                       step->gated ? "needlessly held" : "not held");
  for (uint32_t i = 0; i < step->pass->use_count; i++)
    TRY(check_use(proof, step, i));
  return WEFT_OK;
}

static weft_status check_barrier(const proof *proof, uint32_t index, const plan_group *group) {
  const plan_barrier *barrier = &proof->plan->barriers.items[index];
  bool global = barrier->resource == PLAN_NONE;
  if (!global && !names_parts(proof, barrier->resource, barrier->parts, barrier->previous))
    return malformed(proof, "barrier", index);
  const char *fault = NULL;
  if (!queue_has_scope(group->channel, barrier->from) || !queue_has_scope(group->channel, barrier->to))
    fault = "names a stage that its queue lacks, or an access that its stages lack";
  else if (!global && (always_general(proof, barrier->resource)
                           ? barrier->from_layout != LAYOUT_GENERAL || barrier->to_layout != LAYOUT_GENERAL
                           : barrier->to_layout == LAYOUT_UNDEFINED ||
                                 MAX(barrier->from_layout, barrier->to_layout) > LAYOUT_TRANSFER_TO))
    fault = "names a layout that it may not";
  if (!fault)
    return WEFT_OK;
  const graph_pass *pass = proof_user(proof, group->first_step, barrier->resource);
  return proof_fault(proof, pass, "the barrier on \"%s\" before \"%s\", on the %s channel, %s",
                     global ? "all memory" : proof_resource_name(proof, barrier->resource), pass->desc.name,
                     channel_name(group->channel), fault);
}

static weft_status check_group(const proof *proof, uint32_t index, uint32_t batch) {
  const weft_plan *plan = proof->plan;
  const plan_group *group = &plan->groups.items[index];
  if (group->batch != batch || group->channel != plan->batches.items[batch].channel || !group->step_count ||
      !within(group->first_step, group->step_count, plan->steps.count) ||
      !within(group->first_barrier, group->barrier_count, plan->barriers.count))
    return malformed(proof, "group", index);
  for (uint32_t i = 0; i < group->step_count; i++)
    TRY(check_step(proof, group->first_step + i, index));
  for (uint32_t i = 0; i < group->barrier_count; i++)
    TRY(check_barrier(proof, group->first_barrier + i, group));
  return WEFT_OK;
}

static bool names_batch(const weft_plan *plan, uint32_t batch, int channel) {
  return batch == PLAN_NONE || (batch < plan->batches.count && plan->batches.items[batch].channel == channel);
}

/* Adds the batch's steps to *steps. A loop among its groups shows as too many of them. */
static weft_status check_batch(const proof *proof, uint32_t index, uint64_t *steps) {
  const weft_plan *plan = proof->plan;
  const plan_batch *batch = &plan->batches.items[index];
  bool sound = batch->channel < CHANNEL_COUNT && batch->first_group != PLAN_NONE;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++)
    sound &= names_batch(plan, batch->waits[channel], channel) &&
             names_batch(plan, batch->waits_previous[channel], channel);
  if (!sound)
    return malformed(proof, "batch", index);
  for (uint32_t at = batch->first_group; at != PLAN_NONE; at = plan->groups.items[at].next) {
    if (at >= plan->groups.count || *steps >= plan->steps.count)
      return malformed(proof, "batch", index);
    TRY(check_group(proof, at, index));
    *steps += plan->groups.items[at].step_count;
  }
  return WEFT_OK;
}

static weft_status check_pass(const proof *proof, uint32_t index) {
  const graph_pass *pass = &proof->graph->passes.items[index];
  uint32_t step = proof->plan->step_of[index];
  if (step == PLAN_NONE && pass_has_effect(pass))
    return proof_fault(proof, pass, "\"%s\" has an effect, but is culled", pass->desc.name);
  if (step != PLAN_NONE &&
      (step >= proof->plan->steps.count || proof->plan->steps.items[step].index != index))
    return malformed(proof, "pass", index);
  return WEFT_OK;
}

weft_status shape_check(proof *proof) {
  const weft_plan *plan = proof->plan;
  uint64_t steps = 0, batches = 0;
  for (uint32_t i = 0; i < plan->batches.count; i++)
    TRY(check_batch(proof, i, &steps));
  for (int channel = 0; channel < CHANNEL_COUNT; channel++)
    batches += plan->batch_counts[channel];
  if (steps != plan->steps.count || batches != plan->batches.count)
    return proof_fault(proof, NULL, "some steps are in no batch, or some batches on no channel");
  for (uint32_t i = 0; i < proof->graph->passes.count; i++)
    TRY(check_pass(proof, i));
  for (uint32_t i = 0; i < proof->graph->resources.count; i++)
    TRY(check_placement(proof, i));
  return WEFT_OK;
}
