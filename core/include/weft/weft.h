/* Weft, a frame-graph runtime on Vulkan. This header includes the whole C API.
 *
 * Throughout the API: a zero field in a descriptor asks for the default; descriptors and the strings in
 * them are copied before a call returns; an `error` argument may be NULL; a destroy function takes NULL;
 * and an object belongs to one thread at a time unless its function says otherwise. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 1
#define WEFT_VERSION_PATCH 0

#include "container.h"
#include "error.h"
#include "feature.h"
#include "format.h"
#include "graph.h"
#include "load.h"
#include "metadata.h"
#include "pace.h"
#include "pack.h"
#include "picture.h"
#include "plan.h"
#include "predict.h"
#include "run.h"
#include "shader.h"
#include "texture.h"
#include "trace.h"
#include "video.h"
#include "video_input.h"

#endif
