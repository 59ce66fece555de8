/* Finding Weft's own helper programs and modules. */
#ifndef WEFT_BASE_HOME_H
#define WEFT_BASE_HOME_H

#include <limits.h>

/* The path of `name` in the folder weft/ beside the library; empty if the library cannot be found. */
void home_path(const char *name, char path[PATH_MAX]);

#endif
