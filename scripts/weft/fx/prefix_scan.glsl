layout(local_size_x = THREADS) in;
readonly buffer Source { TYPE at[]; }
source;
writeonly buffer Sums { TYPE at[]; }
sums;
writeonly buffer Totals { TYPE at[]; }
totals;

shared TYPE running[THREADS];

void main() {
  int me = int(gl_LocalInvocationIndex), first = int(gl_GlobalInvocationID.x) * EACH,
      end = min(first + EACH, source.at.length());
  TYPE sum = TYPE(0);
  for (int i = first; i < end; i++) sum += source.at[i];
  running[me] = sum;
  for (int stride = 1; stride < THREADS; stride *= 2) {
    barrier();
    sum += me >= stride ? running[max(me - stride, 0)] : TYPE(0);
    barrier();
    running[me] = sum;
  }
  barrier();
  if (me == THREADS - 1) totals.at[gl_WorkGroupID.x] = sum;
  sum = me > 0 ? running[max(me - 1, 0)] : TYPE(0);
  for (int i = first; i < end; i++) {
#ifdef EXCLUSIVE
    sums.at[i] = sum;
    sum += source.at[i];
#else
    sums.at[i] = sum += source.at[i];
#endif
  }
}
