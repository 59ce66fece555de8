#include "surface.glsl"
#include "weft/camera.glsl"
uniform WeftCamera camera;
out vec4 albedo_occlusion, normal_roughness, emission_metallic, velocity;

void main() {
  WeftMaterial material = weft_material(uv);
  Surface s = surface_of(material);
  albedo_occlusion = vec4(s.color, material.occlusion);
  normal_roughness = vec4(s.normal, s.roughness);
  emission_metallic = vec4(material.emissive, s.metallic);
  velocity = vec4(camera_velocity(camera, place, previous_place), 0, 0);
}
