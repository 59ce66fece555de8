/* Dealing out a section's tiles. */
#include "base/hash.h"
#include "feed/link.h"

/* A pull takes this share of what is left for each device, so that pulls are few at first and small at the
 * end, and a slow device never holds much; but it takes at least 1 / MOST_PULLS of all. */
enum { PULL_SHARE = 4, MOST_PULLS = 256, FRAME_SHIFT = 32 };

typedef struct hand {
  gpu_patch patch;
  dealer *dealer;
  weft_region *tiles; /* a pull adds up to three: the end of a row, whole rows, and the start of one */
  uint32_t count, slot;
  uint64_t serial;
} hand;

struct dealer {
  shelved shelved;
  arena arena;
  graph_section section; /* without its members */
  uint32_t columns, rows, device_count;
  _Atomic uint64_t next[MOST_SLOTS]; /* the frame, and below it the first tile that nobody has pulled */
  hand hands[WEFT_MOST_DEVICES][MOST_SLOTS];
};

static void add_tiles(hand *hand, uint32_t first, uint32_t columns, uint32_t rows) {
  const graph_section *section = &hand->dealer->section;
  uint32_t x = first % hand->dealer->columns * section->tile,
           y = first / hand->dealer->columns * section->tile;
  hand->tiles[hand->count++] = (weft_region){x, y, MIN(columns * section->tile, section->width - x),
                                             MIN(rows * section->tile, section->height - y), 0};
}

static bool pull(gpu_patch *patch) {
  hand *hand = (struct hand *)patch;
  dealer *dealer = hand->dealer;
  uint32_t all = dealer->columns * dealer->rows, first, end;
  uint64_t seen = dealer->next[hand->slot], frame = hand->serial << FRAME_SHIFT;
  do {
    first = (seen ^ frame) >> FRAME_SHIFT ? 0 : (uint32_t)seen;
    end = MIN(all, first + MAX((all - first) / PULL_SHARE / dealer->device_count, all / MOST_PULLS + 1));
  } while (!atomic_compare_exchange_weak(&dealer->next[hand->slot], &seen, frame | end));
  patch->tiles = hand->tiles + hand->count;
  while (first < end) {
    uint32_t columns = MIN(dealer->columns - first % dealer->columns, end - first);
    uint32_t rows = columns == dealer->columns ? (end - first) / columns : 1;
    add_tiles(hand, first, columns, rows);
    first += columns * rows;
  }
  patch->tile_count = (uint32_t)(hand->tiles + hand->count - patch->tiles);
  return patch->tile_count;
}

const gpu_patch *dealer_dealt(dealer *dealer, uint32_t place, uint32_t slot) {
  hand *hand = &dealer->hands[place][dealer->section.queued ? slot : 0];
  hand->patch = (gpu_patch){.tiles = hand->tiles, .tile_count = hand->count};
  return &hand->patch;
}

const gpu_patch *dealer_deal(dealer *dealer, uint32_t place, uint32_t slot, uint64_t serial) {
  if (!dealer->section.queued)
    return dealer_dealt(dealer, place, slot);
  hand *hand = &dealer->hands[place][slot];
  *hand = (struct hand){{.pull = pull}, dealer, hand->tiles, 0, slot, serial};
  return &hand->patch;
}

static void destroy(shelved *item) {
  arena_free(&((dealer *)item)->arena);
}

static void fill_hand(dealer *dealer, uint32_t place, uint32_t slot) {
  uint32_t all = dealer->columns * dealer->rows;
  hand *hand = &dealer->hands[place][slot];
  hand->dealer = dealer;
  hand->tiles =
      ARENA_NEW(&dealer->arena, weft_region,
                dealer->section.queued ? 3 * MOST_PULLS : all / dealer->device_count + dealer->rows);
  for (uint32_t i = 0; hand->tiles && !dealer->section.queued && i < all; i++)
    if ((i % dealer->columns + i / dealer->columns) % dealer->device_count == place)
      add_tiles(hand, i, 1, 1);
}

weft_status dealer_take(const depot *depot, const graph_section *section, shelved **item, weft_error *error) {
  bool made;
  uint64_t key = HASH(0, section->number, section->width, section->height, section->tile, section->queued);
  dealer *dealer = shelf_take(*depot->peers, key, sizeof *dealer, destroy, &made);
  *item = (shelved *)dealer;
  if (!dealer || !made)
    return dealer ? WEFT_OK : fail_memory(error);
  dealer->section =
      (graph_section){0, section->width, section->height, section->tile, .queued = section->queued};
  dealer->columns = (section->width - 1) / section->tile + 1;
  dealer->rows = (section->height - 1) / section->tile + 1;
  dealer->device_count = depot->peer_count;
  for (uint32_t place = 0; place < depot->peer_count; place++)
    for (uint32_t slot = 0; slot < (section->queued ? depot->slot_count : 1); slot++)
      fill_hand(dealer, place, slot);
  return dealer->arena.failed ? fail_memory(error) : WEFT_OK;
}
