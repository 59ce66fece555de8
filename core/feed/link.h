/* What devices share: the memory of a transfer, and the tiles of a section. Both lie on the first one's
 * shelf, and have room for each frame slot. Return *item there even on failure. */
#ifndef WEFT_FEED_LINK_H
#define WEFT_FEED_LINK_H

#include "feed/depot.h"

enum { MOST_SLOTS = 16 };

typedef struct device_link {
  shelved shelved;
  uint32_t senders, count;
  weft_device *devices[WEFT_MOST_DEVICES];
  gpu_resource *buffers[MOST_SLOTS][WEFT_MOST_DEVICES]; /* in the order of `devices` */
  _Atomic uint64_t
      sent[MOST_SLOTS][WEFT_MOST_DEVICES]; /* by place: the last frame whose download has ended */
} device_link;

weft_status link_take(const depot *depot, const graph_transfer *transfer, uint64_t bytes, shelved **item,
                      weft_error *error);
gpu_resource *link_buffer(const device_link *link, const depot *depot, uint32_t slot);
bool link_has_arrived(const device_link *link, uint32_t slot, uint64_t serial);

typedef struct dealer dealer;

weft_status dealer_take(const depot *depot, const graph_section *section, shelved **item, weft_error *error);
/* On a device's submit thread: the tiles that it is to shade in a frame; or, once it has, to send. */
const gpu_patch *dealer_deal(dealer *dealer, uint32_t place, uint32_t slot, uint64_t serial);
const gpu_patch *dealer_dealt(dealer *dealer, uint32_t place, uint32_t slot);

#endif
