/* How Weft starts OpenEXR's core on a file. */
#ifndef WEFT_MEDIA_EXR_SETUP_H
#define WEFT_MEDIA_EXR_SETUP_H

#include <openexr.h>

static inline void exr_keep_quiet(exr_const_context_t file, exr_result_t code, const char *message) {
  (void)file, (void)code, (void)message;
}

/* By default the library prints each failure as well as returning it. */
static inline exr_context_initializer_t exr_quiet_setup(void) {
  exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
  setup.error_handler_fn = exr_keep_quiet;
  return setup;
}

#endif
