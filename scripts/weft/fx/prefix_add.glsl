buffer Sums { TYPE at[]; } sums;
readonly buffer Offsets { TYPE at[]; } offsets;

void main() { sums.at[gl_GlobalInvocationID.x] += offsets.at[gl_GlobalInvocationID.x / (THREADS * EACH)]; }
