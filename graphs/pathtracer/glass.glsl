const float INDEX = 1.5;

Scatter material(Hit hit, vec3 ray) {
  bool inside = dot(ray, hit.normal) > 0.0;
  vec3 normal = inside ? -hit.normal : hit.normal, bent = refract(ray, normal, inside ? INDEX : 1.0 / INDEX);
  float mirrored = mix(0.04, 1.0, pow(max(1.0 - abs(dot(inside ? bent : ray, normal)), 0.0), 5.0));
  return Scatter(random() < mirrored ? reflect(ray, normal) : bent, hit.color, false);
}
