/* Finds the files that a model names. */
#ifndef WEFT_MEDIA_SCENE_BESIDE_H
#define WEFT_MEDIA_SCENE_BESIDE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Finds the file that `owner` calls `name`, which may have backslashes, another letter case, or folders that
 * only its author had, or have moved to a folder "textures". Gives its path from the folder of `owner`, or
 * NULL. */
const char *find_beside(const char *owner, const char *name);

/* The path of what `owner` calls `name`. */
const char *path_beside(const char *owner, const char *name);

#ifdef __cplusplus
}
#endif

#endif
