// An animation's keys, at the time of each member of a crowd. ../motion.lua does the same in Lua.
const uint STEP = 0u, LINEAR = 1u, CUBIC = 2u;

// `times` and `values` are places among the keys. With a count of 0, nothing is animated.
struct Track { uint count, times, values, interpolation; };

readonly buffer Keys { float at[]; } keys;
uniform float times[MOST_MEMBERS];

// The last key at or before a time, how far that is towards the next, and the seconds between the two.
// Outside the keys the fraction is 0.
struct Place { uint key; float fraction, seconds; };

Place locate(Track track, float time) {
  uint low = 0u, high = track.count - 1u;
  float from = keys.at[track.times], to = keys.at[track.times + high];
  if (time < from) return Place(low, 0.0, 0.0);
  if (time >= to) return Place(high, 0.0, 0.0);
  while (high - low > 1u) {
    uint middle = (low + high) / 2u;
    float at = keys.at[track.times + middle];
    if (at <= time) {
      low = middle;
      from = at;
    } else {
      high = middle;
      to = at;
    }
  }
  return Place(low, track.interpolation == STEP ? 0.0 : (time - from) / (to - from), to - from);
}

// One number of a value that has `width` of them. A cubic key is a tangent in, the value, and a tangent out.
float number_at(Track track, Place place, uint width, uint number) {
  bool is_cubic = track.interpolation == CUBIC;
  uint at = track.values + (is_cubic ? 3u * place.key + 1u : place.key) * width + number;
  float t = place.fraction, own = keys.at[at];
  if (t == 0.0) return own;
  if (!is_cubic) return own + t * (keys.at[at + width] - own);
  float leaving = keys.at[at + width], arriving = keys.at[at + 2u * width], next = keys.at[at + 3u * width];
  return own + t * t * (3.0 - 2.0 * t) * (next - own) +
         place.seconds * t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving);
}
