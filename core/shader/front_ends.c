#include "shader/front_ends.h"

#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const NAMES[FRONT_END_GLSLANG] = {[FRONT_END_DXC] = "dxc", [FRONT_END_SLANGC] = "slangc"};

/* A relative folder of PATH is passed over, so that no program is run just for lying beside a graph. */
static bool find_on_path(const char *name, char path[PATH_MAX], struct stat *file) {
  for (const char *folder = getenv("PATH"); folder && *folder;) {
    int length = (int)strcspn(folder, ":");
    if (folder[0] == '/' && snprintf(path, PATH_MAX, "%.*s/%s", length, folder, name) < PATH_MAX &&
        stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0)
      return true;
    folder += length + (folder[length] == ':');
  }
  path[0] = 0;
  return false;
}

void front_ends_find(front_ends *found) {
  for (front_end each = 0; each < FRONT_END_GLSLANG; each++) {
    struct stat file;
    bool is_there = find_on_path(NAMES[each], found->outside[each].path, &file);
    found->outside[each].identity =
        is_there ? HASH(0, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec) : 0;
  }
}

front_end front_ends_choose(const front_ends *found, weft_language language) {
  if (language == WEFT_LANGUAGE_SLANG)
    return FRONT_END_SLANGC;
  if (found->outside[FRONT_END_DXC].path[0])
    return FRONT_END_DXC;
  return found->outside[FRONT_END_SLANGC].path[0] ? FRONT_END_SLANGC : FRONT_END_GLSLANG;
}
