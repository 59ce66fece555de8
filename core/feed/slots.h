/* Each frame in flight has a slot: its own copy of whatever the host and the GPU hand each other. */
#ifndef WEFT_FEED_SLOTS_H
#define WEFT_FEED_SLOTS_H

enum { MOST_SLOTS = 16 };

#endif
