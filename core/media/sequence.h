/* Finding the files of a numbered sequence. Any thread may call these. */
#ifndef WEFT_MEDIA_SEQUENCE_H
#define WEFT_MEDIA_SEQUENCE_H

#include "weft/picture.h"

typedef struct sequence_range {
  int64_t first, last;
  uint64_t stamp; /* changes when any file is added, removed or changed */
} sequence_range;

/* Lists the folder of `pattern`, which must hold #### or %04d. No match is `missing-file`. */
weft_status sequence_scan(const char *pattern, sequence_range *range, weft_error *error);

#endif
