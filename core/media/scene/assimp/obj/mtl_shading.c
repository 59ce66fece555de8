/* What an MTL material's words mean. A map takes its number's place, as exporters intend, but for d and Ke.
 */
#include "media/scene/assimp/obj/mtl.h"

#include "media/scene/assimp/shading.h"
#include "media/scene/report.h"

#include <math.h>
#include <string.h>

static const double WHITE[3] = {1, 1, 1};

typedef struct conversion {
  const mtl_material *from;
  model_material *to;
} conversion;

static double number(const conversion *work, mtl_property property, double otherwise) {
  const mtl_value *value = &work->from->values[property];
  return value->is_given ? (value->numbers[0] + value->numbers[1] + value->numbers[2]) / 3 : otherwise;
}

static const mtl_map *add_map(conversion *work, mtl_property property, const char *role,
                              const char *channel) {
  const mtl_map *map = work->from->values[property].map;
  if (!map)
    return NULL;
  model_texture *texture = model_add_texture(work->to, role, map->file);
  texture->channel = channel && map->channel ? map->channel : channel;
  if (map->clamps)
    texture->wrap[0] = texture->wrap[1] = "clamp";
  shading_set_transform(texture,
                        (double[]){map->scale[0], 0, 0, map->scale[1], map->offset[0], map->offset[1]});
  return map;
}

static void add_number(conversion *work, mtl_property property, const char *role, const char *channel) {
  if (add_map(work, property, role, channel))
    shading_set_number(work->to, role, 1);
  else if (work->from->values[property].is_given)
    shading_set_number(work->to, role, fmin(fmax(number(work, property, 0), 0), 1));
}

static void add_color(conversion *work, mtl_property property, const char *role, double times) {
  const mtl_value *value = &work->from->values[property];
  if (add_map(work, property, role, NULL))
    shading_set_color(work->to, role, WHITE, times);
  else if (value->is_given)
    shading_set_color(work->to, role, value->numbers, times);
}

/* Maya writes no d, but a filter that is darker as the material is clearer. */
static double opacity_of(const conversion *work) {
  double filter = number(work, MTL_FILTER, 0);
  bool by_filter = filter > 0 && number(work, MTL_ILLUMINATION, 0) == 4 && !work->from->from_blender;
  double opacity = number(work, MTL_OPACITY, 1 - number(work, MTL_TRANSPARENCY, by_filter ? 1 - filter : 0));
  return opacity == 0 && work->from->values[MTL_OPACITY].map ? 1 : opacity;
}

static void add_base(conversion *work) {
  const mtl_value *diffuse = &work->from->values[MTL_DIFFUSE];
  const double *color = diffuse->is_given ? diffuse->numbers : (const double[]){0.6, 0.6, 0.6};
  if (add_map(work, MTL_DIFFUSE, "base_color", NULL))
    color = WHITE;
  add_map(work, MTL_OPACITY, "opacity", "mask");
  shading_set_base(work->to, color, opacity_of(work));
}

static void add_emission(conversion *work) {
  add_color(work, MTL_EMISSIVE, "emissive", 1);
  if (number(work, MTL_EMISSIVE, 0) > 0)
    shading_set_color(work->to, "emissive", work->from->values[MTL_EMISSIVE].numbers, 1);
}

/* Blender's map_Ns is the roughness itself. */
static void add_roughness(conversion *work) {
  const mtl_material *from = work->from;
  double shininess = number(work, MTL_SHININESS, 0);
  if (from->values[MTL_ROUGHNESS].is_given || from->values[MTL_ROUGHNESS].map)
    add_number(work, MTL_ROUGHNESS, "roughness", "r");
  else if (!add_map(work, MTL_SHININESS, from->from_blender ? "roughness" : "glossiness", "r"))
    shading_set_number(work->to, "roughness",
                       from->from_blender ? shading_blender_roughness(shininess, 1000)
                                          : shading_roughness(shininess));
}

/* Without its PBR keywords, Blender marks a metal by a model with reflection, and puts the amount in Ka. */
static void add_blender_extras(conversion *work) {
  double illumination = number(work, MTL_ILLUMINATION, 0);
  bool has_own = work->from->values[MTL_METALLIC].is_given || work->from->values[MTL_METALLIC].map;
  if (!has_own && work->from->values[MTL_REFLECTION].map)
    add_number(work, MTL_REFLECTION, "metallic", "r");
  else if (!has_own && (illumination == 3 || illumination == 6))
    shading_set_number(work->to, "metallic", number(work, MTL_AMBIENT, 1));
  add_number(work, MTL_FILTER, "transmission", NULL);
}

static void add_relief(conversion *work) {
  const mtl_map *map = add_map(work, MTL_NORMAL, "normal", NULL);
  if (!map)
    map = add_map(work, MTL_BUMP, "height", "r");
  if (map)
    shading_set_number(work->to, "normal_scale", map->strength);
}

static void warn_of_rest(const conversion *work) {
  const mtl_material *from = work->from;
  for (int i = 0; i < MTL_PROPERTY_COUNT; i++)
    if (from->values[i].map && !shading_shows(work->to, from->values[i].map->file))
      warn_of("unsupported", "the %s of its materials is left out", from->values[i].map->keyword);
  for (uint32_t i = 0; i < from->unknown.count; i++)
    warn_of("unsupported", "the %s of its materials is left out", from->unknown.items[i]);
}

void mtl_add_to_model(model *model, const mtl_material *material) {
  conversion work = {.from = material, .to = shading_add_matte(model, material->name, 1)};
  add_base(&work);
  add_emission(&work);
  add_roughness(&work);
  add_relief(&work);
  add_number(&work, MTL_METALLIC, "metallic", "r");
  add_number(&work, MTL_CLEARCOAT, "clearcoat", NULL);
  add_number(&work, MTL_CLEARCOAT_ROUGHNESS, "clearcoat_roughness", NULL);
  add_color(&work, MTL_SPECULAR, "specular_color", 2); /* a Ks of a half is the usual 4 percent */
  add_color(&work, MTL_SHEEN, "sheen_color", 1);
  add_map(&work, MTL_OCCLUSION, "occlusion", NULL);
  if (number(&work, MTL_SHEEN, 0) > 0 || material->values[MTL_SHEEN].map)
    shading_set_number(work.to, "sheen_roughness", 0.5);
  if (number(&work, MTL_IOR, 0) > 1) /* exporters write 1 or 0 for none */
    shading_set_number(work.to, "ior", number(&work, MTL_IOR, 0));
  if (material->from_blender)
    add_blender_extras(&work);
  warn_of_rest(&work);
}
