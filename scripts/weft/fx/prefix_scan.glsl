// The running totals of each block, from the totals of the blocks before it. No workgroup waits for another.
#include "prefix_block.glsl"
readonly buffer Totals { FOUR at[]; } totals;
writeonly buffer SumFours { FOUR at[]; } sum_fours;
writeonly buffer SumSingles { TYPE at[]; } sum_singles;

TYPE total_before(uint block) {
  FOUR sum = FOUR(0);
  for (uint i = me; 4u * i < block; i += THREADS)
    sum += mix(FOUR(0), totals.at[i], lessThan(4u * i + uvec4(0, 1, 2, 3), uvec4(block)));
  return sum_threads(sum_of(sum));
}

// The gap after each team keeps their leaders on different banks.
shared FOUR of_thread[THREADS + TEAMS], of_team[TEAMS], before_team[TEAMS + 1u];

// Four scans side by side: returns the sums over the threads before this one, and gives those over all.
FOUR scan_threads(FOUR mine, out FOUR all_threads) {
  uint team = me / TEAM;
  of_thread[me + team] = mine;
  barrier();
  FOUR sum = FOUR(0);
  for (uint i = 0u; me < TEAMS && i < TEAM; i++) {
    FOUR next = of_thread[me * (TEAM + 1u) + i];
    of_thread[me * (TEAM + 1u) + i] = sum;
    sum += next;
  }
  if (me < TEAMS) of_team[me] = sum;
  barrier();
  sum = FOUR(0);
  for (uint i = 0u; me <= TEAMS && i < me; i++) sum += of_team[i];
  if (me <= TEAMS) before_team[me] = sum;
  barrier();
  all_threads = before_team[TEAMS];
  return before_team[team] + of_thread[me + team];
}

FOUR running(FOUR four) {
#ifdef EXCLUSIVE
  four = FOUR(0, four.xyz);
#endif
  four.y += four.x;
  four.z += four.y;
  four.w += four.z;
  return four;
}

void store(uint place, FOUR four) {
  if (place < whole_fours) sum_fours.at[place] = four;
  if (place == whole_fours) {
    [[unroll]] for (uint i = 0u; i < LEFT_OVER; i++) sum_singles.at[4u * place + i] = four[i];
  }
}

void main() {
  // The last blocks go first, since the pass before has left them in the cache.
  uint block = gl_NumWorkGroups.x - 1u - gl_WorkGroupID.x;
  TYPE start = total_before(block), so_far = TYPE(0);
  for (uint chunk = 0u; chunk < chunks; chunk++) {
    FOUR rows[4], mine, row_totals;
    [[unroll]] for (uint row = 0u; row < 4u; row++) rows[row] = load(place_of(block, chunk, row));
    [[unroll]] for (uint row = 0u; row < 4u; row++) mine[row] = sum_of(rows[row]);
    FOUR before = scan_threads(mine, row_totals);
    [[unroll]] for (uint row = 0u; row < 4u; row++) {
      store(place_of(block, chunk, row), start + ((so_far + before[row]) + running(rows[row])));
      so_far += row_totals[row];
    }
  }
}
