#include "feed/dealer.h"

#include "base/hash.h"

/* A pull takes this share of what is left for each device, so that pulls are few at first and small at the
 * end, and a slow device never holds much; but it takes at least 1 / MOST_PULLS of all. */
enum { PULL_SHARE = 4, MOST_PULLS = 256 };

/* Tiles are pulled in reading order, so a pull covers the end of a row, whole rows, and the start of one. */
enum { REGIONS_A_PULL = 3 };

enum { SERIAL_SHIFT = 32 };

/* The tiles that one device has been dealt. */
typedef struct hand {
  gpu_tiles tiles;
  dealer *dealer;
  weft_region *regions;
  uint32_t count;
  uint32_t slot;
  uint64_t serial;
} hand;

struct dealer {
  shelved shelved;
  arena arena;
  uint32_t width, height, tile; /* in pixels */
  uint32_t columns, rows;
  uint32_t device_count;
  bool queued;
  /* For each slot: a frame's serial, and below it the first tile of that frame which nobody has pulled.
   * With both in one word, the first device to pull in a frame starts the count again. */
  _Atomic uint64_t next[MOST_SLOTS];
  hand hands[WEFT_MOST_DEVICES][MOST_SLOTS]; /* a fixed pattern needs only the first slot's */
};

static uint32_t tile_count(const dealer *dealer) {
  return dealer->columns * dealer->rows;
}

static void add_region(hand *hand, uint32_t first, uint32_t columns, uint32_t rows) {
  const dealer *dealer = hand->dealer;
  uint32_t x = first % dealer->columns * dealer->tile;
  uint32_t y = first / dealer->columns * dealer->tile;
  hand->regions[hand->count++] = (weft_region){.x = x,
                                               .y = y,
                                               .width = MIN(columns * dealer->tile, dealer->width - x),
                                               .height = MIN(rows * dealer->tile, dealer->height - y)};
}

/* Takes the tiles from *first up to *end for this hand alone. They are none once all have been taken. */
static void claim(const hand *hand, uint32_t *first, uint32_t *end) {
  dealer *dealer = hand->dealer;
  uint32_t all = tile_count(dealer);
  uint64_t frame = hand->serial << SERIAL_SHIFT;
  uint64_t seen = dealer->next[hand->slot];
  do {
    bool is_stale = (seen ^ frame) >> SERIAL_SHIFT;
    *first = is_stale ? 0 : (uint32_t)seen;
    uint32_t share = (all - *first) / PULL_SHARE / dealer->device_count;
    *end = MIN(all, *first + MAX(share, all / MOST_PULLS + 1));
  } while (!atomic_compare_exchange_weak(&dealer->next[hand->slot], &seen, frame | *end));
}

static void add_tiles(hand *hand, uint32_t first, uint32_t end) {
  uint32_t row = hand->dealer->columns;
  while (first < end) {
    uint32_t columns = MIN(row - first % row, end - first);
    uint32_t rows = columns == row ? (end - first) / columns : 1;
    add_region(hand, first, columns, rows);
    first += columns * rows;
  }
}

static bool pull(gpu_tiles *tiles) {
  hand *hand = (struct hand *)tiles;
  uint32_t held = hand->count;
  uint32_t first, end;
  claim(hand, &first, &end);
  add_tiles(hand, first, end);
  tiles->regions = hand->regions + held;
  tiles->count = hand->count - held;
  return tiles->count > 0;
}

gpu_tiles *dealer_dealt(dealer *dealer, uint32_t place, uint32_t slot) {
  hand *hand = &dealer->hands[place][dealer->queued ? slot : 0];
  hand->tiles = (gpu_tiles){.regions = hand->regions, .count = hand->count};
  return &hand->tiles;
}

gpu_tiles *dealer_deal(dealer *dealer, uint32_t place, uint32_t slot, uint64_t serial) {
  if (!dealer->queued)
    return dealer_dealt(dealer, place, slot);
  hand *hand = &dealer->hands[place][slot];
  hand->tiles = (gpu_tiles){.pull = pull};
  hand->count = 0;
  hand->serial = serial;
  return &hand->tiles;
}

static hand *add_hand(dealer *dealer, uint32_t place, uint32_t slot, uint32_t room) {
  hand *hand = &dealer->hands[place][slot];
  hand->dealer = dealer;
  hand->slot = slot;
  hand->regions = ARENA_NEW(&dealer->arena, weft_region, room);
  return hand;
}

/* Each device gets diagonals, so that a dear part of the picture is shared by all. */
static void add_fixed_hand(dealer *dealer, uint32_t place) {
  hand *hand = add_hand(dealer, place, 0, tile_count(dealer) / dealer->device_count + dealer->rows);
  for (uint32_t i = 0; hand->regions && i < tile_count(dealer); i++)
    if ((i % dealer->columns + i / dealer->columns) % dealer->device_count == place)
      add_region(hand, i, 1, 1);
}

static void add_hands(dealer *dealer, uint32_t place, uint32_t slot_count) {
  if (!dealer->queued) {
    add_fixed_hand(dealer, place);
    return;
  }
  for (uint32_t slot = 0; slot < slot_count; slot++)
    add_hand(dealer, place, slot, REGIONS_A_PULL * MOST_PULLS);
}

static void destroy(shelved *item) {
  arena_free(&((dealer *)item)->arena);
}

static const shelf_kind dealer_kind = {.bytes = sizeof(dealer), .destroy = destroy};

weft_status dealer_take(const depot *depot, const graph_section *section, dealer **taken, weft_error *error) {
  uint64_t key = HASH(0, section->number, section->width, section->height, section->tile, section->queued);
  bool is_new;
  dealer *dealer = *taken = shelf_take(depot->shared_shelf, &dealer_kind, key, &is_new);
  if (!dealer)
    return fail_memory(error);
  if (!is_new)
    return WEFT_OK;
  dealer->width = section->width;
  dealer->height = section->height;
  dealer->tile = section->tile;
  dealer->queued = section->queued;
  dealer->columns = (section->width - 1) / section->tile + 1;
  dealer->rows = (section->height - 1) / section->tile + 1;
  dealer->device_count = depot->desc.device_count;
  for (uint32_t place = 0; place < dealer->device_count; place++)
    add_hands(dealer, place, depot->desc.slot_count);
  return dealer->arena.failed ? fail_memory(error) : WEFT_OK;
}
