/* glslang's preprocessor. It is reached through C++, since the C interface cannot be given includes. */
#ifndef WEFT_SHADER_WORKER_PREPROCESS_H
#define WEFT_SHADER_WORKER_PREPROCESS_H

#include "weft/shader.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets *text to the result if it returns WEFT_OK, and else to glslang's log from the error at fault on. The
 * caller frees it. `language` is glslang's number for the stage. */
weft_status preprocess(const weft_preprocess_desc *desc, int language, char **text);

#ifdef __cplusplus
}
#endif

#endif
