// Blended parts are lit as they are drawn, with no shadow.
#include "sunlight.glsl"
#include "surface.glsl"
out vec4 color;

void main() {
  WeftMaterial material = weft_material(uv);
  vec3 light = shine(surface_of(material), normalize(camera.eye - place), 1.0, material.occlusion);
  color = vec4(material.emissive + light, 1) * material.base_color.a * tint.a;
}
