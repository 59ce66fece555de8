#include "media/scene/assimp/fbx/optics.h"

#include <string.h>

enum { ASPECT_OF_FIXED_WIDTH = 3, ASPECT_OF_FIXED_HEIGHT = 4 };
enum { BY_BOTH_ANGLES, BY_HORIZONTAL_ANGLE, BY_VERTICAL_ANGLE, BY_FOCAL_LENGTH };
enum { FIT_VERTICAL = 1, FIT_HORIZONTAL, FIT_FILL, FIT_OVERSCAN };
enum { POINT_LIGHT, DIRECTIONAL_LIGHT, SPOT_LIGHT };

#define RADIANS (M_PI / 180)
#define MILLIMETRES_PER_INCH 25.4

/* An FBX camera looks along its x, and a light against its y. These turn -z that way. */
static const float CAMERA_TURN[4] = {0, -(float)M_SQRT1_2, 0, (float)M_SQRT1_2};
static const float LIGHT_TURN[4] = {-(float)M_SQRT1_2, 0, 0, (float)M_SQRT1_2};

static const fbx_node *target_of(const fbx_node *node) {
  FOR_EACH_LINK(link, node->object)
    if (!strcmp(link->property, "LookAtProperty") && fbx_is(link->source, "Model", NULL))
      return link->source->made;
  return NULL;
}

static const float *upright_toward(vec3 eye, vec3 back) {
  mat4 *matrix = model_copy(&mat4_identity, 1, sizeof *matrix);
  vec3 right = vec3_unit(vec3_cross((vec3){0, 1, 0}, back), (vec3){1, 0, 0});
  vec3_store(matrix->at, 0, right);
  vec3_store(matrix->at, 4, vec3_cross(back, right));
  vec3_store(matrix->at, 8, back);
  vec3_store(matrix->at, 12, eye);
  return matrix->at;
}

/* Adds a node whose -z is where it looks. One with a target looks there, whatever its own rotation is. */
static uint32_t add_aim(model *model, const fbx_node *node, const float turn[4], const mat4 *places) {
  model_node *aim = model_add_node(model, node->object->name, (int32_t)node->index);
  memcpy(aim->rotation, turn, sizeof aim->rotation);
  const fbx_node *target = target_of(node);
  if (target) {
    mat4 turned = mat4_compose(aim->translation, aim->rotation, aim->scale);
    mat4 place = mat4_multiply(&places[node->index], &turned);
    vec3 eye = vec3_at(place.at, 12), own = vec3_unit(vec3_at(place.at, 8), (vec3){0});
    vec3 back = vec3_unit(vec3_minus(eye, vec3_at(places[target->index].at, 12)), own);
    if (vec3_dot(own, back) < 0.9999F)
      *aim = (model_node){.name = aim->name, .parent = NONE, .matrix = upright_toward(eye, back)};
    if (model->animations.count)
      warn_of("unsupported", "\"%s\" is aimed at its target only as they stand at rest", aim->name);
  }
  return model->nodes.count - 1;
}

static double film_aspect(const fbx_object *camera) {
  return fbx_number(camera, "FilmWidth", 0.816) / fbx_number(camera, "FilmHeight", 0.612) /
         fbx_number(camera, "FilmSqueezeRatio", 1);
}

/* With one side fixed, the other number is a ratio. */
static double aspect_of(const fbx_object *camera) {
  double width = fbx_number(camera, "AspectWidth", 0), height = fbx_number(camera, "AspectHeight", 0);
  double mode = fbx_number(camera, "AspectRatioMode", 0);
  if (width <= 0 || height <= 0)
    return film_aspect(camera);
  return mode == ASPECT_OF_FIXED_WIDTH ? 1 / height : mode == ASPECT_OF_FIXED_HEIGHT ? width : width / height;
}

/* Whether the film's width fills the picture, and not its height. */
static bool fits_width(const fbx_object *camera, double aspect) {
  double fit = fbx_number(camera, "GateFit", 0);
  bool is_wider = aspect > film_aspect(camera);
  return fit == FIT_HORIZONTAL || (fit == FIT_FILL && is_wider) || (fit == FIT_OVERSCAN && !is_wider);
}

static double vertical_angle(const fbx_object *camera, double aspect) {
  double mode = fbx_number(camera, "ApertureMode", BY_VERTICAL_ANGLE);
  double angle =
      fbx_number(camera, mode == BY_BOTH_ANGLES ? "FieldOfViewY" : "FieldOfView", 25.115) * RADIANS;
  if (mode == BY_HORIZONTAL_ANGLE)
    return 2 * atan(tan(angle / 2) / aspect);
  if (mode != BY_FOCAL_LENGTH)
    return angle;
  double inches =
      fbx_number(camera, "FilmWidth", 0.816) / (fits_width(camera, aspect) ? aspect : film_aspect(camera));
  return 2 * atan(inches * MILLIMETRES_PER_INCH / 2 / fbx_number(camera, "FocalLength", 34.893));
}

/* An OrthoZoom of 1 shows 30 of the file's units, but in Blender's files a metre. */
static void add_camera(model *model, const fbx_file *file, const fbx_object *camera, uint32_t node) {
  double aspect = aspect_of(camera), height = 0;
  if (fbx_number(camera, "CameraProjectionType", 0) == 1)
    height = fbx_number(camera, "OrthoZoom", 1) * (file->from_blender ? 1 : 30 * file->metres) /
             (fits_width(camera, aspect) ? aspect : 1);
  model_camera made = {.name = model->nodes.items[node].name,
                       .node = node,
                       .near = (float)(fbx_number(camera, "NearPlane", 10) * file->metres),
                       .far = (float)(fbx_number(camera, "FarPlane", 4000) * file->metres),
                       .fov = (float)vertical_angle(camera, aspect),
                       .aspect = (float)aspect,
                       .width = (float)(height * aspect),
                       .height = (float)height};
  if (!(made.fov > 0 && made.fov < M_PI && made.aspect > 0 && isfinite(made.aspect))) {
    warn_of("bad-file", "its camera \"%s\" is left out, since its lens shows nothing", made.name);
    return;
  }
  *MODEL_ADD(model->cameras) = made;
  if (fbx_number(camera, "FilmOffsetX", 0) != 0 || fbx_number(camera, "FilmOffsetY", 0) != 0 ||
      fbx_number(camera, "Roll", 0) != 0)
    warn_of("unsupported", "its camera \"%s\" goes without its film's offset and roll", made.name);
}

/* FBX has the intensity in percent, and a cone's whole angle. */
static void add_light(model *model, const fbx_object *light, uint32_t node) {
  const char *name = model->nodes.items[node].name;
  double kind = fbx_number(light, "LightType", POINT_LIGHT), color[3] = {1, 1, 1};
  double outer = fbx_number(light, "OuterAngle", fbx_number(light, "Cone angle", 45));
  double inner = fmin(fbx_number(light, "InnerAngle", fbx_number(light, "HotSpot", 0)), outer);
  fbx_vector(light, "Color", color);
  *MODEL_ADD(model->lights) = (model_light){.name = name,
                                            .node = node,
                                            .kind = kind == DIRECTIONAL_LIGHT ? "directional"
                                                    : kind == SPOT_LIGHT      ? "spot"
                                                                              : "point",
                                            .color = {(float)color[0], (float)color[1], (float)color[2]},
                                            .intensity = (float)(fbx_number(light, "Intensity", 100) / 100),
                                            .inner_angle = (float)(inner * RADIANS / 2),
                                            .outer_angle = (float)(outer * RADIANS / 2)};
  if (kind > SPOT_LIGHT)
    warn_of("unsupported", "its light \"%s\" has an area or a volume, and becomes a point", name);
  else if (kind != DIRECTIONAL_LIGHT && fbx_number(light, "DecayType", 2) != 2)
    warn_of("unsupported", "its lights fade with the square of the distance, whatever their DecayType");
}

void fbx_add_optics(model *model, const fbx_file *file, const fbx_node *node, const mat4 *places) {
  const fbx_object *camera = fbx_linked(node->object, "NodeAttribute", "Camera");
  const fbx_object *light = fbx_linked(node->object, "NodeAttribute", "Light");
  if (camera)
    add_camera(model, file, camera, add_aim(model, node, CAMERA_TURN, places));
  if (light && fbx_number(light, "CastLightOnObject", 1) != 0)
    add_light(model, light, add_aim(model, node, LIGHT_TURN, places));
}
