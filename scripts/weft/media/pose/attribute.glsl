// One pose's texture coordinates or colours, morphed. Each thread has one number of a vertex's `width`.
#include "spans.glsl"

readonly buffer Rest { float at[]; } rest;
writeonly buffer Posed { float at[]; } posed;
uniform uint width, first_delta;
uniform bool is_clamped;

void main() {
  uint index = own_index(), vertex = index / width, delta = first_delta + index % width;
  if (index >= count) return;
  Span span = span_of(vertex);
  float value = rest.at[index];
  for (uint target = 0u; target < span.targets; target++)
    value += weight_of(span, target) * morphs.at[deltas_of(span, target, vertex) + delta];
  posed.at[index] = is_clamped && span.targets > 0u ? clamp(value, 0.0, 1.0) : value;
}
