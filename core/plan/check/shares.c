/* Proving a split. Contents are followed as hashes, once through the whole graph and once through the shares,
 * each device running on until it has to wait for another. */
#include "base/hash.h"
#include "plan/split/split.h"

enum { FRAMES = 3 };

/* Of one mip. With a `section`, a device has only its own tiles, and `halo` pixels around them. */
typedef struct contents {
  uint64_t hash;
  uint32_t section, halo;
} contents;

typedef struct machine {
  const weft_graph *graph;
  contents *now, *before;
  uint32_t next; /* pass */
} machine;

/* What one crossing carries. */
typedef struct parcel {
  uint64_t hash;
  uint32_t senders; /* so far */
  bool in_tiles;
} parcel;

typedef struct prover {
  arena arena;
  const weft_graph *whole;
  uint32_t *first_mip, frame, count;
  uint64_t *reads; /* for each pass of the whole: a hash of what it reads, or 0 if no share has it */
  parcel *parcels;
  machine machines[WEFT_MOST_DEVICES + 1]; /* the last runs the whole */
  weft_error *error;
} prover;

static weft_status fault(const prover *prover, const graph_pass *pass, uint32_t device, const char *what) {
  return fail(
      prover->error, WEFT_DEVICE, pass->desc.origin,
      "this is a fault in Weft, whose split is wrong: in frame %u, on device %u, \"%s\" %s; please report it",
      prover->frame, device + 1, pass->desc.name, what);
}

static uint32_t halo_of(const weft_graph *graph, const graph_pass *pass) {
  for (uint32_t i = 0; pass->section && i < pass->section->members.count; i++)
    if (&graph->passes.items[pass->section->members.items[i].pass] == pass)
      return pass->section->members.items[i].halo;
  return 0;
}

static bool suffices(contents has, const weft_graph *graph, const graph_pass *pass) {
  return !has.section || (pass->section && has.section == pass->section->number && pass->has_reach &&
                          has.halo >= halo_of(graph, pass) + pass->reach);
}

/* Returns a hash of what it read. */
static uint64_t play_pass(const prover *prover, machine *machine, const graph_pass *pass, uint32_t origin) {
  uint64_t hash = HASH(0, origin, prover->frame);
  FOR_EACH_USE(use, pass) {
    bool replaces = use->covers && !pass->desc.once &&
                    use->parts.layers == prover->whole->resources.items[use->resource].layers;
    for (uint32_t i = 0; !replaces && i < use->parts.mips; i++) {
      contents has = (use->previous ? machine->before
                                    : machine->now)[prover->first_mip[use->resource] + use->parts.mip + i];
      hash = HASH(hash, has.hash, suffices(has, machine->graph, pass));
    }
  }
  FOR_EACH_USE(use, pass)
    for (uint32_t i = 0; use->writes && i < use->parts.mips; i++)
      machine->now[prover->first_mip[use->resource] + use->parts.mip + i] =
          (contents){HASH(hash, use->resource, i), pass->section ? pass->section->number : 0,
                     halo_of(machine->graph, pass)};
  return hash | 1;
}

static void begin_frame(const prover *prover, machine *machine) {
  machine->next = 0;
  for (uint32_t i = 0; i < prover->whole->resources.count; i++)
    for (uint32_t at = prover->first_mip[i]; at < prover->first_mip[i + 1]; at++) {
      machine->before[at] = machine->now[at];
      if (!prover->whole->resources.items[i].keep && !prover->whole->resources.items[i].baked)
        machine->now[at] = (contents){0};
    }
}

static weft_status play_declared(prover *prover, uint32_t device, const graph_pass *pass) {
  machine *machine = &prover->machines[device];
  uint32_t origin = machine->graph->share.origins[pass - machine->graph->passes.items];
  if (origin != PLAN_NONE && play_pass(prover, machine, pass, origin) != prover->reads[origin])
    return fault(prover, pass, device, "reads other contents than in the written order");
  return WEFT_OK;
}

/* A member of a section reads and writes only when its deal comes. */
static weft_status play_member(prover *prover, uint32_t device, const graph_pass *pass) {
  (void)prover;
  (void)device;
  (void)pass;
  return WEFT_OK;
}

static weft_status play_deal(prover *prover, uint32_t device, const graph_pass *pass) {
  const weft_graph *graph = prover->machines[device].graph;
  for (uint32_t i = 0; i < pass->section->members.count; i++)
    TRY(play_declared(prover, device, &graph->passes.items[pass->section->members.items[i].pass]));
  return WEFT_OK;
}

static contents *crossing_mip(const prover *prover, uint32_t device, const graph_pass *pass) {
  return &prover->machines[device].now[prover->first_mip[pass->uses->resource] + pass->uses->parts.mip];
}

/* `section` is that whose tiles it sends, or 0 if it sends all of the mip. A parcel is spoilt if its senders
 * disagree, or if one has less than it sends. */
static void add_to_parcel(prover *prover, uint32_t device, const graph_pass *pass, uint32_t section) {
  parcel *parcel = &prover->parcels[pass->crossing.number];
  const contents *held = crossing_mip(prover, device, pass);
  bool sound =
      (!parcel->senders || parcel->hash == held->hash) && (!held->section || held->section == section);
  parcel->hash = sound ? held->hash : 0;
  parcel->senders |= 1u << device;
  parcel->in_tiles = section != 0;
}

static weft_status play_send(prover *prover, uint32_t device, const graph_pass *pass) {
  add_to_parcel(prover, device, pass, 0);
  return WEFT_OK;
}

static weft_status play_send_tiles(prover *prover, uint32_t device, const graph_pass *pass) {
  add_to_parcel(prover, device, pass, pass->section->number);
  return WEFT_OK;
}

/* A parcel of tiles is whole only if every device has sent its own. */
static weft_status play_receive(prover *prover, uint32_t device, const graph_pass *pass) {
  const parcel *parcel = &prover->parcels[pass->crossing.number];
  bool whole = !parcel->in_tiles || parcel->senders + 1 == 1u << prover->count;
  *crossing_mip(prover, device, pass) = (contents){.hash = whole ? parcel->hash : 0};
  return WEFT_OK;
}

typedef weft_status player(prover *prover, uint32_t device, const graph_pass *pass);

/* The kinds that are not here are played as they were declared. */
static player *const PLAYERS[PASS_KIND_COUNT] = {
    [PASS_SEND] = play_send,       [PASS_SEND_TILES] = play_send_tiles,
    [PASS_RECEIVE] = play_receive, [PASS_TILED] = play_member,
    [PASS_DEAL] = play_deal,
};

static bool must_wait(const prover *prover, const graph_pass *pass) {
  return pass_traits_of(pass)->crosses && pass_uploads(pass) &&
         prover->parcels[pass->crossing.number].senders != pass->crossing.senders;
}

static weft_status play_shares(prover *prover) {
  for (bool moved = true; moved;) {
    moved = false;
    for (uint32_t device = 0; device < prover->count; device++)
      for (machine *machine = &prover->machines[device]; machine->next < machine->graph->passes.count;
           machine->next++, moved = true) {
        const graph_pass *pass = &machine->graph->passes.items[machine->next];
        if (must_wait(prover, pass))
          break;
        TRY((PLAYERS[pass->kind] ? PLAYERS[pass->kind] : play_declared)(prover, device, pass));
      }
  }
  for (const machine *machine = prover->machines; machine < prover->machines + prover->count; machine++)
    if (machine->next < machine->graph->passes.count)
      return fault(prover, &machine->graph->passes.items[machine->next],
                   (uint32_t)(machine - prover->machines), "waits for ever");
  return WEFT_OK;
}

static weft_status prove(prover *prover, const weft_plan *plan, size_t parcels) {
  const weft_graph *whole = prover->whole;
  for (; prover->frame < FRAMES; prover->frame++) {
    memset(prover->parcels, 0, parcels * sizeof *prover->parcels);
    for (uint32_t i = 0; i <= prover->count; i++)
      begin_frame(prover, &prover->machines[i]);
    for (uint32_t i = 0; i < whole->passes.count; i++) {
      bool placed = plan->step_of[i] == PLAN_NONE;
      for (uint32_t device = 0; device < prover->count; device++)
        placed |= prover->machines[device].graph->share.places[i] != PLAN_NONE;
      if (!placed)
        return fault(prover, &whole->passes.items[i], 0, "runs on no device");
      if (plan->step_of[i] != PLAN_NONE)
        prover->reads[i] = play_pass(prover, &prover->machines[prover->count], &whole->passes.items[i], i);
    }
    TRY(play_shares(prover));
  }
  return WEFT_OK;
}

weft_status split_check(weft_graph *const *shares, uint32_t count, weft_error *error) {
  weft_graph *whole = (*shares)->share.whole;
  weft_plan *plan;
  TRY(plan_create(whole, &(weft_plan_desc){.serial = true}, &(plan_profile){0}, &plan, error));
  prover prover = {.whole = whole, .count = count, .error = error};
  size_t parcels = 1, mips = 0;
  prover.first_mip = ARENA_NEW(&prover.arena, uint32_t, whole->resources.count + 1);
  for (uint32_t i = 0; prover.first_mip && i < whole->resources.count; i++)
    mips = prover.first_mip[i + 1] = prover.first_mip[i] + whole->resources.items[i].mips;
  for (uint32_t i = 0; i <= count; i++) {
    prover.machines[i] = (machine){i < count ? shares[i] : whole, ARENA_NEW(&prover.arena, contents, mips),
                                   ARENA_NEW(&prover.arena, contents, mips), 0};
    parcels += prover.machines[i].graph->passes.count;
  }
  prover.reads = ARENA_NEW(&prover.arena, uint64_t, whole->passes.count);
  prover.parcels = ARENA_NEW(&prover.arena, parcel, parcels);
  weft_status status = prover.arena.failed ? fail_memory(error) : prove(&prover, plan, parcels);
  arena_free(&prover.arena);
  weft_plan_destroy(plan);
  return status;
}
