// Lists the people who may be seen, in order, and tells the draw how many they are.
readonly buffer Seen { uint flags[]; } seen;
readonly buffer Totals { uint so_far[]; } totals;
writeonly buffer List { uint people[]; } list;
buffer Draw { uint indices, instances; } draw;

void main() {
  uint id = gl_GlobalInvocationID.x;
  if (seen.flags[id] == 1u) list.people[totals.so_far[id] - 1u] = id;
  if (id == weft_size.x - 1) draw.instances = totals.so_far[id];
}
