#include "shader/disk_cache.h"

#include "base/arena.h"
#include "shader/unpack.h"
#include "shader/wire.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "program-"

/* Trimming leaves this much room, so that the folder is listed only now and then. */
enum { HEADROOM = DISK_CACHE_BYTES / 4 };

typedef struct cached_file {
  const char *name;
  time_t last_use;
  size_t bytes;
} cached_file;

void disk_cache_init(disk_cache *cache) {
  *cache = (disk_cache){0};
  const char *base = getenv("XDG_CACHE_HOME"), *below = "weft";
  if (!base || base[0] != '/') {
    base = getenv("HOME");
    below = ".cache/weft";
  }
  if (!base ||
      snprintf(cache->folder, sizeof cache->folder, "%s/%s", base, below) >= (int)sizeof cache->folder)
    cache->folder[0] = 0;
}

static void entry_path(const disk_cache *cache, uint64_t key, const char *suffix, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/" PREFIX "%016" PRIx64 "%s", cache->folder, key, suffix);
}

static const program *read_entry(int file) {
  struct stat status;
  if (fstat(file, &status) != 0 || status.st_size <= 0 || status.st_size > WIRE_MAX_BYTES)
    return NULL;
  size_t bytes = (size_t)status.st_size;
  void *packed = malloc(bytes);
  bool whole = packed && read(file, packed, bytes) == (ssize_t)bytes;
  const program *found = whole ? program_unpack(packed, bytes) : NULL;
  free(packed);
  return found;
}

const program *disk_cache_find(const disk_cache *cache, uint64_t key) {
  char path[PATH_MAX];
  entry_path(cache, key, "", path);
  int file = cache->folder[0] ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (file < 0)
    return NULL;
  const program *found = read_entry(file);
  futimens(file, NULL); /* trimming goes by this time */
  close(file);
  return found;
}

static int newest_first(const void *a, const void *b) {
  time_t left = ((const cached_file *)a)->last_use, right = ((const cached_file *)b)->last_use;
  return (left < right) - (left > right);
}

static void trim(DIR *folder) {
  arena memory = {0};
  LIST(cached_file) files = {0};
  for (struct dirent *entry; (entry = readdir(folder));) {
    struct stat status;
    if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) || fstatat(dirfd(folder), entry->d_name, &status, 0))
      continue;
    cached_file *file = LIST_ADD(&memory, files);
    if (file)
      *file = (cached_file){arena_text(&memory, entry->d_name), status.st_mtime, (size_t)status.st_size};
  }
  if (files.items && !memory.failed) {
    qsort(files.items, files.count, sizeof(cached_file), newest_first);
    size_t total = 0;
    for (uint32_t i = 0; i < files.count; i++) {
      total += files.items[i].bytes;
      if (total > DISK_CACHE_BYTES - HEADROOM)
        unlinkat(dirfd(folder), files.items[i].name, 0);
    }
  }
  arena_free(&memory);
}

static void make_room(disk_cache *cache) {
  for (char *slash = cache->folder; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    mkdir(cache->folder, 0700);
    *slash = '/';
  }
  mkdir(cache->folder, 0700);
  DIR *folder = opendir(cache->folder);
  if (folder) {
    trim(folder);
    closedir(folder);
  }
  cache->bytes_until_trim = HEADROOM;
}

void disk_cache_add(disk_cache *cache, uint64_t key, const void *packed, size_t bytes) {
  if (!cache->folder[0] || bytes > HEADROOM)
    return;
  if (bytes > cache->bytes_until_trim)
    make_room(cache);
  cache->bytes_until_trim -= bytes;

  char path[PATH_MAX], draft[PATH_MAX];
  entry_path(cache, key, "", path);
  entry_path(cache, key, ".XXXXXX", draft);
  int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0)
    return;
  bool whole = write(file, packed, bytes) == (ssize_t)bytes;
  if (close(file) != 0 || !whole || rename(draft, path) != 0)
    unlink(draft);
}
