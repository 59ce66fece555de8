#include "media/scene/pictures.h"

#include "media/scene/records.h"
#include "media/scene/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void refuse_to_save(void) {
  refuse("io", "its pictures cannot be put in %s: %s", P_tmpdir, strerror(errno));
}

/* No other thread can end the program while there is a file that Weft has not been told of. */
static const char *make_file(void) {
  static const char pattern[] = P_tmpdir "/weft-picture-XXXXXX";
  char *path = model_copy(pattern, 1, sizeof pattern);
  flockfile(stdout);
  int file = mkstemp(path);
  if (file < 0)
    refuse_to_save();
  close(file);
  put_record(RECORD_PICTURE, "", path, strlen(path));
  fflush(stdout);
  funlockfile(stdout);
  return path;
}

static void fill_file(const char *path, model_picture picture) {
  FILE *file = fopen(path, "r+b");
  if (!file || (picture.size && !fwrite(picture.bytes, picture.size, 1, file)) || fclose(file))
    refuse_to_save();
}

/* The names go out first, before the streams keep the output busy. */
void pictures_save(const model *model) {
  const char **paths = MODEL_NEW(const char *, model->pictures.count);
  for (uint32_t i = 0; i < model->pictures.count; i++)
    paths[i] = make_file();
  for (uint32_t i = 0; i < model->pictures.count; i++)
    fill_file(paths[i], model->pictures.items[i]);
  free(paths);
}
