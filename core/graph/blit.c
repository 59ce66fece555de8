/* Blits: copies, scaling, resolves and mip chains. */
#include "base/hash.h"
#include "graph/declare.h"

weft_pass weft_graph_blit(weft_graph *graph, const weft_blit_desc *desc) {
  graph_pass *pass = graph_add_pass(graph, &desc->pass, desc->mips ? PASS_MIPS : PASS_COPY);
  if (pass) {
    pass->from = desc->mips ? desc->to : desc->from;
    pass->to = desc->to;
    pass->filter = desc->filter;
  }
  return graph_pass_handle(graph, pass);
}

static bool resolve_views(weft_graph *graph, graph_pass *pass) {
  return pass_resolve_view(graph, pass, &pass->from) && pass_resolve_view(graph, pass, &pass->to);
}

static void use_views(weft_graph *graph, graph_pass *pass, use_list *uses, use_kind kind, bool covers) {
  pass_add_use(graph, pass, uses, pass->from, (graph_use){.kind = kind, .reads = true});
  pass_add_use(graph, pass, uses, pass->to, (graph_use){.kind = kind, .writes = true, .covers = covers});
}

static void use_as_copy(weft_graph *graph, graph_pass *pass, use_list *uses, bool covers) {
  if (!resource_needs_graphics(graph_viewed(graph, pass->from)) &&
      !resource_needs_graphics(graph_viewed(graph, pass->to)))
    pass->fits = ALL_CHANNELS;
  use_views(graph, pass, uses, USE_COPY, covers);
}

/* The two images decide whether the blit copies, scales or resolves. */
static void check_texel_blit(weft_graph *graph, graph_pass *pass, use_list *uses) {
  const graph_resource *from = graph_viewed(graph, pass->from);
  const graph_resource *to = graph_viewed(graph, pass->to);
  weft_plane a = graph_view_plane(graph, pass->from);
  weft_plane b = graph_view_plane(graph, pass->to);
  bool alike = a.format == b.format && a.width == b.width && a.height == b.height && a.layers == b.layers;
  if (pass->from.layers != pass->to.layers || from->volume != to->volume)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "blits between \"%s\" and \"%s\", which must both be 3D or have as many layers", from->name,
                to->name);
  else if (alike && from->samples == to->samples)
    use_as_copy(graph, pass, uses, true);
  else if (to->samples > 1 || (from->samples > 1 && (!alike || resource_is_depth(from))))
    pass_report(
        graph, pass, WEFT_TYPE_MISMATCH,
        "blits \"%s\" to \"%s\"; a multisampled image resolves only to a colour image of its own size and "
        "format",
        from->name, to->name);
  else if (format_scalar(a.format) != format_scalar(b.format) ||
           (a.format != b.format && (resource_is_depth(from) || resource_is_depth(to))))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "cannot convert %s to %s; use a filter",
                weft_format_describe(a.format)->name, weft_format_describe(b.format)->name);
  else {
    pass->kind = from->samples > 1 ? PASS_RESOLVE : PASS_SCALE;
    use_views(graph, pass, uses, from->samples > 1 ? USE_RESOLVE : USE_SCALE, true);
  }
}

/* An image takes part whole; a buffer may be larger than what is copied. */
static void check_byte_copy(weft_graph *graph, graph_pass *pass, use_list *uses) {
  const graph_resource *from = graph_viewed(graph, pass->from);
  const graph_resource *to = graph_viewed(graph, pass->to);
  size_t from_bytes = graph_view_plane(graph, pass->from).bytes;
  size_t to_bytes = graph_view_plane(graph, pass->to).bytes;
  if (resource_is_linear(to) ? from_bytes > to_bytes : from_bytes < to_bytes)
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "copies \"%s\", of %zu bytes, to \"%s\", of %zu; make the buffer larger", from->name,
                from_bytes, to->name, to_bytes);
  else if (pass_check_bytes(graph, pass, from, false) && pass_check_bytes(graph, pass, to, true))
    use_as_copy(graph, pass, uses, from_bytes >= to_bytes);
}

static void check_blit(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (!resolve_views(graph, pass))
    return;
  pass->from.mips = 1;
  pass->to.mips = 1;
  if (resource_has_texels(graph_viewed(graph, pass->from)) &&
      resource_has_texels(graph_viewed(graph, pass->to)))
    check_texel_blit(graph, pass, uses);
  else
    check_byte_copy(graph, pass, uses);
}

static void check_mips(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (!resolve_views(graph, pass))
    return;
  const graph_resource *image = graph_viewed(graph, pass->to);
  if (!resource_allows(image, USE_SCALE)) {
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "fills the mips of \"%s\", which is a %s", image->name,
                resource_traits_of(image)->noun);
    return;
  }
  weft_view rest = pass->to;
  rest.mip++;
  rest.mips--;
  pass->from.mips = 1;
  pass_add_use(graph, pass, uses, pass->from, (graph_use){.kind = USE_SCALE, .reads = true});
  /* It reads each level that it has written, to make the next. */
  if (rest.mips)
    pass_add_use(graph, pass, uses, rest,
                 (graph_use){.kind = USE_SCALE, .reads = true, .writes = true, .covers = true});
}

static uint64_t hash_blit(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  return pass_hash_views(HASH(hash, pass->filter), graph, pass);
}

const pass_operations BLIT_OPERATIONS = {
    .check = check_blit,
    .mark_targets = pass_mark_to,
    .hash_work = hash_blit,
};

const pass_operations MIPS_OPERATIONS = {
    .check = check_mips,
    .mark_targets = pass_mark_to,
    .hash_work = hash_blit,
};
