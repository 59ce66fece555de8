/* Which resource holds each byte of the heaps. The ends of all resources cut the heaps into cells, and a
 * stretch of cells with one tenant is stored at its first, so a claim costs about as much as the stretches it
 * takes. */
#include "plan/check/proof.h"

#include <stdlib.h>

typedef struct edge {
  uint64_t offset;
  uint32_t heap;
  uint32_t *cell;
} edge;

typedef struct tenant {
  uint32_t first_cell, end_cell;
  uint32_t frames;                 /* 1 + the last frame in which it claimed its memory */
  uint32_t evictor, evicting_step; /* who has taken any of it since; else PLAN_NONE */
  mark *left;
} tenant;

typedef struct tenancy {
  tenant *tenants;  /* for each resource */
  uint32_t *owners; /* for each cell that starts a stretch; PLAN_NONE while it is empty */
  uint64_t *starts; /* a bit for each cell */
} tenancy;

static int compare_edges(const void *left, const void *right) {
  const edge *a = left, *b = right;
  if (a->heap != b->heap)
    return a->heap < b->heap ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

weft_status tenancy_start(proof *proof) {
  uint32_t resources = proof->graph->resources.count, count = 0;
  tenancy *map = proof->tenancy = ARENA_NEW(&proof->arena, tenancy, 1);
  edge *edges = ARENA_NEW(&proof->arena, edge, 2 * (size_t)resources);
  tenancy made = {ARENA_NEW(&proof->arena, tenant, resources),
                  ARENA_NEW(&proof->arena, uint32_t, 2 * (size_t)resources + 1),
                  ARENA_NEW(&proof->arena, uint64_t, resources / 32 + 1)};
  if (proof->arena.failed)
    return fail_memory(proof->error);
  *map = made;
  for (uint32_t i = 0; i < resources; i++) {
    const plan_resource *placed = &proof->plan->resources[i];
    if (!storage_in_heap(placed->storage))
      continue;
    edges[count++] = (edge){placed->offset, placed->heap, &map->tenants[i].first_cell};
    edges[count++] = (edge){placed->offset + placed->bytes, placed->heap, &map->tenants[i].end_cell};
  }
  qsort(edges, count, sizeof *edges, compare_edges);
  for (uint32_t i = 0, cell = 0; i < count; i++) {
    cell += i && compare_edges(&edges[i - 1], &edges[i]);
    *edges[i].cell = cell;
  }
  map->owners[0] = PLAN_NONE;
  map->starts[0] = 1;
  return WEFT_OK;
}

static uint32_t stretch_start(const tenancy *map, uint32_t cell) {
  uint32_t word = cell / 64;
  uint64_t bits = map->starts[word] & UINT64_MAX >> (63 - cell % 64);
  while (!bits)
    bits = map->starts[--word];
  return word * 64 + 63 - (uint32_t)__builtin_clzll(bits);
}

static void start_stretch(tenancy *map, uint32_t cell, uint32_t owner) {
  map->owners[cell] = owner;
  map->starts[cell / 64] |= UINT64_C(1) << cell % 64;
}

static weft_status evict(proof *proof, uint32_t owner, uint32_t resource, uint32_t step) {
  tenant *old = &proof->tenancy->tenants[owner];
  if (old->evictor == resource && old->evicting_step == step)
    return WEFT_OK;
  old->evictor = resource;
  old->evicting_step = step;
  for (size_t part = proof->first_part[owner]; part < proof->first_part[owner + 1]; part++)
    TRY(marks_hand_on(proof, &proof->tenancy->tenants[resource].left, proof->parts[part].marks));
  return WEFT_OK;
}

static weft_status move_in(proof *proof, uint32_t resource, uint32_t step) {
  tenancy *map = proof->tenancy;
  tenant *self = &map->tenants[resource];
  self->frames = proof->frame + 1;
  self->evictor = PLAN_NONE;
  self->left = NULL;
  start_stretch(map, self->end_cell, map->owners[stretch_start(map, self->end_cell)]);
  for (uint32_t cell = self->end_cell; cell > self->first_cell;) {
    cell = stretch_start(map, cell - 1);
    if (map->owners[cell] != PLAN_NONE && map->owners[cell] != resource)
      TRY(evict(proof, map->owners[cell], resource, step));
    if (cell > self->first_cell)
      map->starts[cell / 64] &= ~(UINT64_C(1) << cell % 64);
  }
  start_stretch(map, self->first_cell, resource);
  return WEFT_OK;
}

weft_status tenancy_claim(proof *proof, uint32_t resource, uint32_t step, const mark **left) {
  const tenant *self = &proof->tenancy->tenants[resource];
  if (self->frames <= proof->frame)
    TRY(move_in(proof, resource, step));
  *left = self->left;
  if (self->evictor == PLAN_NONE)
    return WEFT_OK;
  const graph_pass *pass = proof_user(proof, step, resource);
  return proof_fault(proof, pass, "\"%s\" still uses \"%s\" when \"%s\" has taken its memory for \"%s\"",
                     pass->desc.name, proof_resource_name(proof, resource),
                     proof_user(proof, self->evicting_step, self->evictor)->desc.name,
                     proof_resource_name(proof, self->evictor));
}
