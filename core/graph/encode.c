/* Downloads of a video's frames. */
#include "base/hash.h"
#include "graph/declare.h"

static const weft_video_desc *copy_video(arena *arena, const weft_video_desc *given) {
  weft_video_desc video = {.path = arena_text(arena, given->path),
                           .width = given->width,
                           .height = given->height,
                           .space = given->space,
                           .bits = given->bits,
                           .codec = arena_text(arena, given->codec),
                           .pixel_format = arena_text(arena, given->pixel_format),
                           .options = arena_text(arena, given->options),
                           .alpha = given->alpha,
                           .like = given->like};
  return arena_copy(arena, &video, 1, sizeof video);
}

weft_pass weft_graph_encode(weft_graph *graph, const weft_encode_desc *desc) {
  weft_pass_desc notifying = desc->pass;
  notifying.notify = true;
  graph_pass *pass = graph_add_pass(graph, &notifying, PASS_ENCODE);
  if (pass) {
    pass->from = desc->from;
    pass->video = copy_video(&graph->arena, &desc->video);
  }
  return graph_pass_handle(graph, pass);
}

static void check_encode(weft_graph *graph, graph_pass *pass, use_list *uses) {
  pass_check_download(graph, pass, uses);
}

uint64_t graph_hash_video(uint64_t hash, const weft_video_desc *video) {
  hash = hash_text(hash_text(hash_text(hash, video->path), video->codec), video->pixel_format);
  const weft_video_samples *like = &video->like;
  hash =
      HASH(hash, like->depth, like->chroma_shift[0], like->chroma_shift[1], like->luma[0] > 0, like->is_grey);
  return HASH(hash_text(hash, video->options), video->width, video->height, video->space, video->bits,
              video->alpha);
}

static uint64_t hash_encode(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  return pass_hash_views(graph_hash_video(hash, pass->video), graph, pass);
}

const pass_operations ENCODE_OPERATIONS = {
    .check = check_encode,
    .hash_work = hash_encode,
};
