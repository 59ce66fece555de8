#include "feed/link.h"

#include "base/hash.h"

static void destroy(shelved *item) {
  device_link *link = (device_link *)item;
  for (uint32_t i = link->count; i-- > 0;) {
    for (uint32_t slot = 0; slot < MOST_SLOTS; slot++)
      gpu_resource_release(link->buffers[slot][i]);
    weft_device_destroy(link->devices[i]);
  }
}

weft_status link_take(const depot *depot, const graph_transfer *transfer, uint64_t bytes, shelved **item,
                      weft_error *error) {
  bool made;
  uint64_t key = HASH(TRANSFER_LINK, transfer->link, transfer->senders, transfer->receivers, bytes);
  device_link *link = shelf_take(*depot->peers, key, sizeof *link, destroy, &made);
  *item = (shelved *)link;
  if (!link || !made)
    return link ? WEFT_OK : fail_memory(error);
  link->senders = transfer->senders;
  for (uint32_t i = 0; i < depot->peer_count; i++)
    if ((transfer->senders | transfer->receivers) >> i & 1)
      link->devices[link->count++] = gpu_device_retain(depot->peers[i]->device);
  for (uint32_t slot = 0; slot < depot->slot_count; slot++)
    TRY(gpu_link_create(link->devices, link->count, bytes, !depot->through_host, link->buffers[slot], error));
  return WEFT_OK;
}

gpu_resource *link_buffer(const device_link *link, const depot *depot, uint32_t slot) {
  uint32_t i = 0;
  while (link->devices[i] != depot->device)
    i++;
  return link->buffers[slot][i];
}

bool link_has_arrived(const device_link *link, uint32_t slot, uint64_t serial) {
  bool arrived = true;
  for (uint32_t i = 0; link->senders >> i; i++)
    arrived &= !(link->senders >> i & 1) || link->sent[slot][i] == serial;
  return arrived;
}
