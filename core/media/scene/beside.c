#include "media/scene/beside.h"

#include "media/scene/model.h"

#include <dirent.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

const char *path_beside(const char *owner, const char *name) {
  const char *slash = strrchr(owner, '/');
  return slash && *name != '/' ? model_text("%.*s/%s", (int)(slash - owner), owner, name) : name;
}

static bool is_file(const char *path) {
  struct stat about;
  return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

/* Gives the last name of a path the letter case that it has in its folder. */
static void respell_last(char *path) {
  char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  struct stat about;
  DIR *folder = stat(path, &about) == 0 ? NULL : opendir(path_beside(path, "."));
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    if (!strcasecmp(entry->d_name, name))
      memcpy(name, entry->d_name, strlen(name));
  if (folder)
    closedir(folder);
}

static const char *find_in_any_case(const char *owner, const char *name) {
  const char *given = path_beside(owner, name);
  char *path = model_copy(given, strlen(given) + 1, 1), *own = path + strlen(given) - strlen(name);
  for (char *slash = strchr(own, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    respell_last(path);
    *slash = '/';
  }
  respell_last(path);
  return is_file(path) ? own : NULL;
}

const char *find_beside(const char *owner, const char *name) {
  char *plain = model_copy(name, strlen(name) + 1, 1);
  for (char *slash = strchr(plain, '\\'); slash; slash = strchr(slash, '\\'))
    *slash = '/';
  const char *found = find_in_any_case(owner, plain), *last = plain;
  for (const char *slash; !found && (slash = strchr(last, '/'));)
    found = find_in_any_case(owner, last = slash + 1);
  found = found ? found : find_in_any_case(owner, model_text("textures/%s", last));
  return found ? found : find_in_any_case(owner, model_text("../textures/%s", last));
}
