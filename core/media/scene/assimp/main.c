#include "media/scene/assimp/import.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool starts_as_fbx(const char *path) {
  char first[sizeof "Kaydara FBX"] = {0};
  FILE *file = fopen(path, "rb");
  bool is_read = file && fread(first, sizeof first - 1, 1, file);
  if (file)
    fclose(file);
  return is_read && (!strcmp(first, "Kaydara FBX") || !strncmp(first, "; FBX", strlen("; FBX")));
}

static void import(model *model, const char *path) {
  const char *ending = strrchr(path, '.');
  if (ending && !strcasecmp(ending, ".obj"))
    import_obj(model, path);
  else if ((ending && !strcasecmp(ending, ".fbx")) || starts_as_fbx(path))
    import_fbx(model, path);
  else
    import_other(model, path);
}

int main(int count, char **arguments) {
  return reader_main(count, arguments, import);
}
