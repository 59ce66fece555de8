// The runs of vertices that are deformed alike, in order.
#include "rows.glsl"

const uint NO_SKIN = 0xffffffffu;

struct Span { uint first_vertex, vertex_count, first_joint, targets, first_morph, first_weight; };

readonly buffer Spans { Span at[]; } spans;
uniform uint span_count;

// For a vertex that is in none, one that leaves it as it is.
Span span_of(uint vertex) {
  uint low = 0u, high = span_count;
  while (high - low > 1u) {
    uint middle = (low + high) / 2u;
    if (spans.at[middle].first_vertex <= vertex) low = middle;
    else high = middle;
  }
  Span span = spans.at[low];
  if (vertex - span.first_vertex >= span.vertex_count) span = Span(0u, 0u, NO_SKIN, 0u, 0u, 0u);
  return span;
}

#if MORPH_FLOATS
readonly buffer Morphs { float at[]; } morphs;
readonly buffer MorphWeights { float at[]; } morph_weights;
uniform uint first_weight;  // of this pose, among its crowd's

float weight_of(Span span, uint target) {
  return morph_weights.at[first_weight + span.first_weight + target];
}

// Where a vertex's deltas start.
uint deltas_of(Span span, uint target, uint vertex) {
  return span.first_morph + (target * span.vertex_count + vertex - span.first_vertex) * MORPH_FLOATS;
}
#endif
