/* Materials of older kinds, in glTF's terms. */
#ifndef WEFT_MEDIA_SCENE_ASSIMP_SHADING_H
#define WEFT_MEDIA_SCENE_ASSIMP_SHADING_H

#include "media/scene/model.h"

/* A rough material of one grey, which is no metal. */
model_material *shading_add_matte(model *model, const char *name, double grey);

void shading_set_number(model_material *material, const char *name, double value);
void shading_set_color(model_material *material, const char *name, const double color[3], double times);

/* Sets the base colour and the alpha mode, once the material has its textures. */
void shading_set_base(model_material *material, const double color[3], double opacity);

/* Whether any of its textures has that file. Exporters often repeat one, as the ambient map for instance. */
bool shading_shows(const model_material *material, const char *file);

/* Of Phong's exponent. */
double shading_roughness(double shininess);

/* Blender writes the square of what roughness lacks of 1, times `greatest`, in the exponent's place. */
double shading_blender_roughness(double shininess, double greatest);

/* Takes u' = m[0] u + m[2] v + m[4] and v' = m[1] u + m[3] v + m[5], with v up. */
void shading_set_transform(model_texture *texture, const double matrix[6]);

#endif
