/* What the host gives the next frame's uploads, and takes from downloads, by the handles of the whole graph.
 * For the host's thread. */
#ifndef WEFT_RUN_EXCHANGE_H
#define WEFT_RUN_EXCHANGE_H

#include "run/team.h"
#include "weft/picture.h"

/* As weft_run_input, weft_run_pick and weft_run_save_as. There must be a graph and a free slot. */
weft_status exchange_input(const team *team, weft_pass upload, weft_plane *plane, weft_error *error);
weft_status exchange_pick(const team *team, weft_pass upload, int64_t index, weft_error *error);
weft_status exchange_save(const team *team, weft_pass download, const char *path, weft_space space,
                          const weft_picture_desc *desc, weft_error *error);

/* As weft_run_output. */
weft_status exchange_output(const team *team, weft_pass download, weft_plane *plane, weft_error *error);

#endif
