#include "feed/staging.h"

#include "base/hash.h"

struct staging_set {
  shelved shelved;
  gpu_resource *buffers[MOST_SLOTS];
};

static void destroy(shelved *item) {
  staging_set *set = (staging_set *)item;
  for (uint32_t slot = 0; slot < MOST_SLOTS; slot++)
    gpu_resource_release(set->buffers[slot]);
}

static const shelf_kind set_kind = {.bytes = sizeof(staging_set), .destroy = destroy};

weft_status staging_take(transfer *transfer, staging_kind kind, weft_plane shape, staging_set **taken,
                         weft_error *error) {
  depot *depot = transfer->depot;
  uint64_t key = hash_text(HASH(0, kind, shape.bytes), transfer->pass->desc.name);
  bool is_new;
  staging_set *set = *taken = shelf_take(&depot->shelf, &set_kind, key, &is_new);
  if (!set)
    return fail_memory(error);
  for (uint32_t slot = 0; slot < depot->desc.slot_count; slot++) {
    if (is_new)
      TRY(gpu_staging_create(depot->device, kind, shape.bytes, &set->buffers[slot], error));
    shape.data = gpu_staging_data(set->buffers[slot]);
    transfer->slots[slot].staging = set->buffers[slot];
    transfer->slots[slot].plane = shape;
  }
  return WEFT_OK;
}
