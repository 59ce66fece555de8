/* Random graphs on random devices are split soundly, and the proof of that notices a transfer taken away. */
#include "plan/split/split.h"
#include "plan_random.h"

static uint32_t caught, removed;

static bool is_read_later(const weft_graph *share, const graph_pass *receive) {
  for (const graph_pass *pass = receive + 1; pass < share->passes.items + share->passes.count; pass++)
    FOR_EACH_USE(use, pass)
      if (use->resource == receive->uses->resource && !use->previous &&
          parts_overlap(use->parts, receive->uses->parts))
        return !use->covers;
  return false;
}

/* A receive that only a later rebuild could need is not missed. Every send is, and any other receive. */
static void remove_each_transfer(weft_graph **shares, uint32_t count) {
  for (uint32_t device = 0; device < count; device++)
    for (graph_pass *pass = shares[device]->passes.items;
         pass < shares[device]->passes.items + shares[device]->passes.count; pass++) {
      graph_pass before = *pass;
      if (!pass_traits_of(pass)->crosses || (pass_uploads(pass) && !is_read_later(shares[device], pass)))
        continue;
      *pass = (graph_pass){.desc = before.desc, .kind = PASS_KEEP_HISTORY};
      removed++;
      caught += split_check(shares, count, NULL) == WEFT_DEVICE;
      *pass = before;
    }
}

int main(void) {
  uint32_t split = 0;
  for (uint32_t seed = 1; seed <= rounds(300); seed++) {
    uint64_t unused;
    weft_plan *whole = random_plan(seed, &unused);
    weft_plan_desc desc = {.device_count = 2 + seed % 3, .split = WEFT_SPLIT_PASSES};
    weft_graph *graph = whole->graph, *shares[WEFT_MOST_DEVICES];
    for (uint32_t i = 0; i < graph->passes.count; i++)
      graph->passes.items[i].desc.device = 1 + (seed * 2654435761u + i * i * 40503u) % 7;
    weft_status status = split_graph(graph, &desc, shares, NULL);
    CHECK(status == WEFT_OK || status == WEFT_UNSUPPORTED);
    for (desc.device = 0; !status && desc.device < desc.device_count; desc.device++) {
      weft_plan *plan;
      if (!CHECK(weft_plan_create(graph, &desc, &plan, NULL) == WEFT_OK && proven(plan)))
        fprintf(stderr, "  with seed %u\n", seed);
      weft_plan_destroy(plan);
    }
    if (!status) {
      split++;
      remove_each_transfer(shares, seed <= 60 ? desc.device_count : 0);
      split_release(shares, desc.device_count);
    }
    weft_plan_destroy(whole);
  }
  printf("%u graphs split; %u of %u removals caught\n", split, caught, removed);
  CHECK(split > 100 && removed > 200 && caught == removed);
  return kit_summary();
}
