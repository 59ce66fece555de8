#include "media/module.h"

#include "base/home.h"

#include <dlfcn.h>

weft_status module_find(const module_name *name, const char *subject, const void **module,
                        weft_error *error) {
  char library[PATH_MAX];
  home_path(name->file, library);
  void *handle = dlopen(library, (name->binds_now ? RTLD_NOW : RTLD_LAZY) | RTLD_LOCAL);
  if (handle && (*module = dlsym(handle, name->symbol)))
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" needs %s; install %s, and build Weft again (%s)",
              subject, name->library, name->package, dlerror());
}
