#include "run/load.h"

#include "plan/split/split.h"

#include <stdlib.h>

/* A graph, shared out. */
typedef struct sharing {
  weft_graph *shares[WEFT_MOST_DEVICES]; /* by place */
  uint64_t key;
  weft_plan_desc plan_desc; /* for each share */
} sharing;

/* The first graph settles whether runners take turns, since their frames are numbered by that. A later graph
 * that would have them start to, and any graph that is paced, is split into tiles instead. */
static weft_status split(team *team, weft_graph *graph, weft_graph **shares, weft_error *error) {
  const weft_run_desc *settings = team_settings(team);
  weft_plan_desc desc = settings->plan;
  bool settles = !runner_latest(team_first(team)) && settings->refresh <= 0;
  if (team_is_in_turn(team) && !settles)
    desc.split = WEFT_SPLIT_FRAMES;
  TRY(split_graph(graph, &desc, shares, error));
  if (settles)
    team_set_in_turn(team, desc.split == WEFT_SPLIT_FRAMES);
  if (desc.split != WEFT_SPLIT_FRAMES || team_is_in_turn(team))
    return WEFT_OK;
  split_release(shares, team_size(team));
  desc.split = WEFT_SPLIT_TILES;
  return split_graph(graph, &desc, shares, error);
}

/* On success the caller releases the shares. */
static weft_status share_out(team *team, weft_graph *graph, sharing *sharing, weft_error *error) {
  TRY(split(team, graph, sharing->shares, error));
  sharing->key = groundwork_key(graph);
  sharing->plan_desc = team_settings(team)->plan;
  sharing->plan_desc.split = team_is_in_turn(team) ? WEFT_SPLIT_FRAMES : WEFT_SPLIT_AUTO;
  return WEFT_OK;
}

static device_share share_at(const sharing *sharing, uint32_t place) {
  return (device_share){
      .graph = sharing->shares[place], .key = sharing->key, .plan_desc = &sharing->plan_desc};
}

static weft_status make_editions(const team *team, const sharing *sharing, edition **made,
                                 weft_error *error) {
  for (uint32_t place = 0; place < team_size(team); place++) {
    device_share share = share_at(sharing, place);
    TRY(runner_make_edition(team_runners(team)[place], &share, &made[place], error));
  }
  return WEFT_OK;
}

/* An event that appears in mid-run counts every earlier frame as signalled, even one still in flight, since
 * that frame knows nothing of it. Of the runners that share a frame, only the first moves the events that
 * follow the frames. Under the lock. */
static weft_status bind_events(const team *team, event_table *events, edition *const *made,
                               weft_error *error) {
  bool in_turn = team_is_in_turn(team);
  for (uint32_t place = 0; place < team_size(team); place++)
    TRY(edition_bind_events(made[place], events, team_submitted(team), in_turn || place == 0, error));
  events_take_turns(events, in_turn ? team_size(team) : 0);
  events_adopt(graph_whole(edition_graph(made[0])), edition_events(made[0]), team_submitted(team));
  return WEFT_OK;
}

static weft_status replace_editions(const team *team, event_table *events, const sharing *sharing,
                                    weft_error *error) {
  edition *made[WEFT_MOST_DEVICES] = {0};
  weft_status status = make_editions(team, sharing, made, error);
  if (status == WEFT_OK) {
    monitor_lock(team_monitor(team));
    status = bind_events(team, events, made, error);
    monitor_unlock(team_monitor(team));
  }
  for (uint32_t place = 0; place < team_size(team); place++) {
    if (status == WEFT_OK)
      runner_adopt(team_runners(team)[place], made[place]);
    else
      edition_release(made[place]);
  }
  events_catch_up(events, team_retired(team));
  return status;
}

static weft_status load_shares(const team *team, event_table *events, const sharing *sharing,
                               weft_error *error) {
  const edition *latest = runner_latest(team_first(team));
  if (!latest || edition_groundwork(latest)->key != sharing->key)
    return replace_editions(team, events, sharing, error);
  for (uint32_t place = 0; place < team_size(team); place++)
    edition_reload(runner_latest(team_runners(team)[place]), sharing->shares[place]);
  return WEFT_OK;
}

/* Whether this is the graph that they have, with other numbers perhaps, and need not be shared out again. */
static bool is_loaded(const team *team, weft_graph *graph) {
  const edition *latest = runner_latest(team_first(team));
  return latest && graph_whole(edition_graph(latest)) == graph &&
         edition_groundwork(latest)->key == groundwork_key(graph);
}

weft_status load_graph(team *team, event_table *events, weft_graph *graph, weft_error *error) {
  if (is_loaded(team, graph)) {
    FOR_EACH_RUNNER(each, team)
      edition_reload(runner_latest(each), edition_graph(runner_latest(each)));
    return WEFT_OK;
  }
  sharing sharing;
  TRY(share_out(team, graph, &sharing, error));
  weft_status status = load_shares(team, events, &sharing, error);
  split_release(sharing.shares, team_size(team));
  return status;
}

static weft_status prepare_runners(const team *team, const sharing *sharings, uint32_t count,
                                   weft_error *error) {
  device_share *shares = calloc(count + (size_t)1, sizeof *shares);
  weft_status status = shares ? WEFT_OK : fail_memory(error);
  for (uint32_t place = 0; status == WEFT_OK && place < team_size(team); place++) {
    for (uint32_t i = 0; i < count; i++)
      shares[i] = share_at(&sharings[i], place);
    status = runner_prepare(team_runners(team)[place], shares, count, error);
  }
  free(shares);
  return status;
}

weft_status prepare_graphs(team *team, weft_graph *const *graphs, uint32_t count, weft_error *error) {
  sharing *sharings = calloc(count + (size_t)1, sizeof *sharings);
  weft_status status = sharings ? WEFT_OK : fail_memory(error);
  uint32_t made = 0;
  while (status == WEFT_OK && made < count) {
    status = share_out(team, graphs[made], &sharings[made], error);
    made += status == WEFT_OK;
  }
  if (status == WEFT_OK)
    status = prepare_runners(team, sharings, count, error);
  for (uint32_t i = 0; i < made; i++)
    split_release(sharings[i].shares, team_size(team));
  free(sharings);
  return status;
}
