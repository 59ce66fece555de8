/* What KHR_meshopt_compression adds to the older extension, and meshoptimizer 0.18 lacks. */
#ifndef WEFT_MEDIA_SCENE_GLTF_MESHOPT_NEWER_H
#define WEFT_MEDIA_SCENE_GLTF_MESHOPT_NEWER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NEWER_ATTRIBUTES_MARK = 0xa1 };

/* Version 1 of the mode ATTRIBUTES; false if the data is damaged. The stride is a multiple of 4, up to 256.
 */
bool decode_newer_attributes(uint8_t *to, size_t count, size_t stride, const uint8_t *from, size_t size);

/* The filter COLOR. The stride is 4 or 8. */
void decode_color_filter(void *values, size_t count, size_t stride);

#ifdef __cplusplus
}
#endif

#endif
