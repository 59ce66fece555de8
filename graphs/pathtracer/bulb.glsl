// A point on the half that faces the place.
Beam light(vec3 place) {
  vec3 normal = random_direction();
  normal *= sign(dot(normal, place - BULB));
  vec3 point = BULB + BULB_RADIUS * normal, way = place - point;
  return Beam(point, BULB_LIGHT * 2.0 * PI * BULB_RADIUS * BULB_RADIUS * max(dot(normal, way), 0.0) /
                         pow(dot(way, way) + 1e-6, 1.5));
}
