const float ROUGHNESS = 0.12;

Scatter material(Hit hit, vec3 ray) {
  vec3 mirrored = normalize(reflect(ray, hit.normal) + ROUGHNESS * random_direction());
  return Scatter(dot(mirrored, hit.normal) > 0.0 ? mirrored : reflect(mirrored, hit.normal), hit.color,
                 false);
}
