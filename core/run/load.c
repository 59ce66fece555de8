/* Giving each runner its share of a graph: all of them, or none. */
#include "plan/split/split.h"
#include "run/run.h"

#include <stdlib.h>

/* Whether runners take turns is settled by the first graph, since their frames are numbered by it. */
static weft_status share_out(weft_run *run, weft_graph *graph, weft_graph **shares, weft_error *error) {
  weft_plan_desc desc = run->desc.plan;
  bool first = !(*run->runners)->latest && run->desc.refresh <= 0;
  desc.split = run->in_turn && !first ? WEFT_SPLIT_FRAMES : desc.split;
  TRY(split_graph(graph, &desc, shares, error));
  if (first)
    run->in_turn = desc.split == WEFT_SPLIT_FRAMES;
  if (desc.split != WEFT_SPLIT_FRAMES || run->in_turn)
    return WEFT_OK;
  split_release(shares, run->count);
  desc.split = WEFT_SPLIT_TILES;
  return split_graph(graph, &desc, shares, error);
}

static weft_status replace_editions(weft_run *run, weft_graph **shares, uint64_t key, weft_error *error) {
  edition *made[WEFT_MOST_DEVICES] = {0};
  weft_status status = WEFT_OK;
  FOR_EACH_RUNNER(each, run) {
    each->desc.plan.split = run->in_turn ? WEFT_SPLIT_FRAMES : WEFT_SPLIT_AUTO;
    status = status ? status : edition_create(each, shares[each->place], key, &made[each->place], error);
  }
  FOR_EACH_RUNNER(each, run) {
    edition_release(each, status ? made[each->place] : each->latest);
    each->latest = status ? each->latest : made[each->place];
  }
  if (status == WEFT_OK)
    events_adopt(*run->runners, *made);
  return status;
}

weft_status weft_run_load(weft_run *run, weft_graph *graph, weft_error *error) {
  weft_graph *shares[WEFT_MOST_DEVICES];
  if (run->failure.code)
    return error_copy(error, &run->failure);
  TRY(share_out(run, graph, shares, error));
  uint64_t key = groundwork_key(graph);
  bool same = (*run->runners)->latest && (*run->runners)->latest->groundwork->key == key;
  weft_status status = same ? WEFT_OK : replace_editions(run, shares, key, error);
  for (uint32_t i = 0; same && i < run->count; i++) {
    edition *latest = run->runners[i]->latest;
    weft_graph_destroy(latest->graph);
    latest->graph = graph_retain(shares[i]);
    latest->loads++;
  }
  split_release(shares, run->count);
  return status;
}

weft_status weft_run_prepare(weft_run *run, weft_graph *const *graphs, uint32_t count, weft_error *error) {
  weft_graph *(*shares)[WEFT_MOST_DEVICES] =
      (weft_graph * (*)[WEFT_MOST_DEVICES]) calloc(count + (size_t)1, sizeof *shares);
  weft_status status = shares ? WEFT_OK : fail_memory(error);
  uint32_t made = 0;
  while (!status && made < count && !(status = share_out(run, graphs[made], shares[made], error)))
    made++;
  FOR_EACH_RUNNER(each, run)
    status = status ? status : groundwork_prepare(each, shares, made, error);
  while (made--)
    split_release(shares[made], run->count);
  free((void *)shares);
  return status;
}

weft_plan *weft_run_plan(weft_run *run, uint32_t device) {
  return device < run->count && run->runners[device]->latest ? run->runners[device]->latest->plan : NULL;
}
