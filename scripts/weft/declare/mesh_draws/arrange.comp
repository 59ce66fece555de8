// Puts one draw's records in their places for this frame, with this frame's numbers.
struct Record {
  uint vertices, instances, first;
  int base_vertex;
  uint first_instance, part, material, place;
};
readonly buffer Listed { Record listed[]; };
writeonly buffer Arranged { Record arranged[]; };

#if INDIRECT
readonly buffer Given { uint given[]; };
uniform uint offset, stride; // in words

Record with_numbers(Record record) {
  uint at = offset + record.part * stride;
  return Record(given[at], given[at + 1], given[at + 2], int(given[at + 3]), given[at + 4], record.part,
                record.material, record.place);
}
#else
uniform uint instances, first_instance;

Record with_numbers(Record record) {
  record.instances = instances;
  record.first_instance = first_instance;
  return record;
}
#endif

#if SORTED
uniform sampler2D depths;
uniform int first_sorted; // of the listed records
uniform int first_depth;  // that record's
uniform ivec2 rivals;     // the first depth to compare with, and how many
uniform float away;       // the sign that z has away from the eye

// The middle of a part's w, and then of its z, which is all that differs in an orthographic view.
vec2 depth_of(int part) {
  int width = textureSize(depths, 0).x;
  vec4 ends = texelFetch(depths, ivec2(part % width, part / width), 0);
  vec2 middle = 0.5 * ends.xz - 0.5 * ends.yw;
  return mix(middle, vec2(0), isnan(middle)) * vec2(1, away);
}

// How many parts are drawn before this one. Those that are as deep keep their order.
uint rank_of(int record) {
  if (record < first_sorted)
    return 0;
  int own = first_depth + record - first_sorted;
  vec2 depth = depth_of(own);
  uint rank = 0;
  for (int rival = rivals.x; rival < rivals.x + rivals.y; rival++) {
    vec2 other = depth_of(rival);
    rank += uint(other.x != depth.x ? other.x > depth.x : other.y != depth.y ? other.y > depth.y : rival < own);
  }
  return rank;
}
#else
uint rank_of(int record) { return 0; }
#endif

void main() {
  int index = int(gl_GlobalInvocationID.x);
  Record record = with_numbers(listed[index]);
  arranged[record.place + rank_of(index)] = record;
}
