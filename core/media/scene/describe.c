#include "media/scene/describe.h"

#include "media/scene/records.h"

#include <string.h>

typedef struct description {
  const model *model;
  const layout *layout;
} description;

typedef void put_item(const description *all, uint32_t index);

static void put_list(const description *all, const char *key, uint32_t count, put_item *put) {
  open_table(key);
  for (uint32_t i = 0; i < count; i++) {
    open_table("");
    put(all, i);
    close_table();
  }
  close_table();
}

static void put_name(const char *name) {
  put_text("name", name ? name : "");
}

static void put_vector(const char *key, vec3 value) {
  put_record(RECORD_FLOATS, key, &value, sizeof value);
}

static void put_if_positive(const char *key, float value) {
  if (value > 0)
    put_float(key, value);
}

/* A variant's name may be longer than a key, so these are pairs of numbers, which Lua turns into a table. */
static void put_mappings(const model_primitive *primitive) {
  if (primitive->mappings.count)
    put_record(RECORD_INTEGERS, "mappings", primitive->mappings.items,
               primitive->mappings.count * sizeof(model_mapping));
}

static void put_part(const description *all, uint32_t index) {
  static const char *const topologies[] = {"triangles", "lines", "points"};
  const model_part *part = &all->model->parts.items[index];
  const model_primitive *primitive = &all->model->primitives.items[part->primitive];
  const placed_part *placed = &all->layout->parts[index];
  put_integer("first", placed->first_index);
  put_integer("count", primitive->index_count);
  put_integer("first_vertex", placed->first_vertex);
  put_integer("vertex_count", primitive->vertex_count);
  put_integer("material", (uint32_t)primitive->material);
  put_integer("node", part->node);
  put_text("topology", topologies[primitive->topology]);
  put_floats("model", placed->matrix.at, 16);
  put_record(RECORD_FLOATS, "bounds", &placed->bounds, sizeof(box));
  if (part->skin == NONE)
    put_floats("instance", part->instance, 16);
  else
    put_integer("skin", (uint32_t)part->skin);
  if (primitive->target_count) {
    put_integer("targets", primitive->target_count);
    put_integer("first_morph", placed->first_morph);
  }
  put_mappings(primitive);
}

static void put_node(const description *all, uint32_t index) {
  const model_node *node = &all->model->nodes.items[index];
  put_name(node->name);
  if (node->parent != NONE)
    put_integer("parent", (uint32_t)node->parent);
  if (node->weight_count)
    put_floats("weights", node->weights, node->weight_count);
  if (node->matrix) {
    put_floats("matrix", node->matrix, 16);
    return;
  }
  put_floats("translation", node->translation, 3);
  put_floats("rotation", node->rotation, 4);
  put_floats("scale", node->scale, 3);
}

static void put_skin(const description *all, uint32_t index) {
  const model_skin *skin = &all->model->skins.items[index];
  put_record(RECORD_INTEGERS, "joints", skin->joints, skin->joint_count * sizeof *skin->joints);
  put_record(RECORD_BYTES, "inverse_binds", skin->inverse_binds, skin->joint_count * sizeof(mat4));
  put_record(RECORD_BYTES, "reach", all->layout->reaches[index], skin->joint_count * sizeof(box));
}

static void put_channel(const model_channel *channel) {
  open_table("");
  put_integer("node", channel->node);
  put_text("path", channel->path);
  put_text("interpolation", channel->interpolation);
  put_record(RECORD_BYTES, "times", channel->times, channel->key_count * sizeof(float));
  put_record(RECORD_BYTES, "values", channel->values, channel->value_count * sizeof(float));
  close_table();
}

static void put_animation(const description *all, uint32_t index) {
  const model_animation *animation = &all->model->animations.items[index];
  float duration = animation->duration;
  put_name(animation->name);
  open_table("channels");
  for (uint32_t i = 0; i < animation->channels.count; i++) {
    const model_channel *channel = &animation->channels.items[i];
    if (!channel->key_count)
      continue;
    put_channel(channel);
    duration = fmaxf(duration, channel->times[channel->key_count - 1]);
  }
  close_table();
  put_float("duration", duration);
}

static void put_texture(const model_texture *texture) {
  open_table(texture->role);
  put_text("file", texture->file);
  put_integer("uv", texture->uv);
  put_floats("transform", texture->transform, 6);
  open_table("wrap");
  put_text("", texture->wrap[0]);
  put_text("", texture->wrap[1]);
  close_table();
  put_text("mag", texture->mag);
  put_text("min", texture->min);
  put_text("mip", texture->mip);
  put_text("channel", texture->channel);
  close_table();
}

static void put_material(const description *all, uint32_t index) {
  const model_material *material = &all->model->materials.items[index];
  put_name(material->name);
  put_text("alpha", material->alpha);
  put_boolean("double_sided", material->double_sided);
  put_boolean("unlit", material->unlit);
  if (material->glossy)
    put_boolean("glossy", true);
  open_table("factors");
  for (uint32_t i = 0; i < material->factors.count; i++) {
    const model_factor *factor = &material->factors.items[i];
    put_record(factor->count > 1 ? RECORD_FLOATS : RECORD_FLOAT, factor->name, factor->values,
               factor->count * sizeof(float));
  }
  close_table();
  open_table("textures");
  for (uint32_t i = 0; i < material->textures.count; i++)
    put_texture(&material->textures.items[i]);
  close_table();
}

static vec3 backward_of(const mat4 *place) {
  return vec3_unit(vec3_at(place->at, 8), (vec3){0, 0, 1});
}

/* A node's scale does not reach its camera. */
static mat4 view_from(const mat4 *place) {
  vec3 back = backward_of(place), eye = vec3_at(place->at, 12);
  vec3 right = vec3_unit(vec3_cross(vec3_at(place->at, 4), back), vec3_any_across(back));
  const vec3 axes[] = {right, vec3_cross(back, right), back};
  mat4 view = mat4_identity;
  for (size_t row = 0; row < 3; row++) {
    view.at[row] = axes[row].x;
    view.at[4 + row] = axes[row].y;
    view.at[8 + row] = axes[row].z;
    view.at[12 + row] = -vec3_dot(axes[row], eye);
  }
  return view;
}

static void put_camera(const description *all, uint32_t index) {
  const model_camera *camera = &all->model->cameras.items[index];
  mat4 view = view_from(&all->layout->places[camera->node]);
  put_name(camera->name);
  put_integer("node", camera->node);
  put_floats("view", view.at, 16);
  put_float("near", camera->near);
  put_if_positive("far", camera->far);
  put_if_positive("aspect", camera->aspect);
  if (camera->width == 0) {
    put_float("fov", camera->fov);
    return;
  }
  put_float("width", camera->width);
  put_float("height", camera->height);
}

static void put_light(const description *all, uint32_t index) {
  const model_light *light = &all->model->lights.items[index];
  const mat4 *place = &all->layout->places[light->node];
  put_name(light->name);
  put_integer("node", light->node);
  put_text("kind", light->kind);
  put_floats("color", light->color, 3);
  put_float("intensity", light->intensity);
  put_if_positive("range", light->range);
  put_vector("position", vec3_at(place->at, 12));
  put_vector("direction", vec3_minus((vec3){0}, backward_of(place)));
  if (!strcmp(light->kind, "spot")) {
    put_float("inner_angle", light->inner_angle);
    put_float("outer_angle", light->outer_angle);
  }
}

void put_description(const model *model, const layout *layout) {
  const description all = {model, layout};
  put_record(RECORD_FLOATS, "bounds", &layout->bounds, sizeof(box));
  put_integer("influences", layout->influences);
  put_integer("morph_floats", layout->morph_floats);
  put_list(&all, "parts", model->parts.count, put_part);
  put_list(&all, "nodes", model->nodes.count, put_node);
  put_list(&all, "skins", model->skins.count, put_skin);
  put_list(&all, "animations", model->animations.count, put_animation);
  put_list(&all, "materials", model->materials.count, put_material);
  put_list(&all, "cameras", model->cameras.count, put_camera);
  put_list(&all, "lights", model->lights.count, put_light);
  open_table("variants");
  for (uint32_t i = 0; i < model->variants.count; i++)
    put_text("", model->variants.items[i]);
  close_table();
}
