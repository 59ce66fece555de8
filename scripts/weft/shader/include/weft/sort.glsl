// Threads that call different entries of a table take turns. Sorting lets neighbours call the same one.
#pragma once

const uint SORTED_INDICES = 64u;
shared uint sort_starts[SORTED_INDICES],
    sort_order[gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z];

// Deals the workgroup's calls out again in order of index. Returns the index that this thread is to call, and
// the gl_LocalInvocationIndex of the thread whose call that is. Every thread must come here.
uvec2 sort_calls(uint index) {
  uint me = gl_LocalInvocationIndex, bin = min(index, SORTED_INDICES - 1u);
  for (uint i = me; i < SORTED_INDICES; i += uint(sort_order.length())) sort_starts[i] = 0u;
  barrier();
  uint place = atomicAdd(sort_starts[bin], 1u);
  barrier();
  for (uint i = 0u; i < bin; i++) place += sort_starts[i];
  sort_order[place] = min(index, 0xffffu) << 16 | me;
  barrier();
  return uvec2(sort_order[me] >> 16, sort_order[me] & 0xffffu);
}
