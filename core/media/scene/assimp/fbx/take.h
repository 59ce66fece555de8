/* A take, which is one animation, and what it makes of a property. */
#ifndef WEFT_MEDIA_SCENE_FBX_TAKE_H
#define WEFT_MEDIA_SCENE_FBX_TAKE_H

#include "media/scene/assimp/fbx/curve.h"
#include "media/scene/assimp/fbx/quaternion.h"

typedef struct fbx_layer {
  double weight;                 /* in percent */
  const fbx_curve *weight_curve; /* or NULL */
  enum { FBX_ADDS, FBX_REPLACES, FBX_BLENDS } manner;
  bool joins_rotations, multiplies_scales; /* or else it treats them number by number */
} fbx_layer;

typedef struct fbx_take {
  const fbx_file *file;
  const char *name;
  double start, stop; /* in seconds */
  bool has_keys;
  LIST(fbx_layer *) layers;
} fbx_take;

fbx_take fbx_take_of(const fbx_file *file, const fbx_object *stack);

/* One layer's say in a property: for each of its numbers a curve, or else a constant. */
typedef struct fbx_stratum {
  const fbx_layer *layer;
  bool is_base;
  const fbx_curve *curves[3];
  double constants[3];
} fbx_stratum;

/* A property of up to three numbers, over time. */
typedef struct fbx_track {
  double rest[3];
  LIST(fbx_stratum) strata;
} fbx_track;

typedef LIST(const fbx_curve *) fbx_curve_list;

/* With no take, it is the property at rest. `otherwise` stands for a property that is not there. */
fbx_track fbx_track_of(const fbx_take *take, const fbx_object *object, const char *property,
                       double otherwise);

/* Adds the curves that change it as time goes by. */
void fbx_track_list_curves(const fbx_track *track, fbx_curve_list *curves);

void fbx_vector_at(const fbx_track *track, double time, double vector[3]);
void fbx_scale_at(const fbx_track *track, double time, double scale[3]);

/* Of angles in degrees, in one of FBX's orders. */
quaternion fbx_rotation_at(const fbx_track *track, double time, int order);

#endif
