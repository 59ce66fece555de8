// The weight of a pixel that is `x` away, up to RADIUS, in resampling.
#ifdef LANCZOS
const float RADIUS = 3.0;
float weight(float x) {
  x *= 3.14159265;
  return x < 1e-2 ? 1.0 : 3.0 * sin(x) * sin(x / 3.0) / (x * x);
}
#else
const float RADIUS = 1.0;
float weight(float x) { return 1.0 - x; }
#endif
