Beam light(vec3 place) {
  vec3 point = vec3(PANEL_HALF * (2.0 * random() - 1.0), 1, PANEL_HALF * (2.0 * random() - 1.0)),
       way = point - place;
  return Beam(point,
              PANEL_LIGHT * 4.0 * PANEL_HALF * PANEL_HALF * max(way.y, 0.0) / pow(dot(way, way) + 1e-6, 1.5));
}
