#include "run/router.h"

#include "io/request.h"

#include <stdlib.h>

typedef struct router {
  request_router base;
  runner *runner;
  monitor *monitor;
  event_table *events;
  stats *stats;
} router;

/* One request, from its start to its end. */
typedef struct route {
  request_route base;
  const router *router;
  landing *landing;
  run_event *wait; /* or NULL, as the next event may be */
  event_hold hold;
  run_event *signal;
  uint64_t signal_value;
} route;

/* The status, the landing and the signal change under one hold of the lock, so a frame that the signal lets
 * through finds the landing complete. */
static void end_route(request_route *base, weft_batch *request, weft_batch_status status) {
  route *route = (struct route *)base;
  monitor *monitor = route->router->monitor;
  monitor_lock(monitor);
  request->status = status;
  landing_end(route->landing, status);
  if (route->wait)
    event_drop_hold(route->wait, &route->hold);
  if (route->signal)
    event_signal_from_host(route->signal, route->signal_value);
  events_note_rise(route->router->events);
  monitor_unlock(monitor);
  free(route);
}

static weft_status find_events(route *route, const weft_batch_desc *desc, weft_error *error) {
  if (desc->wait.event)
    TRY(events_find(route->router->events, desc->wait.event, &route->wait, error));
  if (desc->signal.event)
    TRY(events_find_external(route->router->events, desc->signal.event, &route->signal, error));
  return WEFT_OK;
}

/* Spent landings are swept first, so that this one may have their memory. */
static weft_status make_landing(route *route, const weft_batch_desc *desc, load_span *spans,
                                weft_error *error) {
  const runner *runner = route->router->runner;
  landing_list *landings = runner_landings(runner);
  const weft_graph *graph = runner_latest(runner) ? edition_graph(runner_latest(runner)) : NULL;
  uint64_t retired = flight_retired(runner_flight(runner));
  uint64_t allocations = gpu_allocations();
  landings_sweep(landings, NULL, retired);
  TRY(landing_create(landings, graph, desc, spans, retired + 1, &route->landing, error));
  stats_count_allocations(route->router->stats, gpu_allocations() - allocations);
  return WEFT_OK;
}

/* Under the lock, so that the event cannot rise between the look at it and the start of the job. */
static void start_job(route *route, weft_batch *request) {
  monitor *monitor = route->router->monitor;
  request->route = &route->base;
  monitor_lock(monitor);
  landings_add(runner_landings(route->router->runner), route->landing);
  if (route->wait)
    event_add_hold(route->wait, &route->hold);
  load_start(request->queue, &request->job);
  monitor_unlock(monitor);
}

static weft_status start_route(request_router *base, const weft_batch_desc *desc, weft_batch *request,
                               weft_error *error) {
  route *route = malloc(sizeof *route);
  if (!route)
    return fail_memory(error);
  *route = (struct route){
      .base.end = end_route,
      .router = (router *)base,
      .hold = {.loader = queue_loader(request->queue), .job = &request->job, .value = desc->wait.value},
      .signal_value = desc->signal.value};
  weft_status status = find_events(route, desc, error);
  if (status == WEFT_OK)
    status = make_landing(route, desc, request->spans, error);
  if (status == WEFT_OK)
    start_job(route, request);
  else
    free(route);
  return status;
}

bool router_install(arena *arena, runner *runner, event_table *events, stats *stats) {
  router *router = ARENA_NEW(arena, struct router, 1);
  if (!router)
    return false;
  *router = (struct router){.base.start = start_route,
                            .runner = runner,
                            .monitor = flight_monitor(runner_flight(runner)),
                            .events = events,
                            .stats = stats};
  loader_route(runner_loader(runner), &router->base);
  return true;
}
