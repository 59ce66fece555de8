/* Finding the chains of a graph. */
#include "graph/graph.h"

/* A fused shader must run wherever its filters would, so it stays within what Vulkan promises of every
 * device. lavapipe stops a shader's loops after 65,535 iterations in all. And long shaders gain nothing. */
enum {
  MOST_MEMBERS = 32,
  MOST_SAMPLERS = 16,
  MOST_OTHER_DESCRIPTORS = 3, /* of storage images, of storage buffers, and of named blocks: each */
  MOST_UNIFORM_BYTES = 16384,
  MOST_ITERATIONS = 32768,
  MOST_WORDS = 200000,
};

/* A member's loose uniforms may take this much more room once they are joined to the others. */
enum { UNIFORM_PADDING = 64 };

/* An image counts as small beside one that is over this many times its size. */
enum { SMALL_SHARE = 4 };

/* What the members so far need together. */
typedef struct demand {
  uint32_t descriptors[SLOT_KIND_COUNT];
  uint32_t uniform_bytes, looping, iterations;
  size_t words;
} demand;

static void add_demand(demand *total, const graph_pass *pass, const uint32_t *givers, uint32_t first) {
  const program *program = pass->program;
  for (uint32_t i = 0; i < program->slot_count; i++) {
    const program_slot *slot = &program->slots[i];
    if (!slot->stages || slot->writes || givers[i] > first)
      continue;
    if (slot->kind == SLOT_UNIFORM_BLOCK && !slot->block_name)
      total->uniform_bytes += slot->bytes + UNIFORM_PADDING;
    else
      total->descriptors[slot->kind]++;
  }
  total->looping += program->filter.iterations > 0;
  total->iterations += program->filter.iterations;
  total->words += program->stages[STAGE_COMPUTE].count;
}

static bool is_modest(const demand *total) {
  for (slot_kind kind = 0; kind < SLOT_KIND_COUNT; kind++)
    if (total->descriptors[kind] > (kind == SLOT_SAMPLER ? MOST_SAMPLERS : MOST_OTHER_DESCRIPTORS))
      return false;
  return total->uniform_bytes <= MOST_UNIFORM_BYTES && total->words <= MOST_WORDS &&
         (total->looping <= 1 || total->iterations <= MOST_ITERATIONS);
}

static bool is_handed_the_one_before(const weft_graph *graph, const handovers *handed, uint32_t index) {
  for (uint32_t i = 0; handed->givers[index] && i < graph->passes.items[index].program->slot_count; i++)
    if (handed->givers[index][i] == index)
      return true;
  return false;
}

/* One dispatch cannot both read an image and write it. */
static bool overwrites_an_input(const graph_pass *first, const graph_pass *last) {
  uint32_t written = filter_target(last)->resource;
  for (const graph_pass *pass = first; pass < last; pass++)
    FOR_EACH_USE(use, pass)
      if (use->resource == written && !use->previous)
        return true;
  return false;
}

static uint64_t target_bytes(const weft_graph *graph, const graph_pass *pass) {
  return graph->resources.items[filter_target(pass)->resource].bytes;
}

/* Fusing holds what the earlier filters read until the last has run. Where a small image, such as a mask,
 * takes the place of large ones, that costs much memory and saves little time. */
static bool is_worth_storing(const weft_graph *graph, const handovers *handed, uint32_t first,
                             uint32_t last) {
  uint64_t freed = 0, stored = target_bytes(graph, &graph->passes.items[last - 1]);
  if (target_bytes(graph, &graph->passes.items[last]) <= SMALL_SHARE * stored)
    return false;
  for (uint32_t index = first; index < last; index++) {
    FOR_EACH_USE(use, &graph->passes.items[index]) {
      image_history history = handed->resources[use->resource];
      const graph_resource *input = &graph->resources.items[use->resource];
      if (history.last_user == index && history.writer <= first && !input->keep && !input->baked &&
          !use->previous)
        freed += input->bytes;
    }
  }
  return freed > SMALL_SHARE * stored;
}

/* A filter that nothing reads will be culled, and so would all that is fused into it. */
static bool is_read(const handovers *handed, const graph_pass *pass, uint32_t index) {
  image_history history = handed->resources[filter_target(pass)->resource];
  return history.last_user > index || history.is_lasting;
}

/* The length of the longest chain that starts at this fusible filter; 1 if there is none. */
static uint32_t chain_length(const weft_graph *graph, const handovers *handed, uint32_t first) {
  const graph_pass *passes = graph->passes.items;
  demand total = {0};
  uint32_t length = 1, needed_until = first;
  add_demand(&total, &passes[first], handed->givers[first], first);
  for (uint32_t last = first + 1; last < MIN(graph->passes.count, first + MOST_MEMBERS); last++) {
    image_history before = handed->resources[filter_target(&passes[last - 1])->resource];
    if (before.is_seen || !is_handed_the_one_before(graph, handed, last))
      break;
    add_demand(&total, &passes[last], handed->givers[last], first);
    if (!is_modest(&total) || is_worth_storing(graph, handed, first, last))
      break;
    needed_until = MAX(needed_until, before.last_user);
    if (needed_until <= last && is_read(handed, &passes[last], last) &&
        !overwrites_an_input(&passes[first], &passes[last]))
      length = last - first + 1;
  }
  return length;
}

typedef LIST(program_setting) setting_list;

static void add_setting(arena *arena, setting_list *settings, uint32_t id, uint32_t bits) {
  program_setting *added = id ? LIST_ADD(arena, *settings) : NULL;
  if (added)
    *added = (program_setting){.id = id, .bits = bits};
}

/* The same rounding, with a salt that no other member has. */
static uint32_t salted(uint32_t rounding, uint32_t member) {
  return rounding ? rounding + PROGRAM_SALT(member, 0) - PROGRAM_SALT(0, 0) : 0;
}

static program_member describe_member(weft_graph *graph, const handovers *handed, const graph_chain *chain,
                                      uint32_t member) {
  const graph_pass *pass = &graph->passes.items[chain->first + member];
  const uint32_t *givers = handed->givers[chain->first + member];
  const program *program = pass->program;
  arena *arena = &graph->arena;
  setting_list settings = {0};
  LIST(program_source) sources = {0};
  uint32_t id = program->filter.rounding_id;
  add_setting(arena, &settings, id, member + 1 < chain->count ? 0 : salted(pass_constant(pass, id), member));
  for (uint32_t i = 0; i < program->slot_count; i++) {
    program_reads reads = program->slots[i].filter;
    if (program->slots[i].element)
      continue;
    add_setting(arena, &settings, reads.exact_id, pass_constant(pass, reads.exact_id));
    add_setting(arena, &settings, reads.rounding_id, salted(pass_constant(pass, reads.rounding_id), member));
    program_source *source = givers[i] > chain->first ? LIST_ADD(arena, sources) : NULL;
    if (source)
      *source =
          (program_source){.binding = program->slots[i].binding, .member = givers[i] - 1 - chain->first};
  }
  return (program_member){.program = program,
                          .settings = settings.items,
                          .setting_count = settings.count,
                          .sources = sources.items,
                          .source_count = sources.count};
}

void graph_add_chain(weft_graph *graph, uint32_t first, uint32_t count) {
  program_member *members = ARENA_NEW(&graph->arena, program_member, count);
  graph_chain *chain = members ? LIST_ADD(&graph->arena, graph->fusion.chains) : NULL;
  if (!chain)
    return;
  *chain = (graph_chain){.first = first, .count = count, .members = members};
  for (uint32_t i = 0; i < count; i++)
    members[i] = describe_member(graph, graph->fusion.handed, chain, i);
}

static bool gives_or_takes(const graph_pass *pass, const uint32_t *givers) {
  for (uint32_t i = 0; i < pass->program->slot_count; i++)
    if (givers[i])
      return true;
  return pass_constant(pass, pass->program->filter.rounding_id);
}

void graph_find_chains(weft_graph *graph, const handovers *handed) {
  graph->fusion.handed = handed;
  for (uint32_t first = 0, length; first < graph->passes.count; first += length) {
    length = 1;
    if (!handed->givers[first] || !gives_or_takes(&graph->passes.items[first], handed->givers[first]))
      continue;
    if (graph->fusion.allowed)
      length = chain_length(graph, handed, first);
    graph_add_chain(graph, first, length);
  }
  graph->fusion.pending = graph->fusion.chains.count && !graph->arena.failed;
}
