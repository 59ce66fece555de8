// A lamp that was sampled at the last surface must not count again. The open front is dim, and is not
// sampled.
vec3 from_lamps(Hit hit) {
  Beam beam = light(uint(2.0 * random()), hit.place);
  vec3 ray = normalize(beam.place - hit.place);
  bool clear = meet(hit.place, ray).away > distance(beam.place, hit.place) - 2e-3;
  return clear ? 2.0 * beam.light * max(dot(ray, hit.normal), 0.0) / PI : vec3(0);
}

vec3 bounce(vec3 from, vec3 ray, bool sees_lights) {
  Hit hit = meet(from, ray);
  if (hit.kind == LAMP) return sees_lights || hit.color.r <= 1.0 ? hit.color : vec3(0);
  Scatter next = material(hit.kind, hit, ray);
  vec3 direct = vec3(0);
#ifndef FURNACE
  if (next.diffuse) direct = from_lamps(hit);
#endif
  return next.weight * (direct + bounce(0, hit.place, next.ray, !next.diffuse));
}
