Scatter material(Hit hit, vec3 ray) {
  return Scatter(normalize(hit.normal + 0.999 * random_direction()), hit.color, true);
}
