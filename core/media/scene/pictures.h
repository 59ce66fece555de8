#ifndef WEFT_MEDIA_SCENE_PICTURES_H
#define WEFT_MEDIA_SCENE_PICTURES_H

#include "media/scene/model.h"

/* Writes each picture that the model holds to a temporary file, which Weft then loads like any other. */
void pictures_save(const model *model);

#endif
