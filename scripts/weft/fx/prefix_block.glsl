// A workgroup has a block of `chunks` chunks. A chunk is four rows, in each of which a thread has four
// numbers, so that neighbouring threads read neighbouring memory.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = THREADS) in;
uniform uint chunks, whole_fours;

// The same buffer twice: by fours, and singly for the LEFT_OVER numbers at its end.
readonly buffer Fours { FOUR at[]; } fours;
readonly buffer Singles { TYPE at[]; } singles;

uint me = gl_LocalInvocationIndex;

// The place of this thread's four in a row of a chunk.
uint place_of(uint block, uint chunk, uint row) {
  return ((block * chunks + chunk) * 4u + row) * THREADS + me;
}

// Zeros follow the last number.
FOUR load(uint place) {
  FOUR four = place < whole_fours ? fours.at[place] : FOUR(0);
  if (place == whole_fours) {
    [[unroll]] for (uint i = 0u; i < LEFT_OVER; i++) four[i] = singles.at[4u * place + i];
  }
  return four;
}

TYPE sum_of(FOUR four) { return (four.x + four.y) + (four.z + four.w); }

// Threads are summed in teams, so that a sum over all takes two barriers.
const uint TEAM = 8u, TEAMS = THREADS / TEAM;

shared TYPE addends[THREADS], team_sums[TEAMS];

TYPE sum_threads(TYPE mine) {
  addends[me] = mine;
  barrier();
  TYPE sum = TYPE(0);
  for (uint i = me; me < TEAMS && i < THREADS; i += TEAMS) sum += addends[i];
  if (me < TEAMS) team_sums[me] = sum;
  barrier();
  sum = TYPE(0);
  [[unroll]] for (uint i = 0u; i < TEAMS; i++) sum += team_sums[i];
  return sum;
}
