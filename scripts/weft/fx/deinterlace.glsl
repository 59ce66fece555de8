// Keeps the rows of one field, and works out those between them.
uniform sampler2D source;
uniform int kept, first_row; // where the kept field starts, and where the earlier one does

// Past the top or the bottom, a field repeats its last row.
vec4 row(sampler2D frame, int down) {
  int y = weft_pixel.y + down, last = weft_size.y - 1;
  y = y < 0 ? y & 1 : y > last ? last - ((y - last) & 1) : y;
  return texelFetch(frame, ivec2(weft_pixel.x, clamp(y, 0, last)), 0);
}

#ifdef BOB
vec4 missing() { return 0.5 * row(source, -1) + 0.5 * row(source, 1); }
#else
uniform sampler2D before, after;

// How much of the other fields' fine detail is trusted, and how far a comb may multiply the measure of
// motion. Both were chosen on footage that was progressive to begin with.
const float FINE = 0.7, COMB = 4.0;

// Differences are judged between square roots, much as the eye does. In linear light a highlight would
// outweigh its neighbours, and ring.
vec4 seen(vec4 light) { return vec4(sign(light.rgb) * sqrt(abs(light.rgb)), light.a); }
vec4 light_of(vec4 seen) { return vec4(seen.rgb * abs(seen.rgb), seen.a); }

// The fields that have the missing rows, half a frame either side of the kept one.
vec4 earlier(int down) { return kept != first_row ? row(source, down) : row(before, down); }
vec4 later(int down) { return kept != first_row ? row(after, down) : row(source, down); }
vec4 woven(int down) { return 0.5 * (seen(earlier(down)) + seen(later(down))); }

vec4 change_in(sampler2D frame, vec4 above, vec4 below) {
  return 0.5 * (abs(seen(row(frame, -1)) - above) + abs(seen(row(frame, 1)) - below));
}

// How far a woven row sticks out from the kept rows on both sides, if the next woven row does so too: the
// teeth of a comb.
vec4 combing(vec4 middle, vec4 above, vec4 below, vec4 higher, vec4 lower) {
  vec4 brighter = min(middle - max(above, below), max(higher - above, lower - below));
  vec4 darker = min(min(above, below) - middle, max(above - higher, below - lower));
  return max(brighter, darker);
}

// A guess from the kept field, held within as much of the other fields' value as the picture has changed.
vec4 missing() {
  vec4 above = seen(row(source, -1)), below = seen(row(source, 1));
  vec4 flicker = abs(seen(earlier(0)) - seen(later(0)));
  vec4 motion = max(0.5 * flicker, max(change_in(before, above, below), change_in(after, above, below)));
  if (motion == vec4(0) && earlier(0) == later(0)) return earlier(0);

  vec4 middle = woven(0), higher = woven(-2), lower = woven(2);
  motion = max(motion, min(combing(middle, above, below, higher, lower), COMB * motion));
  // A channel that stayed behind the others would leave specks of colour.
  motion.rgb = vec3(max(motion.r, max(motion.g, motion.b)));

  // The kept field gives the coarse shape, and the others the detail that is too fine for one field.
  vec4 coarse = (9.0 * (above + below) - seen(row(source, -3)) - seen(row(source, 3))) / 16.0;
  vec4 fine = (6.0 * middle - 4.0 * (higher + lower) + woven(-4) + woven(4)) / 16.0;
  vec4 c = light_of(clamp(coarse + FINE * fine, middle - motion, middle + motion));

  // Sharpening must not make an alpha over 1, or light below 0, where the rows around have none.
  vec4 least = min(min(row(source, -1), row(source, 1)), min(earlier(0), later(0)));
  c = max(c, min(least, 0.0));
  c.a = min(c.a, max(max(above.a, below.a), max(middle.a, 1.0)));
  return c;
}
#endif

vec4 shade(vec2 uv) { return (weft_pixel.y & 1) == kept ? row(source, 0) : missing(); }
