/* Checking the passes that have no shader, and telling which kind of blit each one is. */
#include "graph/declare.h"

#define ANY_CHANNEL ((1 << CHANNEL_COUNT) - 1)

/* Vulkan copies depth and multisampled images on a graphics queue only. */
static bool needs_graphics(const graph_resource *resource) {
  return resource_is_depth(resource) || resource->samples > 1;
}

static bool check_plain_bytes(weft_graph *graph, graph_pass *pass, const graph_resource *resource) {
  if (resource->samples > 1)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "copies the bytes of the multisampled \"%s\"; resolve it with a blit", resource->name);
  else if (resource_has_stencil(resource) && pass->type != PASS_DOWNLOAD &&
           resource == graph_viewed(graph, pass->to))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "copies bytes into \"%s\", which would leave its stencil undefined; draw into it",
                resource->name);
  else
    return true;
  return false;
}

static bool classify_images(weft_graph *graph, graph_pass *pass) {
  const graph_resource *from = graph_viewed(graph, pass->from), *to = graph_viewed(graph, pass->to);
  weft_plane a = graph_view_plane(graph, pass->from), b = graph_view_plane(graph, pass->to);
  bool alike = a.format == b.format && a.width == b.width && a.height == b.height && a.layers == b.layers;
  if (pass->from.layers != pass->to.layers || from->volume != to->volume)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "blits between \"%s\" and \"%s\", which must both be 3D or have as many layers", from->name,
                to->name);
  else if (alike && from->samples == to->samples)
    return true;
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
    pass->type = from->samples > 1 ? PASS_RESOLVE : PASS_SCALE;
    return true;
  }
  return false;
}

/* An image takes part whole; a buffer may be larger than what is copied. */
static bool check_byte_copy(weft_graph *graph, graph_pass *pass) {
  const graph_resource *from = graph_viewed(graph, pass->from), *to = graph_viewed(graph, pass->to);
  size_t from_bytes = graph_view_plane(graph, pass->from).bytes,
         to_bytes = graph_view_plane(graph, pass->to).bytes;
  if (to->is_buffer ? from_bytes > to_bytes : from_bytes < to_bytes) {
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "copies \"%s\", of %zu bytes, to \"%s\", of %zu; make the buffer larger", from->name,
                from_bytes, to->name, to_bytes);
    return false;
  }
  return check_plain_bytes(graph, pass, from) && check_plain_bytes(graph, pass, to);
}

static void check_blit(weft_graph *graph, graph_pass *pass, use_list *uses) {
  const graph_resource *from = graph_viewed(graph, pass->from), *to = graph_viewed(graph, pass->to);
  pass->from.mips = pass->to.mips = 1;
  if (!(from->is_buffer || to->is_buffer ? check_byte_copy : classify_images)(graph, pass))
    return;
  bool copies = pass->type == PASS_COPY;
  if (copies && !needs_graphics(from) && !needs_graphics(to))
    pass->fits = ANY_CHANNEL;
  uint8_t kind = copies ? USE_COPY : pass->type == PASS_SCALE ? USE_SCALE : USE_RESOLVE;
  bool covers = !to->is_buffer || graph_view_plane(graph, pass->from).bytes == to->bytes;
  pass_add_use(graph, pass, uses, pass->from, (graph_use){.kind = kind, .reads = true});
  pass_add_use(graph, pass, uses, pass->to, (graph_use){.kind = kind, .writes = true, .covers = covers});
}

static void check_mips(weft_graph *graph, graph_pass *pass, use_list *uses) {
  const graph_resource *image = graph_viewed(graph, pass->to);
  if (image->is_buffer) {
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "fills the mips of \"%s\", which is a buffer", image->name);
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

static void check_host_copy(weft_graph *graph, graph_pass *pass, use_list *uses) {
  bool up = pass->type == PASS_UPLOAD;
  weft_view *view = up ? &pass->to : &pass->from;
  view->mips = 1;
  const graph_resource *resource = graph_viewed(graph, *view);
  if (!check_plain_bytes(graph, pass, resource))
    return;
  if (!up && pass->desc.once && !pass->desc.notify)
    pass_report(graph, pass, WEFT_BAD_VALUE, "is an output, which every frame has; remove `once`");
  if (!needs_graphics(resource))
    pass->fits = ANY_CHANNEL;
  transfer_kind kind = pass_transfer(pass);
  /* A transfer queue may be unable to copy a region of any size. */
  if (kind == TRANSFER_LANDING && !resource->is_buffer)
    pass->fits &= 1 << CHANNEL_RENDER | 1 << CHANNEL_COMPUTE;
  pass_add_use(
      graph, pass, uses, *view,
      (graph_use){.kind = USE_COPY, .reads = !up, .writes = up, .covers = up && kind <= TRANSFER_RANGE});
  /* The request counts as reading the pages, so that one which is awaited follows the last upload of tiles.
   */
  weft_view *pages = up ? &pass->from : &pass->to;
  if (kind == TRANSFER_TILES && pass_resolve_view(graph, pass, pages) && (up || !view->previous))
    pass_add_use(graph, pass, uses, *pages, (graph_use){.kind = USE_COPY, .reads = !up, .writes = up});
}

void pass_check_transfer(weft_graph *graph, graph_pass *pass, use_list *uses) {
  pass->fits = 1 << CHANNEL_RENDER;
  if ((pass->type != PASS_UPLOAD && !pass_resolve_view(graph, pass, &pass->from)) ||
      (pass->type != PASS_DOWNLOAD && !pass_resolve_view(graph, pass, &pass->to)))
    return;
  if (pass->type == PASS_COPY)
    check_blit(graph, pass, uses);
  else if (pass->type == PASS_MIPS)
    check_mips(graph, pass, uses);
  else
    check_host_copy(graph, pass, uses);
}
