#include "feed/tiles.h"

#include "base/hash.h"
#include "feed/stream.h"
#include "media/texture.h"
#include <stdlib.h>

/* A frame that does not wait has at most this much on its way, which also bounds what one frame uploads. */
enum { STREAMING_BYTES = 16 << 20, LEAST_PLACES = 16 };

typedef enum cell_state { CELL_FREE, CELL_LOADING, CELL_LOADED, CELL_LANDING } cell_state;

/* Staging memory for one tile. */
typedef struct cell {
  tiles *tiles;
  cell_state state;
  uint32_t tile;
  const void *owner;
  load_span span;
  load_job load;
  gpu_patch patches[3];
} cell;

typedef struct tile {
  uint32_t place, cell; /* from 1 */
  uint64_t wanted_at;   /* the number of the last request for it */
} tile;

/* The staging buffer holds the cells, then zeros for a whole page table, then the number of each place. */
struct tiles {
  shelved shelved;
  arena arena;
  depot *depot;
  weft_origin origin;
  texture texture;
  tile *tiles;
  uint32_t *places; /* the tile in each, from 1 */
  uint32_t *bits;
  cell *cells;
  uint32_t place_count, columns, cell_count, loading;
  gpu_resource *staging;
  uint64_t zeros, numbers; /* offsets */
  gpu_patch wipe;
  bool wiped;
  uint64_t requests, serial;
  atomic_bool *gate;
};

static void free_cell(cell *cell) {
  cell->tiles->tiles[cell->tile].cell = 0;
  cell->state = CELL_FREE;
}

static void open_gate(tiles *tiles) {
  if (tiles->gate && !tiles->loading) {
    *tiles->gate = false;
    tiles->gate = NULL;
  }
  depot_tell(tiles->depot, 0, NULL);
}

static void end_load(load_job *job, weft_batch_status status, const weft_error *error) {
  cell *cell = job->context;
  tiles *tiles = cell->tiles;
  uv_mutex_t *lock = tiles->depot->lock;
  uv_mutex_lock(lock);
  cell->state = CELL_LOADED;
  if (status != WEFT_BATCH_COMPLETE)
    free_cell(cell);
  if (status == WEFT_BATCH_FAILED) {
    weft_error located = *error;
    error_locate(&located, tiles->origin);
    depot_tell(tiles->depot, tiles->serial, &located);
  }
  if (!--tiles->loading)
    open_gate(tiles);
  uv_mutex_unlock(lock);
}

static void assign(tiles *tiles, cell *cell, const texture_mip *mip, uint32_t tile) {
  cell->tile = tile;
  cell->span.source = mip->source;
  cell->span.offset = (tile - mip->first_tile) * cell->span.bytes;
  tiles->tiles[tile].cell = (uint32_t)(cell - tiles->cells) + 1;
}

static uint32_t word_count(const tiles *tiles) {
  return (tiles->texture.info.tiles + 31) / 32;
}

/* The first set bit from `tile` on, or `end`. */
static uint32_t next_bit(const tiles *tiles, uint32_t tile, uint32_t end) {
  for (; tile < end; tile = (tile | 31) + 1)
    if (tiles->bits[tile / 32] >> tile % 32)
      return MIN(tile + (uint32_t)__builtin_ctz(tiles->bits[tile / 32] >> tile % 32), end);
  return end;
}

#define FOR_EACH_WANTED(tile, tiles, mip)                                                                    \
  for (uint32_t end = (mip)->first_tile + (mip)->columns * (mip)->rows,                                      \
                tile = next_bit(tiles, (mip)->first_tile, end);                                              \
       tile < end; tile = next_bit(tiles, tile + 1, end))

static void set_bit(const tiles *tiles, uint32_t tile) {
  tiles->bits[tile / 32] |= 1u << tile % 32;
}

/* Stamps as many as fit, coarsest first. The mips of one tile are always wanted. */
static void choose(tiles *tiles) {
  const texture_mip *mips = tiles->texture.mips, *top = mips + tiles->texture.info.mips - 1;
  for (const texture_mip *mip = mips; mip <= top; mip++) {
    if (mip->columns * mip->rows == 1)
      set_bit(tiles, mip->first_tile);
    else
      FOR_EACH_WANTED(tile, tiles, mip) {
        uint32_t at = tile - mip->first_tile;
        set_bit(tiles, mip[1].first_tile + at / mip->columns / 2 * mip[1].columns + at % mip->columns / 2);
      }
  }
  tiles->requests++;
  uint32_t room = tiles->place_count;
  for (size_t level = tiles->texture.info.mips; level-- > 0;)
    FOR_EACH_WANTED(tile, tiles, &mips[level]) {
      tiles->tiles[tile].wanted_at = room ? tiles->requests : tiles->tiles[tile].wanted_at;
      room -= room > 0;
    }
}

static bool is_wanted(const tiles *tiles, uint32_t tile) {
  return tiles->tiles[tile].wanted_at == tiles->requests;
}

static void start_loads(tiles *tiles, const texture_mip *mip, cell **next) {
  FOR_EACH_WANTED(tile, tiles, mip) {
    if (!is_wanted(tiles, tile) || tiles->tiles[tile].place || tiles->tiles[tile].cell)
      continue;
    while (*next < tiles->cells + tiles->cell_count && (*next)->state != CELL_FREE)
      ++*next;
    if (*next == tiles->cells + tiles->cell_count)
      return;
    assign(tiles, *next, mip, tile);
    (*next)->state = CELL_LOADING;
    tiles->loading++;
    load_start(tiles->depot->queues[WEFT_PRIORITY_HIGH], &(*next)->load);
  }
}

void tiles_request(tiles *tiles, const uint32_t *wanted, uint64_t serial, atomic_bool *gate) {
  memcpy(tiles->bits, wanted, word_count(tiles) * sizeof *wanted);
  choose(tiles);
  for (cell *each = tiles->cells; each < tiles->cells + tiles->cell_count; each++) {
    if (each->state == CELL_LOADING && !is_wanted(tiles, each->tile))
      load_cancel(tiles->depot->loader, &each->load);
    else if (each->state == CELL_LOADED && !is_wanted(tiles, each->tile))
      free_cell(each);
  }
  cell *next = tiles->cells;
  for (size_t level = tiles->texture.info.mips; level-- > 0;)
    start_loads(tiles, &tiles->texture.mips[level], &next);
  tiles->serial = serial;
  tiles->gate = gate;
  open_gate(tiles);
}

/* From 1; 0 if every place holds a wanted tile. */
static uint32_t find_place(const tiles *tiles) {
  uint32_t best = 0;
  uint64_t oldest = tiles->requests;
  for (uint32_t i = 0; i < tiles->place_count && oldest; i++) {
    uint64_t wanted_at = tiles->places[i] ? tiles->tiles[tiles->places[i] - 1].wanted_at : 0;
    best = wanted_at < oldest ? i + 1 : best;
    oldest = MIN(oldest, wanted_at);
  }
  return best;
}

static gpu_patch page_patch(const tiles *tiles, uint32_t tile, uint32_t place, const gpu_patch *next) {
  tiles->tiles[tile].place = place;
  return (gpu_patch){
      next,         tiles->staging,  tiles->numbers + place * sizeof place, tile * sizeof place,
      sizeof place, .to_pages = true};
}

static gpu_patch *settle(tiles *tiles, cell *cell, uint32_t place, const gpu_patch *next) {
  const weft_texture_info *info = &tiles->texture.info;
  uint32_t *holder = &tiles->places[place - 1];
  if (*holder)
    cell->patches[2] = page_patch(tiles, *holder - 1, 0, next);
  cell->patches[1] = page_patch(tiles, cell->tile, place, *holder ? &cell->patches[2] : next);
  cell->patches[0] = (gpu_patch){
      &cell->patches[1], tiles->staging, (uint64_t)(cell - tiles->cells) * info->tile_bytes,
      .region = {(place - 1) % tiles->columns * info->tile_width,
                 (place - 1) / tiles->columns * info->tile_height, info->tile_width, info->tile_height, 0}};
  *holder = cell->tile + 1;
  tiles->tiles[cell->tile].cell = 0;
  return cell->patches;
}

const gpu_patch *tiles_land(tiles *tiles, const void *owner) {
  gpu_patch *first = NULL;
  for (cell *each = tiles->cells; each < tiles->cells + tiles->cell_count; each++) {
    uint32_t place = each->state == CELL_LOADED && is_wanted(tiles, each->tile) ? find_place(tiles) : 0;
    if (place) {
      first = settle(tiles, each, place, first);
      each->state = CELL_LANDING;
      each->owner = owner;
    }
  }
  if (tiles->wiped)
    return first;
  /* The page table is kept by name, and may still describe another file's tiles. */
  tiles->wiped = true;
  tiles->wipe =
      (gpu_patch){first, tiles->staging, tiles->zeros, 0, tiles->numbers - tiles->zeros, .to_pages = true};
  if (first)
    first->ordered = true;
  return &tiles->wipe;
}

void tiles_landed(tiles *tiles, const void *owner) {
  for (cell *each = tiles->cells; each < tiles->cells + tiles->cell_count; each++)
    if (each->state == CELL_LANDING && each->owner == owner)
      each->state = CELL_FREE;
}

static void destroy(shelved *item) {
  tiles *tiles = (struct tiles *)item;
  uv_mutex_lock(tiles->depot->lock);
  tiles->gate = NULL;
  for (uint32_t i = 0; tiles->loading && i < tiles->cell_count; i++)
    load_cancel(tiles->depot->loader, &tiles->cells[i].load);
  while (tiles->loading)
    uv_cond_wait(&tiles->depot->progress, tiles->depot->lock);
  uv_mutex_unlock(tiles->depot->lock);
  gpu_resource_release(tiles->staging);
  texture_close(&tiles->texture);
  arena_free(&tiles->arena);
}

static weft_status allocate(tiles *tiles, weft_error *error) {
  const weft_texture_info *info = &tiles->texture.info;
  tiles->tiles = ARENA_NEW(&tiles->arena, tile, info->tiles);
  tiles->places = ARENA_NEW(&tiles->arena, uint32_t, tiles->place_count);
  tiles->bits = ARENA_NEW(&tiles->arena, uint32_t, word_count(tiles));
  tiles->cells = ARENA_NEW(&tiles->arena, cell, tiles->cell_count);
  if (tiles->arena.failed)
    return fail_memory(error);
  tiles->zeros = (uint64_t)tiles->cell_count * info->tile_bytes;
  tiles->numbers = tiles->zeros + info->tiles * sizeof(uint32_t);
  TRY(gpu_staging_create(tiles->depot->device, STAGING_UPLOAD,
                         tiles->numbers + (tiles->place_count + 1) * sizeof(uint32_t), &tiles->staging,
                         error));
  char *data = gpu_staging_data(tiles->staging);
  for (uint32_t i = 0; i <= tiles->place_count; i++)
    memcpy(data + tiles->numbers + i * sizeof i, &i, sizeof i);
  for (cell *each = tiles->cells; each < tiles->cells + tiles->cell_count; each++, data += info->tile_bytes)
    *each = (cell){tiles, .span = {.bytes = info->tile_bytes, .to = data},
                   .load = {&each->span, 1, .on_end = end_load, .context = each}};
  return WEFT_OK;
}

/* So that even the first frame has something to fall back on. */
static weft_status load_coarsest(tiles *tiles, weft_error *error) {
  read_room room = {0};
  weft_status status = WEFT_OK;
  cell *cell = tiles->cells;
  choose(tiles);
  for (const texture_mip *mip = tiles->texture.mips;
       !status && mip < tiles->texture.mips + tiles->texture.info.mips; mip++) {
    if (!is_wanted(tiles, mip->first_tile))
      continue;
    assign(tiles, cell, mip, mip->first_tile);
    status = source_read(mip->source, 0, cell->span.bytes, cell->span.to, &room, error);
    cell++->state = CELL_LOADED;
  }
  free(room.data);
  return status;
}

static weft_status open_tiles(tiles *tiles, const weft_graph *graph, const graph_pass *pass,
                              weft_error *error) {
  const weft_texture_info *info = &tiles->texture.info;
  weft_plane atlas = graph_view_plane(graph, pass->to);
  TRY(texture_open(&tiles->texture, pass->file, error));
  tiles->columns = atlas.width / info->tile_width;
  tiles->place_count = tiles->columns * (atlas.height / info->tile_height);
  tiles->cell_count = pass->transfer->awaited ? tiles->place_count
                                              : MIN(tiles->place_count, STREAMING_BYTES / info->tile_bytes);
  const graph_resource *pages = graph_viewed(graph, pass->from), *wanted = graph_viewed(graph, pass[-1].from);
  if (atlas.format != info->format || tiles->place_count < LEAST_PLACES || !pages->is_buffer ||
      !wanted->is_buffer || pages->bytes / sizeof(uint32_t) < info->tiles || wanted->bytes * 8 < info->tiles)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "pass \"%s\" needs an atlas in %s for at least %d tiles, and buffers for %u tiles",
                pass->desc.name, weft_format_describe(info->format)->name, LEAST_PLACES, info->tiles);
  TRY(allocate(tiles, error));
  return load_coarsest(tiles, error);
}

weft_status tiles_take(depot *depot, const weft_graph *graph, const graph_pass *pass, shelved **item,
                       weft_error *error) {
  const graph_resource *atlas = graph_viewed(graph, pass->to);
  uint64_t key =
      HASH(stream_stamp(graph, pass), atlas->width, atlas->height, atlas->format, pass->transfer->awaited,
           graph_viewed(graph, pass->from)->bytes, graph_viewed(graph, pass[-1].from)->bytes);
  bool made;
  tiles *tiles = shelf_take(depot, hash_text(key, atlas->name), sizeof *tiles, destroy, &made);
  *item = (shelved *)tiles;
  if (!tiles || !made)
    return tiles ? WEFT_OK : fail_memory(error);
  tiles->depot = depot;
  tiles->origin = (weft_origin){arena_text(&tiles->arena, pass->desc.origin.file), pass->desc.origin.line};
  return open_tiles(tiles, graph, pass, error);
}
