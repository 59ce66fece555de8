/* Gathering passes that can be tiled into sections, within which nothing is sent. A member works out a halo
 * around its tiles for the members that read it. */
#include "plan/split/splitter.h"

/* An image no larger than this is quicker to work out on every device than to gather. */
enum { LEAST_TILED_PIXELS = 256 };

static bool is_open_output(const splitter *splitter, const graph_use *use) {
  const split_resource *resource = &splitter->resources[use->resource];
  return splitter->members.count && !use->previous && resource->section == splitter->sections.count &&
         resource->tiled;
}

static bool must_follow(const splitter *splitter, const graph_use *use) {
  return is_open_output(splitter, use) ||
         (use->writes && splitter->resources[use->resource].section == splitter->sections.count);
}

static uint32_t member_read_by(const splitter *splitter, const graph_use *use) {
  return splitter->resources[use->resource].mips[use->parts.mip].member;
}

static void find_halos(const splitter *splitter, section_member *members) {
  for (uint32_t i = splitter->members.count; i-- > 0;)
    FOR_EACH_USE(use, splitter->members.items[i].pass)
      if (!use->writes && is_open_output(splitter, use)) {
        uint32_t *halo = &members[member_read_by(splitter, use)].halo;
        *halo = MAX(*halo, members[i].halo + splitter->members.items[i].pass->reach);
      }
}

/* A deal writes only some tiles, so it covers nothing, and later members read what earlier ones wrote. */
static void add_deal(splitter *splitter, uint32_t device, graph_section *section) {
  arena *arena = &splitter->shares[device]->arena;
  const graph_pass *first = splitter->members.items->pass;
  use_list uses = {0};
  for (uint32_t i = 0; i < splitter->members.count; i++)
    FOR_EACH_USE(use, splitter->members.items[i].pass) {
      graph_use *added = LIST_ADD(arena, uses);
      if (!added)
        continue;
      *added = *use;
      added->reads = true;
      added->covers = false;
    }
  find_halos(splitter, section->members.items);
  graph_pass pass = {.desc = {.name = arena_printf(arena, "%s (tiles)", first->desc.name),
                              .kind = PASS_TRAITS[PASS_DEAL].label,
                              .always = true,
                              .origin = first->desc.origin},
                     .kind = PASS_DEAL,
                     .fits = 1 << CHANNEL_RENDER,
                     .use_count = uses.count,
                     .uses = uses.items,
                     .section = section};
  shares_add(splitter, device, &pass, PLAN_NONE);
}

void section_close(splitter *splitter, const graph_pass *pass) {
  bool due = !pass;
  for (uint32_t i = 0; pass && i < pass->use_count; i++)
    due |= must_follow(splitter, &pass->uses[i]);
  if (!due || !splitter->members.count || splitter->failed)
    return;
  FOR_EACH_DEVICE(device, splitter->all)
    add_deal(splitter, device, splitter->sections.items[splitter->sections.count - 1][device]);
  splitter->members.count = 0;
}

/* Without a reach it may read anywhere, so it is tiled only if nothing has to be sent for it. */
static bool can_tile(const splitter *splitter, const graph_pass *pass) {
  const weft_pass_desc *desc = &pass->desc;
  if (!pass_policy_of(pass)->can_be_tiled || !pass->per_pixel || !pass_has_free_shape(pass) ||
      pass->size[2] > 1 || (uint64_t)pass->size[0] * pass->size[1] <= LEAST_TILED_PIXELS || desc->device ||
      desc->notify || desc->overlay || desc->wait_count || desc->signal_count)
    return false;
  uint32_t writes = 0;
  FOR_EACH_USE(use, pass) {
    const graph_resource *resource = &splitter->whole->resources.items[use->resource];
    bool may_send = pass->has_reach && !splitter->resources[use->resource].local;
    writes += use->writes;
    if (use->writes ? !use->covers || resource->layers > 1 || resource->mips > 1 || resource->volume ||
                          resource->width != pass->size[0] || resource->height != pass->size[1]
                    : !may_send && (holders_of(splitter, use) != splitter->all ||
                                    splitter->resources[use->resource].local))
      return false;
  }
  return writes == 1;
}

/* How far reaches would add up if it joined the open section; UINT32_MAX if it cannot. */
static uint32_t depth_within(const splitter *splitter, const graph_pass *pass) {
  const graph_pass *first = splitter->members.count ? splitter->members.items->pass : NULL;
  uint32_t depth =
      first && first->size[0] == pass->size[0] && first->size[1] == pass->size[1] ? 0 : UINT32_MAX;
  FOR_EACH_USE(use, pass)
    if (use->writes && must_follow(splitter, use))
      depth = UINT32_MAX;
    else if (is_open_output(splitter, use))
      depth = MAX(depth, splitter->members.items[member_read_by(splitter, use)].depth + pass->reach);
  return depth;
}

static void open_section(splitter *splitter, const graph_pass *pass) {
  graph_section **copies = ARENA_NEW(&splitter->arena, graph_section *, splitter->desc->device_count);
  graph_section ***added = copies ? LIST_ADD(&splitter->arena, splitter->sections) : NULL;
  graph_section section = {splitter->sections.count, pass->size[0], pass->size[1], splitter->desc->tile,
                           .queued = splitter->desc->split == WEFT_SPLIT_QUEUE};
  splitter->failed |= !added;
  if (!added)
    return;
  *added = copies;
  FOR_EACH_DEVICE(device, splitter->all)
    splitter->failed |=
        !(copies[device] = arena_copy(&splitter->shares[device]->arena, &section, 1, sizeof section));
}

static void add_member(splitter *splitter, const graph_pass *pass, uint32_t depth) {
  open_member *open = LIST_ADD(&splitter->arena, splitter->members);
  if (open)
    *open = (open_member){pass, depth};
  FOR_EACH_DEVICE(device, splitter->all) {
    weft_graph *share = splitter->shares[device];
    graph_section *section = splitter->sections.items[splitter->sections.count - 1][device];
    graph_pass *added = shares_add(splitter, device, pass, (uint32_t)(pass - splitter->whole->passes.items));
    section_member *member = LIST_ADD(&share->arena, section->members);
    if ((splitter->failed |= !open || !added || !member))
      return;
    added->kind = PASS_TILED;
    added->section = section;
    *member = (section_member){share->passes.count - 1, 0};
  }
}

bool section_take(splitter *splitter, const graph_pass *pass) {
  if (!can_tile(splitter, pass))
    return false;
  uint32_t depth = depth_within(splitter, pass);
  if (depth > splitter->desc->tile) {
    section_close(splitter, NULL);
    depth = 0;
  }
  FOR_EACH_USE(use, pass)
    if (!use->writes && !is_open_output(splitter, use))
      bring(splitter, use, splitter->all);
  if (!splitter->members.count)
    open_section(splitter, pass);
  if (!splitter->failed)
    add_member(splitter, pass, depth);
  FOR_EACH_USE(use, pass) {
    split_resource *resource = &splitter->resources[use->resource];
    if (use->previous)
      continue;
    resource->tiled = use->writes || (resource->tiled && resource->section == splitter->sections.count);
    resource->section = splitter->sections.count;
    if (use->writes)
      *resource->mips = (holding){0, splitter->sections.count, splitter->members.count - 1};
  }
  return true;
}

bool is_tiny_filter(const graph_pass *pass) {
  return pass_policy_of(pass)->can_be_tiled && pass->per_pixel &&
         (uint64_t)pass->size[0] * pass->size[1] * pass->size[2] <= LEAST_TILED_PIXELS;
}
