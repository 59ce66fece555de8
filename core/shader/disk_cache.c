#include "shader/disk_cache.h"

#include "base/arena.h"
#include "base/hash.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "entry-"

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

/* An entry is its bytes, and then their hash. */
static void *read_entry(int file, uint64_t key, size_t *bytes) {
  struct stat status;
  uint64_t hash;
  if (fstat(file, &status) != 0 || status.st_size <= (off_t)sizeof hash || status.st_size > DISK_CACHE_BYTES)
    return NULL;
  *bytes = (size_t)status.st_size - sizeof hash;
  void *data = malloc(*bytes);
  if (data && read(file, data, *bytes) == (ssize_t)*bytes && read(file, &hash, sizeof hash) == sizeof hash &&
      hash == hash_bytes(key, data, *bytes))
    return data;
  free(data);
  return NULL;
}

void *disk_cache_find(const disk_cache *cache, uint64_t key, size_t *bytes) {
  char path[PATH_MAX];
  entry_path(cache, key, "", path);
  int file = cache->folder[0] ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (file < 0)
    return NULL;
  void *found = read_entry(file, key, bytes);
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
  char path[PATH_MAX];
  entry_path(cache, 0, "", path);
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    mkdir(path, 0700);
    *slash = '/';
  }
  DIR *folder = opendir(cache->folder);
  if (folder) {
    trim(folder);
    closedir(folder);
  }
  cache->bytes_until_trim = HEADROOM;
}

void disk_cache_add(disk_cache *cache, uint64_t key, const void *data, size_t bytes) {
  uint64_t hash = hash_bytes(key, data, bytes);
  int64_t stored = (int64_t)(bytes + sizeof hash);
  if (!cache->folder[0] || stored > HEADROOM)
    return;
  if (stored > cache->bytes_until_trim)
    make_room(cache);
  cache->bytes_until_trim -= stored;

  char path[PATH_MAX], draft[PATH_MAX];
  entry_path(cache, key, "", path);
  entry_path(cache, key, ".XXXXXX", draft);
  int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0)
    return;
  bool whole = write(file, data, bytes) == (ssize_t)bytes && write(file, &hash, sizeof hash) == sizeof hash;
  if (close(file) != 0 || !whole || rename(draft, path) != 0)
    unlink(draft);
}
