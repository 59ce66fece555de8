#include "base/home.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void home_path(const char *name, char path[PATH_MAX]) {
  static const char anchor = 0;
  Dl_info info;
  struct link_map *object = NULL;
  dladdr1(&anchor, &info, (void **)&object, RTLD_DL_LINKMAP);
  if (!realpath(object && object->l_name[0] ? object->l_name : "/proc/self/exe", path)) {
    *path = '\0';
    return;
  }
  char *end = strrchr(path, '/');
  snprintf(end, (size_t)(path + PATH_MAX - end), "/weft/%s", name);
}
