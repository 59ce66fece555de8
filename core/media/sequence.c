#include "media/sequence.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "io/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Where the number goes in a pattern, and the fewest digits it has. */
typedef struct placeholder {
  const char *start, *end;
  int digits;
} placeholder;

static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static placeholder placeholder_at(const char *at) {
  size_t hashes = strspn(at, "#");
  if (hashes > 0)
    return (placeholder){at, at + hashes, (int)hashes};
  if (at[0] != '%')
    return (placeholder){0};
  size_t figures = at[1] == '0' ? strspn(at + 1, "0123456789") : 0;
  if (figures > 3 || at[1 + figures] != 'd')
    return (placeholder){0};
  return (placeholder){at, at + figures + 2, (int)strtol(at + 1, NULL, 10)};
}

/* As in "take #3" and "100%done", where a number would run into the digit beside it. */
static bool is_prose(const char *name, placeholder found) {
  if (*found.start == '#')
    return found.digits == 1 && isdigit((unsigned char)*found.end);
  return !found.digits && found.start > name && isdigit((unsigned char)found.start[-1]) &&
         isalpha((unsigned char)*found.end);
}

/* The last one counts, so that "take#b.####.png" means what it seems to. */
static placeholder find_placeholder(const char *pattern) {
  placeholder last = {0};
  const char *name = file_name(pattern);
  for (const char *at = name; *at;) {
    placeholder here = placeholder_at(at);
    if (here.start && !is_prose(name, here))
      last = here;
    at = here.start ? here.end : at + 1;
  }
  return last;
}

bool weft_sequence_path(const char *pattern, int64_t number, char *path, size_t capacity) {
  placeholder slot = find_placeholder(pattern);
  int length = slot.start ? snprintf(path, capacity, "%.*s%0*" PRId64 "%s", (int)(slot.start - pattern),
                                     pattern, slot.digits, number, slot.end)
                          : snprintf(path, capacity, "%s", pattern);
  bool fits = length >= 0 && (size_t)length < capacity;
  if (!fits && capacity > 0)
    path[0] = '\0';
  return fits && slot.start;
}

/* The number for which `pattern` gives exactly `name`, or -1. */
static int64_t number_of(const char *pattern, const char *name) {
  placeholder slot = find_placeholder(pattern);
  if (!slot.start)
    return -1;
  size_t before = (size_t)(slot.start - pattern), around = before + strlen(slot.end), length = strlen(name);
  if (length <= around)
    return -1;
  char text[NAME_MAX + 1];
  snprintf(text, sizeof text, "%.*s", (int)(length - around), name + before);
  int64_t number = strtoll(text, NULL, 10);
  bool same = weft_sequence_path(pattern, number, text, sizeof text) && strcmp(text, name) == 0;
  return same ? number : -1;
}

static void scan_folder(DIR *folder, const char *pattern, sequence_range *range) {
  for (const struct dirent *entry; (entry = readdir(folder));) {
    int64_t number = number_of(pattern, entry->d_name);
    struct stat status;
    if (number < 0 || fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
      continue;
    range->first = MIN(range->first, number);
    range->last = MAX(range->last, number);
    range->stamp += HASH(file_stamp(&status), number); /* a sum, as the listing has no order */
  }
}

weft_status sequence_scan(const char *pattern, sequence_range *range, weft_error *error) {
  const char *name = file_name(pattern);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s.", (int)(name - pattern), pattern);
  *range = (sequence_range){.first = INT64_MAX, .last = -1};
  DIR *folder = opendir(path);
  if (!folder && errno != ENOENT && errno != ENOTDIR)
    return fail(error, WEFT_IO, NOWHERE, "cannot list the folder of \"%s\": %s", pattern, strerror(errno));
  if (folder) {
    scan_folder(folder, name, range);
    closedir(folder);
  }
  if (range->last >= 0)
    return WEFT_OK;
  weft_sequence_path(name, 1, path, sizeof path);
  return fail(error, WEFT_MISSING_FILE, NOWHERE,
              "no file matches \"%s\", as \"%s\" would; check the folder and the number of digits", pattern,
              path);
}
