#include "media/scene/assimp/import.h"

#include <string.h>
#include <strings.h>

static void import(model *model, const char *path) {
  const char *ending = strrchr(path, '.');
  if (ending && !strcasecmp(ending, ".fbx"))
    import_fbx(model, path);
  else if (ending && !strcasecmp(ending, ".obj"))
    import_obj(model, path);
  else
    import_other(model, path);
}

int main(int count, char **arguments) {
  return reader_main(count, arguments, import);
}
