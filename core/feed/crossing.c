#include "feed/crossing.h"

#include "base/hash.h"

/* Devices that share every frame number their frames alike, so a serial means one frame to all of them. */
struct crossing {
  shelved shelved;
  uint32_t senders; /* bits 1 << place */
  uint32_t device_count;
  weft_device *devices[WEFT_MOST_DEVICES];              /* the senders and the receivers */
  gpu_resource *buffers[MOST_SLOTS][WEFT_MOST_DEVICES]; /* in the order of `devices` */
  _Atomic uint64_t sent[MOST_SLOTS][WEFT_MOST_DEVICES]; /* by place: the serial of the last frame sent */
};

/* The first device's buffers go last, since the memory may be theirs. */
static void destroy(shelved *item) {
  crossing *crossing = (struct crossing *)item;
  for (uint32_t i = crossing->device_count; i-- > 0;) {
    for (uint32_t slot = 0; slot < MOST_SLOTS; slot++)
      gpu_resource_release(crossing->buffers[slot][i]);
    weft_device_destroy(crossing->devices[i]);
  }
}

static const shelf_kind crossing_kind = {.bytes = sizeof(crossing), .destroy = destroy};

static weft_status allocate(crossing *crossing, const depot_desc *desc, const graph_crossing *declared,
                            uint64_t bytes, weft_error *error) {
  crossing->senders = declared->senders;
  for (uint32_t place = 0; place < desc->device_count; place++)
    if ((declared->senders | declared->receivers) >> place & 1)
      crossing->devices[crossing->device_count++] = gpu_device_retain(desc->devices[place]);
  for (uint32_t slot = 0; slot < desc->slot_count; slot++)
    TRY(gpu_crossing_create(crossing->devices, crossing->device_count, bytes, !desc->through_host,
                            crossing->buffers[slot], error));
  return WEFT_OK;
}

static void give_buffers(const crossing *crossing, transfer *transfer) {
  uint32_t own = 0;
  while (crossing->devices[own] != transfer->depot->device)
    own++;
  for (uint32_t slot = 0; slot < transfer->depot->desc.slot_count; slot++)
    transfer->slots[slot].staging = crossing->buffers[slot][own];
}

weft_status crossing_take(transfer *transfer, const weft_graph *graph, crossing **taken, weft_error *error) {
  uint64_t bytes = graph_view_plane(graph, pass_transfer_view(transfer->pass)).bytes;
  const graph_crossing *declared = &transfer->pass->crossing;
  uint64_t key = HASH(0, declared->number, declared->senders, declared->receivers, bytes);
  bool is_new;
  crossing *crossing = *taken = shelf_take(transfer->depot->shared_shelf, &crossing_kind, key, &is_new);
  if (!crossing)
    return fail_memory(error);
  if (is_new)
    TRY(allocate(crossing, &transfer->depot->desc, declared, bytes, error));
  give_buffers(crossing, transfer);
  return WEFT_OK;
}

void crossing_note_sent(crossing *crossing, const transfer *sender, uint32_t slot) {
  crossing->sent[slot][sender->depot->desc.place] = sender->slots[slot].serial;
  monitor_announce(sender->depot->desc.monitor);
}

bool crossing_has_arrived(const crossing *crossing, uint32_t slot, uint64_t serial) {
  for (uint32_t place = 0; crossing->senders >> place; place++)
    if (crossing->senders >> place & 1 && crossing->sent[slot][place] != serial)
      return false;
  return true;
}
