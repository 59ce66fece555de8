/* Which `once` passes come to rest: those that only the loading of a graph can set off again, such as all
 * that bring in a still. After that a frame only marks them as skipped. */
#ifndef WEFT_RUN_REST_H
#define WEFT_RUN_REST_H

#include "feed/feed.h"

/* For each pass, whether it is live and never comes to rest. The list is in `arena`. NULL if memory ran out.
 */
const bool *rest_find_restless(const weft_plan *plan, const feed *feed, arena *arena);

#endif
