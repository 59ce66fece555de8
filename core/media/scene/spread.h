/* Sharing a loop between the cores. */
#ifndef WEFT_MEDIA_SCENE_SPREAD_H
#define WEFT_MEDIA_SCENE_SPREAD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void spread_work(void *context, uint32_t first, uint32_t end);

/* Calls `work` for each stretch of `stride` numbers below `count`, and returns when all are done. */
void spread(uint32_t count, uint32_t stride, spread_work *work, void *context);

#ifdef __cplusplus
}
#endif

#endif
