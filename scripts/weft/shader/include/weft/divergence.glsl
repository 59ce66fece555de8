#pragma once
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

// How many different indices the threads that run in step with this one have, which is how many turns they
// take.
uint divergence(uint index) {
  uint turns = 0u;
  for (uvec4 left = subgroupBallot(true); left != uvec4(0); turns++)
    left &= ~subgroupBallot(index == subgroupShuffle(index, subgroupBallotFindLSB(left)));
  return turns;
}

// Green for one turn, through yellow for two, to red for four or more.
vec3 divergence_color(uint index) {
  float heat = log2(float(divergence(index)));
  return clamp(vec3(heat, 2.0 - heat, 0), 0.0, 1.0);
}
