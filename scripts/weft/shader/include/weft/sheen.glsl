// The lobe of KHR_materials_sheen, after Conty and Kulla, "Production Friendly Microfacet Sheen BRDF".
#pragma once
#include "weft/lighting.glsl"

// The paper's fit of the logarithm of Smith's lambda, for cosines up to a half.
float weft_sheen_fit(float cosine, float width) {
  float smoothness = (1.0 - width) * (1.0 - width);
  vec4 k =
      mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
  return k.x / (1.0 + k.y * pow(max(cosine, 1e-6), k.z)) + k.w * cosine + mix(-4.32054, -4.85967, smoothness);
}

float weft_sheen_lambda(float cosine, float width) {
  float fit = weft_sheen_fit(min(cosine, 1.0 - cosine), width);
  return exp(cosine < 0.5 ? fit : 2.0 * weft_sheen_fit(0.5, width) - fit);
}

// What white fibres send toward the eye of a unit of light. The cosines are the normal's with the eye, the
// light, and the direction halfway between them.
float sheen_lobe(float eye, float light, float halfway, float roughness) {
  float width = max(roughness * roughness, 0.005);
  float density = (2.0 + 1.0 / width) * pow(max(1.0 - halfway * halfway, 1e-9), 0.5 / width) / (2.0 * PI);
  float masking = 1.0 / (1.0 + weft_sheen_lambda(eye, width) + weft_sheen_lambda(light, width));
  return light > 0.0 ? density * masking / (4.0 * eye) : 0.0;
}
