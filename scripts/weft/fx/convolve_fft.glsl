// One pass of a convolution by FFT: fourier.lua has their order. READ and WRITE name what it does at either
// end.
//
// Along x, red and green are the two parts of one complex number, and so are blue and alpha. Along y each
// channel has its own spectrum, of which half is enough: column 2k holds frequency k of red and green, and
// column 2k + 1 that of blue and alpha.
#include "fft.glsl"
#include "store.glsl"
#include "convolve_kernel.glsl"
#include "weft/color.glsl"

uniform sampler2D source;
uniform ivec2 period; // the lengths of the transforms
uniform ivec2 sides;  // of the kernel
uniform int span;     // the product of the radices of the passes before, in this direction

ivec2 moved(int place) {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  at[AXIS] = place;
  return at;
}

// ---- Reading ----

vec4 read_plain(ivec2 at) { return texelFetch(source, at, 0); }

// The picture comes after a margin, in which its edge repeats, as it does in all that follows it.
int unpadded(int place) { return clamp(place - (sides[AXIS] - 1) / 2, 0, textureSize(source, 0)[AXIS] - 1); }

vec4 read_picture(ivec2 at) { return finite(read_plain(ivec2(unpadded(at.x), at.y))); }

vec4 read_kernel(ivec2 at) { return at.x < sides.x ? weights_of(read_plain(at)) : vec4(0); }

// The spectrum of a real signal is its own mirror image, conjugated. That tells two of them apart.
vec4 read_apart(ivec2 at) {
  int frequency = at.x / 2;
  vec4 here = read_plain(ivec2(frequency, at.y));
  vec4 mirrored = conjugate(read_plain(ivec2(frequency == 0 ? 0 : period.x - frequency, at.y)));
  vec4 real = 0.5 * (here + mirrored), imaginary = 0.5 * times_i(mirrored - here);
  return at.x % 2 == 0 ? vec4(real.xy, imaginary.xy) : vec4(real.zw, imaginary.zw);
}

vec4 read_picture_apart(ivec2 at) { return read_apart(ivec2(at.x, unpadded(at.y))); }

vec4 read_kernel_apart(ivec2 at) { return at.y < sides.y ? read_apart(at) : vec4(0); }

vec4 read_together(ivec2 at) {
  int frequency = min(at.x, period.x - at.x);
  vec4 first = read_plain(ivec2(2 * frequency, at.y)), second = read_plain(ivec2(2 * frequency + 1, at.y));
  vec4 real = vec4(first.xy, second.xy), imaginary = vec4(first.zw, second.zw);
  return frequency == at.x ? real + times_i(imaginary) : conjugate(real) + times_i(conjugate(imaginary));
}

// ---- Writing ----

void write_plain(ivec2 at, vec4 value) { store(at, value); }

// The first results have wrapped round, and the last are padding. Stores outside the target do nothing.
void write_cropped(ivec2 at, vec4 value) { store(moved(at[AXIS] - (sides[AXIS] - 1)), value); }

#ifdef FINISHES
uniform sampler2D picture, least_of_picture, least_of_kernel;

void write_picture(ivec2 at, vec4 value) {
  // Rounding must not make black negative where nothing else could.
  vec4 least_weight = weights_of(texelFetch(least_of_kernel, ivec2(0), 0));
  vec4 least = min(texelFetch(least_of_picture, ivec2(0), 0), least_weight);
  value = mix(value, max(value, 0.0), greaterThanEqual(least, vec4(0)));
  // What was left out of the transform stays where it was.
  vec4 own = texelFetch(picture, ivec2(at.x - (sides.x - 1), at.y), 0);
  write_cropped(at, mix(mix(value, own, isnan(own)), own, isinf(own)));
}
#endif

// ---- The pass ----

int number = int(gl_GlobalInvocationID[AXIS]), stride = period[AXIS] / RADIX;

void read_points() {
  [[unroll]] for (int i = 0; i < FIRST; i++) {
    int point = me + i * SECOND;
    points[i] = READ(moved(number + point * stride));
#ifndef STARTS
    points[i] = times(points[i], root(point * (number % span), span * RADIX).xyxy);
#endif
  }
}

void write_points(const int count, int apart) {
  if (number >= stride || me >= RADIX / count) return;
  int first = number / apart * apart * RADIX + number % apart;
  [[unroll]] for (int i = 0; i < count; i++)
    WRITE(moved(first + (me + i * (RADIX / count)) * apart), points[i]);
}

#ifdef TURNS
uniform sampler2D spectrum;

// The last butterfly of the way there leaves the very points that the first of the way back takes. The way
// back is the same transform, of the conjugate.
void turn_round() {
  vec4 totals = texelFetch(spectrum, ivec2(gl_GlobalInvocationID.x % 2u, 0), 0).xxzz;
  vec4 scale = 1.0 / (divisor_of(totals) * float(period.x) * float(period.y));
  if (me < FIRST) {
    [[unroll]] for (int i = 0; i < SECOND; i++) {
      vec4 factors = texelFetch(spectrum, moved(number + (me + i * FIRST) * stride), 0);
      points[i] = conjugate(times(points[i], scale * factors));
    }
  }
  barrier();
  butterfly(SECOND, FIRST);
}
#endif

void main() {
  if (me < SECOND) read_points();
  butterfly(FIRST, SECOND);
#ifdef TURNS
  turn_round();
  write_points(FIRST, 1);
#else
  write_points(SECOND, span);
#endif
}
