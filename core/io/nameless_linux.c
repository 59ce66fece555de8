#include "io/nameless.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* An ordinary user can name such a file only through this folder. */
#define DESCRIPTORS "/proc/self/fd"

int nameless_open(const char *folder) {
  if (access(DESCRIPTORS, F_OK) != 0)
    return -1;
  return open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
}

int nameless_name(int descriptor, const char *path) {
  char self[48];
  snprintf(self, sizeof self, DESCRIPTORS "/%d", descriptor);
  return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}
