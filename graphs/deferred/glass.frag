// Blended parts are lit as they are drawn, unsorted and with no shadow.
#include "sunlight.glsl"
#include "surface.glsl"
in vec3 to_eye;
out vec4 color;

void main() {
  WeftMaterial material = weft_material(uv);
  color =
      vec4(material.emissive + shine(surface_of(material), normalize(to_eye), 1.0, material.occlusion), 1) *
      material.base_color.a * tint.a;
}
