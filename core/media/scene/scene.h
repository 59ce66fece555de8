/* weft-scene MODEL writes a model to standard output, for scripts/weft/media/model.lua, as records. Each is a
 * name that ends in a zero byte, a 64-bit length, and that many bytes of text, floats or uint32s. */
#ifndef WEFT_MEDIA_SCENE_H
#define WEFT_MEDIA_SCENE_H

#include "base/arena.h"

#include <assimp/cfileio.h>
#include <assimp/scene.h>

extern struct aiFileIO scene_files;

void put_record(const char *name, const void *data, uint64_t bytes);
void put_matrix(const char *name, struct aiMatrix4x4 matrix);

#define PUT_FLOATS(name, ...) put_record(name, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}))

/* Writes the record `code` with the reason, and ends the program. */
_Noreturn void refuse(const char *code, const char *reason);

void put_geometry(const struct aiScene *scene);
void put_materials(const struct aiScene *scene, bool gltf);

#endif
