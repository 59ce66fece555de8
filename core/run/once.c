/* Nothing here looks at the GPU's memory. A pass gives the same result for the same shader, values and
 * inputs, so a hash of those stands for what it writes, and is handed on to the passes that read that. */
#include "run/once.h"

#include "base/hash.h"

/* A `once` pass, or an ordinary one that feeds some `once` pass. */
typedef struct followed_pass {
  uint32_t index;    /* in the graph */
  uint64_t fixed;    /* the hash of what no frame changes */
  uint64_t ran_with; /* the hash with which a `once` pass last ran; 0 if it never has */
} followed_pass;

/* What a resource holds. The two kinds of writer are kept apart, since an ordinary pass writes the same thing
 * anew in each frame, while what a `once` pass has written stays from the frame in which it ran. */
typedef struct contents {
  uint64_t written; /* the hash of what ordinary passes have written */
  uint64_t baked;   /* the serial of the last frame in which a `once` pass wrote it, or that found it fresh */
  uint64_t previous; /* the hash of both, as the last frame left them */
  bool is_target;    /* of the pass that is being hashed */
} contents;

/* What a frame looks at. */
typedef struct roster {
  LIST(uint32_t) passes;    /* among the followed, in written order */
  LIST(uint32_t) resources; /* that they use */
  bool *has_resource;       /* for each of the graph */
} roster;

/* The first frame that runs none of the passes may still change what the next has as `previous`. */
enum { QUIET_FRAMES_TO_REST = 2 };

struct once_tracker {
  const weft_plan *plan;
  LIST(followed_pass) passes; /* in written order */
  uint32_t *places;           /* for each pass of the graph: where it is among those, from 1; or 0 */
  contents *contents;         /* for each resource of the graph */
  roster all, at_rest;
  LIST(uint32_t) resting; /* the steps of the passes that the second roster lacks */
  uint32_t quiet_frames;  /* how many in a row have run none of those */
};

/* ---- Starting on a plan ---- */

/* A resource's description counts, but not that of one with data: new data makes the resource fresh. */
static uint64_t hash_fixed(const weft_graph *graph, const graph_pass *pass) {
  uint64_t hash = HASH(graph_hash_pass(graph, pass), pass->size[0], pass->size[1], pass->size[2]);
  FOR_EACH_USE(use, pass) {
    const graph_resource *resource = &graph->resources.items[use->resource];
    hash = HASH(hash, resource->width, resource->height, resource->slices, resource->mips,
                resource->data ? 0 : graph_hash_description(resource));
  }
  return hash;
}

/* Passes are found again by name, so a rebuild runs only those that it has changed. */
static uint64_t last_ran_with(const once_tracker *earlier, const char *name) {
  uint32_t id = earlier ? names_find(&earlier->plan->graph->pass_names, name) : 0;
  uint32_t place = id ? earlier->places[id - 1] : 0;
  return place ? earlier->passes.items[place - 1].ran_with : 0;
}

/* A kept resource brings its contents from the earlier plan, as it does on the GPU. */
static void inherit_contents(once_tracker *tracker, uint32_t index, const once_tracker *earlier) {
  const char *name = tracker->plan->graph->resources.items[index].name;
  uint32_t id = names_find(&earlier->plan->graph->resource_names, name);
  if (id && storage_persists(tracker->plan->resources[index].storage))
    tracker->contents[index] = earlier->contents[id - 1];
}

static void enrol(roster *roster, arena *arena, const graph_pass *pass, uint32_t place) {
  if (LIST_EXTEND(arena, roster->passes))
    roster->passes.items[roster->passes.count - 1] = place;
  FOR_EACH_USE(use, pass) {
    if (!roster->has_resource[use->resource] && LIST_EXTEND(arena, roster->resources))
      roster->resources.items[roster->resources.count - 1] = use->resource;
    roster->has_resource[use->resource] = true;
  }
}

static void follow_pass(once_tracker *tracker, arena *arena, uint32_t index, bool is_restless,
                        const once_tracker *earlier) {
  const graph_pass *pass = &tracker->plan->graph->passes.items[index];
  followed_pass *added = LIST_ADD(arena, tracker->passes);
  if (!added)
    return;
  *added = (followed_pass){.index = index,
                           .fixed = hash_fixed(tracker->plan->graph, pass),
                           .ran_with = last_ran_with(earlier, pass->desc.name)};
  tracker->places[index] = tracker->passes.count;
  enrol(&tracker->all, arena, pass, tracker->passes.count - 1);
  if (is_restless)
    enrol(&tracker->at_rest, arena, pass, tracker->passes.count - 1);
  else if (LIST_EXTEND(arena, tracker->resting))
    tracker->resting.items[tracker->resting.count - 1] = tracker->plan->step_of[index];
}

once_tracker *once_create(arena *arena, const weft_plan *plan, const bool *restless,
                          const once_tracker *earlier) {
  const weft_graph *graph = plan->graph;
  once_tracker *tracker = ARENA_NEW(arena, once_tracker, 1);
  if (!tracker)
    return NULL;
  tracker->plan = plan;
  tracker->places = ARENA_NEW(arena, uint32_t, graph->passes.count);
  tracker->contents = ARENA_NEW(arena, contents, graph->resources.count);
  tracker->all.has_resource = ARENA_NEW(arena, bool, graph->resources.count);
  tracker->at_rest.has_resource = ARENA_NEW(arena, bool, graph->resources.count);
  const bool *is_followed = plan_find_bakers(plan, arena);
  if (arena->failed)
    return NULL;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    if (is_followed[i])
      follow_pass(tracker, arena, i, restless[i], earlier);
  for (uint32_t i = 0; earlier && i < tracker->all.resources.count; i++)
    inherit_contents(tracker, tracker->all.resources.items[i], earlier);
  return arena->failed ? NULL : tracker;
}

/* ---- Hashing a pass in one frame ---- */

/* The time, the frame's index and their like change with every frame. They count for an ordinary pass, whose
 * result does change with them, but a `once` pass would never rest if they counted for it. Where a buffer
 * lies changes no result. */
static bool value_counts(const graph_pass *pass, const graph_value *value) {
  if (value_is_address(value))
    return false;
  return !pass->desc.once || value->source == VALUE_NUMBERS || value->source == VALUE_VARIABLE;
}

static uint64_t hash_values(uint64_t hash, const frame_values *frame, const graph_pass *pass) {
  for (uint32_t call = 0; call < pass->call_count; call++) {
    if (pass->calls[call].draw.variables)
      hash = dynamic_hash(hash, frame->dynamic, pass, &pass->calls[call]);
    for (uint32_t i = 0; i < pass->calls[call].value_count; i++) {
      const graph_value *value = &pass->calls[call].values[i];
      double room[4];
      const double *numbers = value_counts(pass, value) ? values_resolve(frame, value, room) : NULL;
      if (numbers)
        hash = hash_bytes(hash, numbers, uniform_numbers(value->uniform) * sizeof *numbers);
    }
  }
  return hash;
}

static void mark_targets(contents *contents, const graph_pass *pass, bool are_targets) {
  FOR_EACH_USE(use, pass)
    if (use->writes)
      contents[use->resource].is_target = are_targets;
}

static uint64_t hash_input(uint64_t hash, const contents *contents, const graph_pass *pass,
                           const graph_use *use) {
  /* A `once` pass must not set itself off. Of its own target, it counts only what ordinary passes have put
   * there for it to read in this frame. */
  if (pass->desc.once && contents->is_target)
    return use->writes || use->previous ? hash : HASH(hash, contents->written);
  if (use->previous)
    return HASH(hash, contents->previous);
  /* A write that leaves anything as it was depends on what was there, as a read does. */
  return use->covers ? hash : HASH(hash, contents->written, contents->baked);
}

/* What comes from a file is known by the file's stamp and frame. Anything else may be new in any frame, so an
 * ordinary upload is taken to be; one that runs once is told by `given`. */
static uint64_t hash_upload(uint64_t hash, const once_frame *frame, const graph_pass *pass, uint32_t step) {
  uint64_t read = transfer_contents(feed_transfer(frame->feed, step), frame->values->index);
  if (read)
    return HASH(hash, read);
  return pass->desc.once ? hash : HASH(hash, frame->serial);
}

static uint64_t hash_pass(const once_tracker *tracker, const once_frame *frame,
                          const followed_pass *followed) {
  const graph_pass *pass = &frame->values->graph->passes.items[followed->index];
  uint64_t hash = hash_values(followed->fixed, frame->values, pass);
  mark_targets(tracker->contents, pass, true);
  FOR_EACH_USE(use, pass)
    hash = hash_input(hash, &tracker->contents[use->resource], pass, use);
  mark_targets(tracker->contents, pass, false);
  return pass_uploads(pass) ? hash_upload(hash, frame, pass, tracker->plan->step_of[followed->index]) : hash;
}

/* ---- Deciding a frame ---- */

static bool covers_whole(const weft_graph *graph, const graph_use *use) {
  const graph_resource *resource = &graph->resources.items[use->resource];
  return use->covers && use->parts.mips == resource->mips && use->parts.layers == resource->layers;
}

/* One hash stands for all of a resource, so a write to some of its mips or layers adds to the hash. */
static void pass_on(once_tracker *tracker, const weft_graph *graph, const graph_pass *pass, uint64_t hash) {
  FOR_EACH_USE(use, pass) {
    contents *contents = &tracker->contents[use->resource];
    if (use->writes)
      contents->written = covers_whole(graph, use) ? hash : HASH(hash, contents->written);
  }
}

/* Whether what the pass left in a target is gone: the target is fresh, or an earlier `once` pass has run
 * again and written it. */
static bool has_lost_its_work(const once_tracker *tracker, const graph_pass *pass, uint64_t serial) {
  FOR_EACH_USE(use, pass)
    if (use->writes && tracker->contents[use->resource].baked == serial)
      return true;
  return false;
}

static void decide_pass(once_tracker *tracker, const once_frame *frame, followed_pass *followed,
                        uint64_t hash) {
  const graph_pass *pass = &frame->values->graph->passes.items[followed->index];
  uint32_t step = tracker->plan->step_of[followed->index];
  bool is_due =
      hash != followed->ran_with || frame->given[step] || has_lost_its_work(tracker, pass, frame->serial);
  frame->skipped[step] = !is_due;
  followed->ran_with = hash;
  FOR_EACH_USE(use, pass)
    if (use->writes && is_due)
      tracker->contents[use->resource].baked = frame->serial;
}

/* What ordinary passes wrote is forgotten unless the resource keeps it. Otherwise a partial write would add
 * to the last frame's hash, and no two frames would be alike. */
static void start_frame(once_tracker *tracker, const once_frame *frame, uint32_t index) {
  const graph_resource *resource = &tracker->plan->graph->resources.items[index];
  const bool *fresh = frame->values->fresh;
  contents *contents = &tracker->contents[index];
  bool is_fresh = storage_persists(tracker->plan->resources[index].storage) && fresh && fresh[index];
  if (is_fresh)
    contents->baked = frame->serial;
  /* A pass may bake it in this very frame, which leaves the same serial for other contents. */
  contents->previous = HASH(is_fresh, contents->written, contents->baked);
  if (!resource->keep && !resource->baked)
    contents->written = 0;
}

static void decide_roster(once_tracker *tracker, const once_frame *frame, const roster *roster) {
  const weft_graph *graph = frame->values->graph;
  for (uint32_t i = 0; i < roster->resources.count; i++)
    start_frame(tracker, frame, roster->resources.items[i]);
  for (uint32_t i = 0; i < roster->passes.count; i++) {
    followed_pass *followed = &tracker->passes.items[roster->passes.items[i]];
    const graph_pass *pass = &graph->passes.items[followed->index];
    uint64_t hash = hash_pass(tracker, frame, followed);
    if (pass->desc.once) {
      decide_pass(tracker, frame, followed, hash);
    } else {
      followed->ran_with = 0;
      pass_on(tracker, graph, pass, hash);
    }
  }
}

static bool is_quiet(const once_tracker *tracker, const once_frame *frame) {
  for (uint32_t i = 0; i < tracker->resting.count; i++)
    if (!frame->skipped[tracker->resting.items[i]])
      return false;
  return true;
}

void once_decide(once_tracker *tracker, const once_frame *frame) {
  if (!once_is_at_rest(tracker)) {
    decide_roster(tracker, frame, &tracker->all);
    tracker->quiet_frames = is_quiet(tracker, frame) ? tracker->quiet_frames + 1 : 0;
    return;
  }
  for (uint32_t i = 0; i < tracker->resting.count; i++)
    frame->skipped[tracker->resting.items[i]] = true;
  decide_roster(tracker, frame, &tracker->at_rest);
}

bool once_is_at_rest(const once_tracker *tracker) {
  return tracker->quiet_frames >= QUIET_FRAMES_TO_REST;
}

void once_wake(once_tracker *tracker) {
  tracker->quiet_frames = 0;
}
