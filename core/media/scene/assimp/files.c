#include "media/scene/assimp/files.h"

#include "media/scene/model.h"
#include "media/scene/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct source {
  struct aiFile file;
  FILE *stream;
  size_t start, end;
} source;

static size_t read_items(struct aiFile *file, char *to, size_t size, size_t count) {
  return fread(to, size, count, ((source *)file)->stream);
}

static size_t tell(struct aiFile *file) {
  return (size_t)ftell(((source *)file)->stream) - ((source *)file)->start;
}

static size_t length(struct aiFile *file) {
  return ((source *)file)->end - ((source *)file)->start;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
  size_t from = origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? tell(file) : length(file);
  source *self = (source *)file;
  return fseek(self->stream, (long)(self->start + from + offset), SEEK_SET) ? aiReturn_FAILURE
                                                                            : aiReturn_SUCCESS;
}

static void close_file(struct aiFileIO *system, struct aiFile *file) {
  (void)system;
  fclose(((source *)file)->stream);
  free(file);
}

static struct aiFile *open_file(struct aiFileIO *system, const char *path, const char *mode) {
  (void)system, (void)mode;
  note_source(path);
  struct stat about;
  source *self = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? malloc(sizeof *self) : NULL;
  FILE *stream = self ? fopen(path, "rb") : NULL;
  if (!stream) {
    free(self);
    return NULL;
  }
  const char *ending = strrchr(path, '.');
  char first[3];
  bool marked = ending && strcasecmp(ending, ".bin") != 0 && fread(first, 3, 1, stream) &&
                !memcmp(first, "\xef\xbb\xbf", 3);
  *self = (source){{.ReadProc = read_items, .TellProc = tell, .FileSizeProc = length, .SeekProc = seek},
                   stream,
                   marked ? 3 : 0,
                   (size_t)about.st_size};
  seek(&self->file, 0, aiOrigin_SET);
  return &self->file;
}

struct aiFileIO scene_files = {.OpenProc = open_file, .CloseProc = close_file};

file_bytes read_file(const char *path) {
  struct aiFile *file = open_file(&scene_files, path, "rb");
  if (!file)
    refuse("missing-file", "\"%s\" cannot be opened", path);
  char *bytes = MODEL_NEW(char, length(file) + 1);
  size_t count = read_items(file, bytes, 1, length(file));
  close_file(&scene_files, file);
  return (file_bytes){bytes, count};
}

file_bytes read_text(const char *path) {
  file_bytes file = read_file(path);
  if (!strncmp(file.bytes, "\xff\xfe", 2) || !strncmp(file.bytes, "\xfe\xff", 2))
    refuse("unsupported", "\"%s\" is in UTF-16; save it as UTF-8", path);
  for (size_t at = strlen(file.bytes); at < file.length; at += strlen(file.bytes + at))
    file.bytes[at] = ' ';
  return file;
}
