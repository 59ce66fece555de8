/* A palette for each frame, as GIF needs. A frame with few colours keeps them exactly. Any other has its
 * colours cut into boxes, each time the box and the axis along which they vary most, and is dithered. */
#include "media/ffmpeg/write/write.h"

/* The last entry of a palette is for what is transparent. Colours are counted in cells of 6 bits a side. */
enum {
  COLOURS = 255,
  CELL_BITS = 6,
  CELL_SIDE = 1 << CELL_BITS,
  CELLS = 1 << 3 * CELL_BITS,
  UNKNOWN = COLOURS
};
enum { SLOTS = 1024 };

typedef struct tally {
  uint64_t count, sums[3];
} tally;

/* The cells `first` up to `end` of the maker's `used`. */
typedef struct box {
  uint32_t first, end;
  int axis;      /* along which its colours vary most */
  double spread; /* the sum of their squared distances from the mean, along it */
  double mean[3];
} box;

struct palette_maker {
  tally cells[CELLS];
  uint32_t used[CELLS], used_count;
  uint8_t nearest[CELLS]; /* an entry, or UNKNOWN */
  box boxes[COLOURS];
  int count;
  uint32_t *entries;
  uint32_t slot_colours[SLOTS]; /* a hash table of a frame's few colours, in which zero is free */
  uint8_t slot_entries[SLOTS];
  int16_t errors[][3]; /* of two rows, with a pixel's margin on each side, in sixteenths */
};

palette_maker *palette_maker_create(int width) {
  return calloc(1, sizeof(palette_maker) + sizeof(int16_t[3]) * 2 * ((size_t)width + 2));
}

/* False if it is transparent. The planes are green, blue, red and alpha. */
static bool read_pixel(const AVFrame *frame, ptrdiff_t x, ptrdiff_t y, int colour[3]) {
  for (int i = 0; i < 3; i++)
    colour[(i + 1) % 3] = frame->data[i][y * frame->linesize[i] + x];
  return frame->format != AV_PIX_FMT_GBRAP || frame->data[3][y * frame->linesize[3] + x] >= 128;
}

static uint32_t entry_of(const int colour[3]) {
  return 0xff000000u | (uint32_t)(colour[0] << 16 | colour[1] << 8 | colour[2]);
}

static int channel_of(uint32_t entry, int axis) {
  return (int)(entry >> (16 - 8 * axis) & 0xff);
}

/* ---- Few colours ---- */

/* The colour's entry, which is added if it is new; -1 if the palette is full. */
static int exact_entry(palette_maker *self, uint32_t colour) {
  uint32_t slot = (colour * 2654435761u >> 16) % SLOTS;
  while (self->slot_colours[slot] && self->slot_colours[slot] != colour)
    slot = (slot + 1) % SLOTS;
  if (!self->slot_colours[slot]) {
    if (self->count == COLOURS)
      return -1;
    self->slot_colours[slot] = self->entries[self->count] = colour;
    self->slot_entries[slot] = (uint8_t)self->count++;
  }
  return self->slot_entries[slot];
}

static bool map_exactly(palette_maker *self, const AVFrame *from, AVFrame *to) {
  memset(self->slot_colours, 0, sizeof self->slot_colours);
  self->count = 0;
  for (ptrdiff_t y = 0; y < from->height; y++)
    for (ptrdiff_t x = 0; x < from->width; x++) {
      int colour[3];
      int entry = read_pixel(from, x, y, colour) ? exact_entry(self, entry_of(colour)) : COLOURS;
      if (entry < 0)
        return false;
      to->data[0][y * to->linesize[0] + x] = (uint8_t)entry;
    }
  return true;
}

/* ---- Choosing among many ---- */

static uint32_t cell_of(const int colour[3]) {
  const int dropped = 8 - CELL_BITS;
  return (uint32_t)(((colour[0] >> dropped) * CELL_SIDE + (colour[1] >> dropped)) * CELL_SIDE +
                    (colour[2] >> dropped));
}

static void count_colours(palette_maker *self, const AVFrame *frame) {
  while (self->used_count)
    self->cells[self->used[--self->used_count]] = (tally){0};
  for (ptrdiff_t y = 0; y < frame->height; y++)
    for (ptrdiff_t x = 0; x < frame->width; x++) {
      int colour[3];
      if (!read_pixel(frame, x, y, colour))
        continue;
      tally *cell = &self->cells[cell_of(colour)];
      if (!cell->count++)
        self->used[self->used_count++] = cell_of(colour);
      for (int i = 0; i < 3; i++)
        cell->sums[i] += (uint64_t)colour[i];
    }
}

static box measure(const palette_maker *self, uint32_t first, uint32_t end) {
  box made = {.first = first, .end = end};
  double count = 0;
  double sums[3] = {0};
  double squares[3] = {0};
  for (uint32_t i = first; i < end; i++) {
    const tally *cell = &self->cells[self->used[i]];
    count += (double)cell->count;
    for (int axis = 0; axis < 3; axis++) {
      sums[axis] += (double)cell->sums[axis];
      squares[axis] += (double)cell->sums[axis] * (double)cell->sums[axis] / (double)cell->count;
    }
  }
  for (int axis = 0; axis < 3; axis++) {
    made.mean[axis] = sums[axis] / count;
    double spread = squares[axis] - sums[axis] * made.mean[axis];
    if (end - first > 1 && spread > made.spread) {
      made.spread = spread;
      made.axis = axis;
    }
  }
  return made;
}

/* Moves to the front the cells that lie below the box's mean, and returns where the others start. Neither
 * part is empty. */
static uint32_t cut(palette_maker *self, const box *whole) {
  uint32_t middle = whole->first;
  for (uint32_t i = whole->first; i < whole->end; i++) {
    const tally *cell = &self->cells[self->used[i]];
    if ((double)cell->sums[whole->axis] < whole->mean[whole->axis] * (double)cell->count) {
      FFSWAP(uint32_t, self->used[i], self->used[middle]);
      middle++;
    }
  }
  return MIN(MAX(middle, whole->first + 1), whole->end - 1);
}

static void choose_colours(palette_maker *self) {
  self->boxes[0] = measure(self, 0, self->used_count);
  for (self->count = 1; self->count < COLOURS; self->count++) {
    box *widest = self->boxes;
    for (int i = 1; i < self->count; i++)
      widest = self->boxes[i].spread > widest->spread ? &self->boxes[i] : widest;
    if (widest->spread == 0)
      break;
    uint32_t middle = cut(self, widest);
    self->boxes[self->count] = measure(self, middle, widest->end);
    *widest = measure(self, widest->first, middle);
  }
  for (int i = 0; i < self->count; i++) {
    const double *mean = self->boxes[i].mean;
    self->entries[i] = entry_of((int[]){(int)lround(mean[0]), (int)lround(mean[1]), (int)lround(mean[2])});
  }
}

/* ---- Dithering ---- */

/* The first colour that is looked up in a cell stands for all of it. */
static uint8_t nearest_entry(palette_maker *self, const int colour[3]) {
  uint8_t *known = &self->nearest[cell_of(colour)];
  if (*known != UNKNOWN)
    return *known;
  for (int i = 0, least = INT_MAX; i < self->count; i++) {
    int distance = 0;
    for (int axis = 0; axis < 3; axis++) {
      int difference = colour[axis] - channel_of(self->entries[i], axis);
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      *known = (uint8_t)i;
    }
  }
  return *known;
}

/* Floyd and Steinberg's weights. `here` and `below` point at this pixel's errors and those under it. */
static uint8_t dither_pixel(palette_maker *self, int colour[3], int16_t (*here)[3], int16_t (*below)[3]) {
  for (int axis = 0; axis < 3; axis++)
    colour[axis] = av_clip_uint8(colour[axis] + here[0][axis] / 16);
  uint8_t entry = nearest_entry(self, colour);
  for (int axis = 0; axis < 3; axis++) {
    int error = colour[axis] - channel_of(self->entries[entry], axis);
    here[1][axis] = (int16_t)(here[1][axis] + 7 * error);
    below[-1][axis] = (int16_t)(below[-1][axis] + 3 * error);
    below[0][axis] = (int16_t)(below[0][axis] + 5 * error);
    below[1][axis] = (int16_t)(below[1][axis] + error);
  }
  return entry;
}

static void dither(palette_maker *self, const AVFrame *from, AVFrame *to) {
  ptrdiff_t row = from->width + 2;
  memset(self->nearest, UNKNOWN, sizeof self->nearest);
  memset(self->errors, 0, row * sizeof *self->errors);
  for (ptrdiff_t y = 0; y < from->height; y++) {
    int16_t(*here)[3] = self->errors + y % 2 * row;
    int16_t(*below)[3] = self->errors + (y + 1) % 2 * row;
    memset(below, 0, row * sizeof *below);
    for (ptrdiff_t x = 0; x < from->width; x++) {
      int colour[3];
      to->data[0][y * to->linesize[0] + x] =
          read_pixel(from, x, y, colour) ? dither_pixel(self, colour, here + x + 1, below + x + 1) : COLOURS;
    }
  }
}

void palette_frame(palette_maker *self, const AVFrame *from, AVFrame *to) {
  self->entries = (uint32_t *)to->data[1];
  for (int i = 0; i < COLOURS; i++)
    self->entries[i] = entry_of((int[3]){0});
  self->entries[COLOURS] = from->format == AV_PIX_FMT_GBRAP ? 0 : self->entries[0];
  if (map_exactly(self, from, to))
    return;
  count_colours(self, from);
  choose_colours(self);
  dither(self, from, to);
}
