#include "media/scene/assimp/fbx/materials.h"

#include "base/error.h"
#include "media/scene/assimp/fbx/dialects.h"
#include "media/scene/assimp/fbx/textures.h"
#include "media/scene/assimp/shading.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* The roles that differ from a plain number of the same name, whose map has glTF's channel. */
static const struct role {
  const char *name, *factor, *channel;
  bool is_color;
} roles[] = {
    {"base_color", .is_color = true},
    {"emissive", "emissive", .is_color = true},
    {"specular_color", "specular_color", .is_color = true},
    {"sheen_color", "sheen_color", .is_color = true},
    {"opacity", .channel = "mask"},
    {"metallic", "metallic", .channel = "r"},
    {"roughness", "roughness", .channel = "r"},
    {"glossiness", "roughness", .channel = "r"},
    {"height", "normal_scale", .channel = "r"},
    {"normal", .factor = "normal_scale"},
    {"clearcoat_normal", .factor = "clearcoat_normal_scale"},
    {"occlusion", .factor = "occlusion_strength"},
};

typedef struct conversion {
  const fbx_materials *all;
  const fbx_object *from;
  const fbx_dialect *dialect;
  const char *second_uv_set;
  model_material *to;
  double base[3], opacity;
  LIST(const fbx_object *) shown; /* textures */
} conversion;

typedef struct made_material {
  const char *second_uv_set;
  int32_t index;
  const struct made_material *next;
} made_material;

static struct role role_of(const char *name) {
  for (size_t i = 0; i < COUNT_OF(roles); i++)
    if (!strcmp(roles[i].name, name))
      return roles[i];
  return (struct role){.name = name, .factor = name};
}

static const char *full_name(const conversion *work, const char *name) {
  return model_text("%s%s", work->dialect->prefix, name);
}

static double number(const conversion *work, const char *name, double otherwise) {
  return name ? fbx_number(work->from, full_name(work, name), otherwise) : otherwise;
}

/* Max has a switch "X_map_on" for "X_map", and Stingray "use_X_map" for "TEX_X_map". */
static bool is_switched_on(const conversion *work, const char *property) {
  const char *stingray = strstr(property, "TEX_");
  const char *name = stingray ? model_text("Maya|use_%s", stingray + 4) : model_text("%s_on", property);
  return fbx_number(work->from, name, stingray ? 0 : 1) != 0;
}

static const fbx_object *map_of(const conversion *work, const char *name) {
  const char *property = name ? full_name(work, name) : NULL;
  FOR_EACH_LINK(link, work->from)
    if (property && fbx_is_texture(link->source) && !strcasecmp(link->property, property) &&
        is_switched_on(work, property))
      return link->source;
  return NULL;
}

/* A normal map leaves no room for a bump map, since they share their scale. */
static bool is_filled(const conversion *work, const char *role) {
  return model_find_texture(work->to, role) ||
         (!strcmp(role, "height") && model_find_texture(work->to, "normal"));
}

static bool add_map(conversion *work, const fbx_object *map, struct role role) {
  model_texture *texture =
      fbx_add_texture(work->all->model, work->all->file, work->to, role.name, map, work->second_uv_set);
  if (texture)
    texture->channel = role.channel;
  *MODEL_ADD(work->shown) = map;
  return texture;
}

static void set_factor(conversion *work, struct role role, const double value[3], double weight) {
  double mean = (value[0] + value[1] + value[2]) / 3 * weight;
  if (!strcmp(role.name, "base_color"))
    for (int i = 0; i < 3; i++)
      work->base[i] = value[i] * weight;
  else if (!strcmp(role.name, "opacity"))
    work->opacity = mean;
  else if (role.is_color)
    shading_set_color(work->to, role.factor, value, weight);
  else
    shading_set_number(work->to, role.factor, mean);
}

static void add_term(conversion *work, const fbx_term *term) {
  if (number(work, term->enabled, !term->enabled) == 0 || is_filled(work, term->role))
    return;
  bool inverted = number(work, term->inverted, 0) == 1, is_plain = !strcmp(term->role, "roughness");
  struct role role = role_of(inverted && is_plain ? "glossiness" : term->role);
  const fbx_object *map = inverted && !is_plain ? NULL : map_of(work, term->map);
  double value[3] = {1, 1, 1};
  if (!map || !add_map(work, map, role)) {
    if (!term->value || !fbx_vector(work->from, full_name(work, term->value), value))
      return;
    for (int i = 0; inverted && i < 3; i++)
      value[i] = 1 - value[i];
  }
  set_factor(work, role, value, number(work, term->weight, 1) * (term->times != 0 ? term->times : 1));
}

/* Maya leaves the factor at 1 and sets the colour, and Max does the opposite. Both add Opacity, for old
 * readers. */
static double phong_opacity(const conversion *work) {
  double factor = number(work, "TransparencyFactor", 0), clear = factor < 1, color[3] = {clear, clear, clear};
  if (work->all->file->from_blender)
    return number(work, "Opacity", 1 - factor);
  fbx_vector(work->from, "TransparentColor", color);
  return number(work, "Opacity", 1 - factor * (color[0] + color[1] + color[2]) / 3);
}

/* What Phong's terms give by a formula. A map then takes its place. */
static void start_phong(conversion *work) {
  double shininess = number(work, "ShininessExponent", number(work, "Shininess", 0));
  shading_set_number(work->to, "roughness",
                     work->all->file->from_blender ? shading_blender_roughness(shininess, 100)
                                                   : shading_roughness(shininess));
  work->opacity = phong_opacity(work);
  if (!strcasecmp(fbx_child_text(work->from->record, "ShadingModel"), "lambert")) {
    shading_set_number(work->to, "specular", 0);
    shading_set_number(work->to, "roughness", 1);
  }
}

/* What only one dialect has: Stingray's placing of all its maps, and the switches of Max's glTF material. */
static void add_extras(const conversion *work) {
  double scale[3] = {1, 1}, offset[3] = {0}, mode = fbx_number(work->from, "3dsMax|main|alphaMode", 0);
  fbx_vector(work->from, "Maya|uv_offset", offset);
  for (uint32_t i = 0; i < work->to->textures.count && fbx_vector(work->from, "Maya|uv_scale", scale); i++)
    shading_set_transform(&work->to->textures.items[i],
                          (double[]){scale[0], 0, 0, scale[1], offset[0], offset[1]});
  if (mode != 0)
    work->to->alpha = mode == 2 ? "mask" : mode == 3 ? "blend" : "opaque";
  work->to->double_sided = fbx_number(work->from, "3dsMax|main|DoubleSided", 0) != 0;
  work->to->unlit = fbx_number(work->from, "3dsMax|extension|unlit", 0) != 0;
}

/* Exporters link one texture to several properties: their own, and the nearest of Phong's. */
static bool is_shown(const conversion *work, const fbx_object *texture) {
  for (uint32_t i = 0; i < work->shown.count; i++)
    if (work->shown.items[i] == texture)
      return true;
  return false;
}

static const char *last_name(const char *property) {
  return strrchr(property, '|') ? strrchr(property, '|') + 1 : property;
}

static void warn_of_rest(const conversion *work) {
  FOR_EACH_LINK(link, work->from)
    if (fbx_is_texture(link->source) && !is_shown(work, link->source) &&
        is_switched_on(work, link->property) && !strstr(link->property, "|mapM"))
      warn_of("unsupported", "its materials' textures for %s are left out", last_name(link->property));
  for (const char *const *loss = work->dialect->losses; loss && *loss; loss++)
    if (number(work, *loss, 0) != 0)
      warn_of("unsupported", "the %s of its materials is left out", last_name(*loss));
  if (work->dialect->is_phong && !strcasecmp(fbx_child_text(work->from->record, "ShadingModel"), "unknown"))
    warn_of("unsupported", "its material \"%s\" is of a kind that Weft shows by its plain colours alone",
            work->from->name);
}

static void add_material(const fbx_materials *all, const fbx_object *object, const char *second_uv_set) {
  conversion work = {.all = all,
                     .from = object,
                     .dialect = fbx_dialect_of(all->file, object),
                     .second_uv_set = second_uv_set,
                     .to = shading_add_matte(all->model, object->name, 1),
                     .base = {1, 1, 1},
                     .opacity = 1};
  if (work.dialect->is_phong)
    start_phong(&work);
  for (const fbx_term *term = work.dialect->terms; term->role; term++)
    add_term(&work, term);
  shading_set_base(work.to, work.base, work.opacity);
  add_extras(&work);
  warn_of_rest(&work);
}

int32_t fbx_material_index(fbx_materials *materials, fbx_object *object, const char *second_uv_set) {
  int32_t index = (int32_t)materials->model->materials.count;
  if (!object && materials->plain == NONE) {
    shading_add_matte(materials->model, "", 0.8);
    materials->plain = index;
  }
  if (!object)
    return materials->plain;
  second_uv_set = second_uv_set ? second_uv_set : "";
  for (const made_material *made = object->made; made; made = made->next)
    if (!strcmp(made->second_uv_set, second_uv_set))
      return made->index;
  add_material(materials, object, second_uv_set);
  object->made = model_copy(&(made_material){second_uv_set, index, object->made}, 1, sizeof(made_material));
  return index;
}
