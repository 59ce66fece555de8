#include "media/scene/assimp/shading.h"

#include <math.h>
#include <string.h>

model_material *shading_add_matte(model *model, const char *name, double grey) {
  model_material *material = model_add_material(model, name);
  shading_set_base(material, (double[]){grey, grey, grey}, 1);
  shading_set_number(material, "metallic", 0);
  shading_set_number(material, "roughness", 1);
  return material;
}

void shading_set_number(model_material *material, const char *name, double value) {
  model_set_factor(material, name, &(float){(float)value}, 1);
}

void shading_set_color(model_material *material, const char *name, const double color[3], double times) {
  const float values[] = {(float)(color[0] * times), (float)(color[1] * times), (float)(color[2] * times)};
  model_set_factor(material, name, values, 3);
}

/* Only its picture tells whether a map of opacity is a cut-out: see scripts/weft/media/opacity.lua. */
void shading_set_base(model_material *material, const double color[3], double opacity) {
  const float values[] = {(float)color[0], (float)color[1], (float)color[2],
                          (float)fmin(fmax(opacity, 0), 1)};
  model_set_factor(material, "base_color", values, 4);
  material->alpha = values[3] < 1 ? "blend" : model_find_texture(material, "opacity") ? "mapped" : "opaque";
}

bool shading_shows(const model_material *material, const char *file) {
  for (uint32_t i = 0; i < material->textures.count; i++)
    if (!strcmp(material->textures.items[i].file, file))
      return true;
  return false;
}

double shading_roughness(double shininess) {
  return pow(2 / (fmax(shininess, 0) + 2), 0.25);
}

double shading_blender_roughness(double shininess, double greatest) {
  return 1 - sqrt(fmin(fmax(shininess / greatest, 0), 1));
}

void shading_set_transform(model_texture *texture, const double matrix[6]) {
  static const float identity[6] = {1, 0, 0, 1, 0, 0};
  const double with_v_down[6] = {
      matrix[0], -matrix[1], -matrix[2], matrix[3], matrix[2] + matrix[4], 1 - matrix[3] - matrix[5]};
  float *transform = MODEL_NEW(float, 6);
  for (int i = 0; i < 6; i++) {
    transform[i] = (float)with_v_down[i];
    if (transform[i] != identity[i])
      texture->transform = transform;
  }
}
