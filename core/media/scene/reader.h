/* A reader is a program that writes the model that its one argument names to standard output, as records. So
 * a model's library is loaded only for a model, and a bad file cannot bring Weft down. */
#ifndef WEFT_MEDIA_SCENE_READER_H
#define WEFT_MEDIA_SCENE_READER_H

#include "media/scene/model.h"
#include "media/scene/report.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void front_end(model *model, const char *path);

/* All of a reader's `main`. It returns only if the arguments are wrong. */
int reader_main(int count, char **arguments, front_end *read);

#ifdef __cplusplus
}
#endif

#endif
