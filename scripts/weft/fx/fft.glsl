// One pass of Stockham's FFT along AXIS, with a radix of FIRST * SECOND. A texel is two complex numbers.
//
// The threads that differ only in z share a butterfly. Each transforms FIRST of its points in registers, they
// trade through shared memory, and each transforms SECOND of them.
#pragma once
#extension GL_EXT_control_flow_attributes : require

const int RADIX = FIRST * SECOND, WIDEST = FIRST > SECOND ? FIRST : SECOND;
const int BUTTERFLIES = GROUP_WIDTH * GROUP_HEIGHT;
layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT, local_size_z = WIDEST) in;

shared vec4 traded[RADIX * BUTTERFLIES];

int me = int(gl_LocalInvocationID.z);

// This thread's part of the butterfly. Of `count` points, point i is number me + i * (RADIX / count).
vec4 points[WIDEST];

// exp(-2 pi i * turns / whole). Vulkan's own sine and cosine may be wrong in the fourth digit, so this takes
// off whole quarter turns in integers, and sums Taylor's series for the rest.
vec2 root(int turns, int whole) {
  int quarters = int(float(turns) * (4.0 / float(whole)) + 0.5);
  float x = float(4 * turns - quarters * whole) * (1.57079632679 / float(whole)), xx = x * x;
  float sine = x + x * xx * (-1.0 / 6.0 + xx * (1.0 / 120.0 + xx * (-1.0 / 5040.0 + xx * (1.0 / 362880.0))));
  float cosine = 1.0 + xx * (-0.5 + xx * (1.0 / 24.0 + xx * (-1.0 / 720.0 + xx * (1.0 / 40320.0))));
  vec2 turned = (quarters & 1) == 0 ? vec2(cosine, -sine) : vec2(-sine, -cosine);
  return (quarters & 2) == 0 ? turned : -turned;
}

vec4 times_i(vec4 pair) { return vec4(-pair.y, pair.x, -pair.w, pair.z); }
vec4 times(vec4 pair, vec4 factors) { return pair * factors.xxzz + times_i(pair) * factors.yyww; }
vec4 conjugate(vec4 pair) { return pair * vec4(1, -1, 1, -1); }

// The DFT of the first `count` points, for any count. Points j and count - j meet each root and its
// conjugate, and so do results k and count - k, which saves three quarters of the products. Once the loops
// are unrolled, the roots are constants.
void transform(const int count) {
  vec4 first = points[0], middle = count % 2 == 0 ? points[count / 2] : vec4(0);
  vec4 sums[WIDEST], differences[WIDEST];
  [[unroll]] for (int j = 1; 2 * j < count; j++) {
    sums[j] = points[j] + points[count - j];
    differences[j] = points[j] - points[count - j];
  }
  [[unroll]] for (int k = 0; 2 * k <= count; k++) {
    vec4 even = k % 2 == 0 ? first + middle : first - middle, odd = vec4(0);
    bool has_twin = k > 0 && 2 * k < count;
    [[unroll]] for (int j = 1; 2 * j < count; j++) {
      vec2 factor = root(j * k % count, count);
      even += factor.x * sums[j];
      if (has_twin) odd += factor.y * differences[j];
    }
    points[k] = even + times_i(odd);
    if (has_twin) points[count - k] = even - times_i(odd);
  }
}

// The DFT of a whole butterfly, of which `after` threads come with `before` points each, and `before` threads
// leave with `after`.
void butterfly(const int before, const int after) {
  int column = int(gl_LocalInvocationID.y) * GROUP_WIDTH + int(gl_LocalInvocationID.x);
  if (me < after) {
    transform(before);
    [[unroll]] for (int i = 0; i < before; i++) {
      vec4 turned = i == 0 ? points[i] : times(points[i], root(i * me, RADIX).xyxy);
      traded[(i * after + me) * BUTTERFLIES + column] = turned;
    }
  }
  barrier();
  if (me < before) {
    [[unroll]] for (int i = 0; i < after; i++) points[i] = traded[(me * after + i) * BUTTERFLIES + column];
    transform(after);
  }
}
