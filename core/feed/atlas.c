#include "feed/atlas.h"

#include "base/hash.h"
#include "media/texture.h"

#include <stdlib.h>

/* A frame that does not wait has at most this much on its way, which also bounds what one frame uploads. */
enum { STREAMING_BYTES = 16 << 20 };

enum { LEAST_POSITIONS = 16 };

typedef enum cell_state { CELL_FREE, CELL_LOADING, CELL_LOADED, CELL_UPLOADING } cell_state;

/* Staging memory for one page. */
typedef struct cell {
  load_job load;
  load_span span;
  atlas *atlas;
  cell_state state;
  uint32_t page;
  const void *owner; /* while it is uploading */
  /* Its copies: the texels, the page's entry in the table, and the entry of the page that it puts out. */
  gpu_copy texels, entry, evicted_entry;
} cell;

typedef struct page {
  uint32_t position, cell; /* from 1; 0 if it has none */
  uint64_t wanted_at;      /* the last round in which it was wanted */
} page;

/* The staging buffer holds the cells, then zeros for a whole page table, then the number of each position. So
 * an entry of the table is written by a copy from memory that never changes. */
struct atlas {
  shelved shelved;
  arena arena;
  depot *depot;
  weft_origin origin;
  texture texture;
  page *pages;
  uint32_t *positions; /* the page in each, from 1 */
  uint32_t position_count, columns;
  cell *cells;
  uint32_t cell_count;
  gpu_resource *staging;
  uint64_t zeros, numbers; /* offsets in it */
  gpu_copy wipe;
  bool wiped;

  /* Each frame's wishes start a round. */
  uint64_t round;
  uint64_t serial;      /* of that frame */
  uint32_t *bits;       /* one for each page */
  uint32_t loading;     /* cells */
  atomic_bool *waiting; /* to be cleared when none is */
};

/* ---- Choosing pages ---- */

static uint32_t word_count(const atlas *atlas) {
  return (atlas->texture.info.tiles + 31) / 32;
}

/* The first page from this one on whose bit is set, or `end`. */
static uint32_t next_bit(const atlas *atlas, uint32_t page, uint32_t end) {
  for (; page < end; page = (page | 31) + 1) {
    uint32_t rest = atlas->bits[page / 32] >> page % 32;
    if (rest)
      return MIN(page + (uint32_t)__builtin_ctz(rest), end);
  }
  return end;
}

#define FOR_EACH_WANTED(page, atlas, mip)                                                                    \
  for (uint32_t end = (mip)->first_page + (mip)->columns * (mip)->rows,                                      \
                page = next_bit(atlas, (mip)->first_page, end);                                              \
       page < end; page = next_bit(atlas, page + 1, end))

static void set_bit(const atlas *atlas, uint32_t page) {
  atlas->bits[page / 32] |= 1u << page % 32;
}

/* The page of the next mip that covers this one. A mip that is rounded down may lack its last column or row.
 */
static uint32_t parent_of(const texture_mip *mip, uint32_t page) {
  uint32_t column = (page - mip->first_page) % mip->columns;
  uint32_t row = (page - mip->first_page) / mip->columns;
  return mip[1].first_page + MIN(row / 2, mip[1].rows - 1) * mip[1].columns +
         MIN(column / 2, mip[1].columns - 1);
}

/* A shader falls back on coarser pages. So the pages above a wanted one are wanted too, and so is every
 * mip that has only one page. */
static void want_fallbacks(const atlas *atlas) {
  const texture_mip *mips = atlas->texture.mips;
  for (const texture_mip *mip = mips; mip < mips + atlas->texture.info.mips; mip++) {
    if (mip->columns * mip->rows == 1)
      set_bit(atlas, mip->first_page);
    else
      FOR_EACH_WANTED(page, atlas, mip)
        set_bit(atlas, parent_of(mip, page));
  }
}

/* Marks as many as the atlas has positions for, coarsest first. */
static void start_round(atlas *atlas) {
  want_fallbacks(atlas);
  atlas->round++;
  uint32_t room = atlas->position_count;
  for (size_t level = atlas->texture.info.mips; level-- > 0;)
    FOR_EACH_WANTED(page, atlas, &atlas->texture.mips[level]) {
      if (!room--)
        return;
      atlas->pages[page].wanted_at = atlas->round;
    }
}

static bool is_wanted(const atlas *atlas, uint32_t page) {
  return atlas->pages[page].wanted_at == atlas->round;
}

/* ---- Loading them ---- */

static void assign(cell *cell, const texture_mip *mip, uint32_t page) {
  cell->page = page;
  cell->span.source = mip->source;
  cell->span.offset = (page - mip->first_page) * cell->span.bytes;
  cell->atlas->pages[page].cell = (uint32_t)(cell - cell->atlas->cells) + 1;
}

static void free_cell(cell *cell) {
  cell->atlas->pages[cell->page].cell = 0;
  cell->state = CELL_FREE;
}

static void announce(atlas *atlas) {
  if (atlas->waiting && !atlas->loading) {
    *atlas->waiting = false;
    atlas->waiting = NULL;
  }
  monitor_announce(atlas->depot->desc.monitor);
}

static void end_load(load_job *load, weft_batch_status status, const weft_error *error) {
  cell *cell = (struct cell *)load;
  atlas *atlas = cell->atlas;
  monitor *monitor = atlas->depot->desc.monitor;
  monitor_lock(monitor);
  if (status == WEFT_BATCH_COMPLETE)
    cell->state = CELL_LOADED;
  else
    free_cell(cell);
  if (status == WEFT_BATCH_FAILED)
    depot_fail(atlas->depot, atlas->serial, error, atlas->origin);
  if (!--atlas->loading)
    announce(atlas);
  monitor_unlock(monitor);
}

/* No cell before *next is free. */
static void start_loads(atlas *atlas, const texture_mip *mip, cell **next) {
  const cell *last = atlas->cells + atlas->cell_count;
  FOR_EACH_WANTED(page, atlas, mip) {
    if (!is_wanted(atlas, page) || atlas->pages[page].position || atlas->pages[page].cell)
      continue;
    while (*next < last && (*next)->state != CELL_FREE)
      ++*next;
    if (*next == last)
      return;
    assign(*next, mip, page);
    (*next)->state = CELL_LOADING;
    atlas->loading++;
    load_start(atlas->depot->queues[WEFT_PRIORITY_HIGH], &(*next)->load);
  }
}

static void drop_unwanted(atlas *atlas) {
  for (cell *each = atlas->cells; each < atlas->cells + atlas->cell_count; each++) {
    if (each->state == CELL_LOADING && !is_wanted(atlas, each->page))
      load_cancel(atlas->depot->loader, &each->load);
    else if (each->state == CELL_LOADED && !is_wanted(atlas, each->page))
      free_cell(each);
  }
}

void atlas_want(atlas *atlas, const uint32_t *wanted, uint64_t serial, atomic_bool *waiting) {
  memcpy(atlas->bits, wanted, word_count(atlas) * sizeof *wanted);
  start_round(atlas);
  drop_unwanted(atlas);
  cell *next = atlas->cells;
  for (size_t level = atlas->texture.info.mips; level-- > 0;)
    start_loads(atlas, &atlas->texture.mips[level], &next);
  atlas->serial = serial;
  atlas->waiting = waiting;
  announce(atlas);
}

/* ---- Uploading them ---- */

/* An empty position, or else that of the longest unwanted page. From 1; 0 if every position holds a wanted
 * page. */
static uint32_t find_position(const atlas *atlas) {
  uint32_t best = 0;
  uint64_t oldest = atlas->round;
  for (uint32_t i = 0; i < atlas->position_count && oldest; i++) {
    uint64_t wanted_at = atlas->positions[i] ? atlas->pages[atlas->positions[i] - 1].wanted_at : 0;
    if (wanted_at < oldest) {
      best = i + 1;
      oldest = wanted_at;
    }
  }
  return best;
}

/* Sets a page's position, and gives the copy that tells the page table. */
static gpu_copy move_page(const atlas *atlas, uint32_t page, uint32_t position, const gpu_copy *next) {
  atlas->pages[page].position = position;
  return (gpu_copy){.next = next,
                    .staging = atlas->staging,
                    .offset = atlas->numbers + position * sizeof position,
                    .at = page * sizeof position,
                    .bytes = sizeof position};
}

static weft_region region_of(const atlas *atlas, uint32_t position) {
  const weft_texture_info *info = &atlas->texture.info;
  return (weft_region){.x = (position - 1) % atlas->columns * info->tile_width,
                       .y = (position - 1) / atlas->columns * info->tile_height,
                       .width = info->tile_width,
                       .height = info->tile_height};
}

/* Puts the cell's copies at the front of the two lists. */
static void move_in(atlas *atlas, cell *cell, uint32_t position, gpu_copy **texels, gpu_copy **entries) {
  uint32_t *holder = &atlas->positions[position - 1];
  if (*holder) {
    cell->evicted_entry = move_page(atlas, *holder - 1, 0, *entries);
    *entries = &cell->evicted_entry;
  }
  cell->entry = move_page(atlas, cell->page, position, *entries);
  *entries = &cell->entry;
  cell->texels = (gpu_copy){.next = *texels,
                            .staging = atlas->staging,
                            .offset = (uint64_t)(cell - atlas->cells) * atlas->texture.info.tile_bytes,
                            .region = region_of(atlas, position)};
  *texels = &cell->texels;
  *holder = cell->page + 1;
  atlas->pages[cell->page].cell = 0;
}

/* The page table is kept by name, so at first it may still describe another file's pages. */
static const gpu_copy *wipe_before(atlas *atlas, gpu_copy *entries) {
  atlas->wiped = true;
  atlas->wipe = (gpu_copy){.next = entries,
                           .staging = atlas->staging,
                           .offset = atlas->zeros,
                           .bytes = atlas->numbers - atlas->zeros};
  if (entries)
    entries->ordered = true;
  return &atlas->wipe;
}

gpu_pages atlas_begin_upload(atlas *atlas, const void *owner) {
  gpu_copy *texels = NULL;
  gpu_copy *entries = NULL;
  for (cell *each = atlas->cells; each < atlas->cells + atlas->cell_count; each++) {
    uint32_t position = each->state == CELL_LOADED && is_wanted(atlas, each->page) ? find_position(atlas) : 0;
    if (position) {
      move_in(atlas, each, position, &texels, &entries);
      each->state = CELL_UPLOADING;
      each->owner = owner;
    }
  }
  return (gpu_pages){.atlas = texels, .table = atlas->wiped ? entries : wipe_before(atlas, entries)};
}

void atlas_end_upload(atlas *atlas, const void *owner) {
  for (cell *each = atlas->cells; each < atlas->cells + atlas->cell_count; each++)
    if (each->state == CELL_UPLOADING && each->owner == owner)
      each->state = CELL_FREE;
}

/* ---- Opening and closing ---- */

static bool is_idle(const shelved *item) {
  return !((const atlas *)item)->loading;
}

static bool stop(shelved *item) {
  atlas *atlas = (struct atlas *)item;
  monitor_lock(atlas->depot->desc.monitor);
  atlas->waiting = NULL;
  for (uint32_t i = 0; atlas->loading && i < atlas->cell_count; i++)
    load_cancel(atlas->depot->loader, &atlas->cells[i].load);
  bool has_stopped = depot_await(atlas->depot, is_idle, item);
  monitor_unlock(atlas->depot->desc.monitor);
  return has_stopped;
}

static void destroy(shelved *item) {
  atlas *atlas = (struct atlas *)item;
  gpu_resource_release(atlas->staging);
  texture_close(&atlas->texture);
  arena_free(&atlas->arena);
}

static const shelf_kind atlas_kind = {.bytes = sizeof(atlas), .stop = stop, .destroy = destroy};

static void lay_out_staging(atlas *atlas) {
  uint32_t page_bytes = atlas->texture.info.tile_bytes;
  char *data = gpu_staging_data(atlas->staging);
  for (uint32_t position = 0; position <= atlas->position_count; position++)
    memcpy(data + atlas->numbers + position * sizeof position, &position, sizeof position);
  for (uint32_t i = 0; i < atlas->cell_count; i++) {
    cell *cell = &atlas->cells[i];
    cell->atlas = atlas;
    cell->span = (load_span){.bytes = page_bytes, .to = data + (size_t)i * page_bytes};
    cell->load = (load_job){.spans = &cell->span, .span_count = 1, .on_end = end_load};
  }
}

static weft_status allocate(atlas *atlas, weft_error *error) {
  const weft_texture_info *info = &atlas->texture.info;
  atlas->pages = ARENA_NEW(&atlas->arena, page, info->tiles);
  atlas->positions = ARENA_NEW(&atlas->arena, uint32_t, atlas->position_count);
  atlas->bits = ARENA_NEW(&atlas->arena, uint32_t, word_count(atlas));
  atlas->cells = ARENA_NEW(&atlas->arena, cell, atlas->cell_count);
  if (atlas->arena.failed)
    return fail_memory(error);
  atlas->zeros = (uint64_t)atlas->cell_count * info->tile_bytes;
  atlas->numbers = atlas->zeros + info->tiles * sizeof(uint32_t);
  uint64_t bytes = atlas->numbers + (atlas->position_count + 1) * sizeof(uint32_t);
  TRY(gpu_staging_create(atlas->depot->device, STAGING_UPLOAD, bytes, &atlas->staging, error));
  lay_out_staging(atlas);
  return WEFT_OK;
}

/* The mips of one page are read at once, so that even the first frame has something to fall back on. */
static weft_status load_coarsest(atlas *atlas, weft_error *error) {
  read_room room = {0};
  weft_status status = WEFT_OK;
  cell *cell = atlas->cells;
  start_round(atlas);
  for (uint32_t level = 0; status == WEFT_OK && level < atlas->texture.info.mips; level++) {
    const texture_mip *mip = &atlas->texture.mips[level];
    if (!is_wanted(atlas, mip->first_page))
      continue;
    assign(cell, mip, mip->first_page);
    status = source_read(mip->source, 0, cell->span.bytes, cell->span.to, &room, error);
    cell->state = CELL_LOADED;
    cell++;
  }
  free(room.data);
  return status;
}

/* The pass before a page upload is the download of the pages that are wanted. */
static const graph_resource *wanted_bits(const weft_graph *graph, const graph_pass *upload) {
  return graph_viewed(graph, upload[-1].from);
}

static bool has_buffers_for(const weft_graph *graph, const graph_pass *pass, uint32_t page_count) {
  const graph_resource *table = graph_viewed(graph, pass->paging.table);
  const graph_resource *wanted = wanted_bits(graph, pass);
  return resource_is_linear(table) && table->bytes / sizeof(uint32_t) >= page_count &&
         resource_is_linear(wanted) && wanted->bytes * 8 >= page_count;
}

static weft_status open_atlas(atlas *atlas, const weft_graph *graph, const graph_pass *pass,
                              weft_error *error) {
  const weft_texture_info *info = &atlas->texture.info;
  weft_plane image = graph_view_plane(graph, pass->to);
  TRY(texture_open(&atlas->texture, pass->file, error));
  atlas->columns = image.width / info->tile_width;
  atlas->position_count = atlas->columns * (image.height / info->tile_height);
  atlas->cell_count =
      pass->awaited ? atlas->position_count : MIN(atlas->position_count, STREAMING_BYTES / info->tile_bytes);
  if (image.format != info->format || atlas->position_count < LEAST_POSITIONS ||
      !has_buffers_for(graph, pass, info->tiles))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "pass \"%s\" needs an atlas in %s for at least %d tiles, and buffers for %u tiles",
                pass->desc.name, weft_format_describe(info->format)->name, LEAST_POSITIONS, info->tiles);
  TRY(allocate(atlas, error));
  return load_coarsest(atlas, error);
}

weft_status atlas_take(depot *depot, const weft_graph *graph, const graph_pass *pass, uint64_t stamp,
                       atlas **taken, weft_error *error) {
  const graph_resource *image = graph_viewed(graph, pass->to);
  uint64_t key = HASH(stamp, image->width, image->height, image->format, pass->awaited,
                      graph_viewed(graph, pass->paging.table)->bytes, wanted_bits(graph, pass)->bytes);
  bool is_new;
  atlas *atlas = *taken = shelf_take(&depot->shelf, &atlas_kind, hash_text(key, image->name), &is_new);
  if (!atlas)
    return fail_memory(error);
  if (!is_new)
    return WEFT_OK;
  atlas->depot = depot;
  atlas->origin = (weft_origin){arena_text(&atlas->arena, pass->desc.origin.file), pass->desc.origin.line};
  return open_atlas(atlas, graph, pass, error);
}
