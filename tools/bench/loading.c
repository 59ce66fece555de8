/* weft-bench-loading FILE: random 64 KiB reads from a cold file, which it makes if there is none. It compares
 * a queue with one thread's pread, and times a high-priority load beside a saturating low one. */
#include "timing.h"

#include <weft/weft.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TILE = 64 << 10, TILES = 1 << 15, READS = 4096, ROUNDS = 5, PROBES = 400 };

static char memory[READS][TILE];
static weft_range ranges[TILES];
static int file;

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(double *values, int count, double share) {
  qsort(values, (size_t)count, sizeof *values, ascending);
  return values[(int)(share * (count - 1))];
}

/* Each tile is noise that starts with its own offset. */
static void make_file(void) {
  for (uint64_t tile = (uint64_t)lseek(file, 0, SEEK_END) / TILE, state = 1; tile < TILES; tile++) {
    for (size_t at = 0; at < TILE;
         at += sizeof state, state = state * 6364136223846793005u + 1442695040888963407u)
      memcpy(*memory + at, at ? &state : &(uint64_t){tile * TILE}, sizeof state);
    need(pwrite(file, *memory, TILE, (off_t)(tile * TILE)) == TILE, "write the file");
  }
  fsync(file);
}

/* Drops the file from the page cache, and puts its tiles in a new order. */
static void chill(weft_source *source) {
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  for (uint64_t i = 0; i < TILES; i++) {
    uint64_t other = (uint64_t)random() % (i + 1);
    ranges[i] = (weft_range){source, ranges[other].offset, TILE, .memory = memory[i % READS]};
    ranges[other].offset = i * TILE;
  }
}

static weft_batch *submit(weft_queue *queue, const weft_range *first, uint32_t count) {
  weft_batch *batch;
  need(!weft_queue_submit(queue, &(weft_batch_desc){.ranges = first, .range_count = count}, &batch, NULL),
       "submit");
  return batch;
}

static double load(weft_queue *queue, const weft_range *first, uint32_t count) {
  double start = now();
  weft_batch *batch = submit(queue, first, count);
  need(weft_batch_wait(batch, 600) && weft_batch_state(batch, NULL) == WEFT_BATCH_COMPLETE, "load");
  double seconds = now() - start;
  weft_batch_destroy(batch);
  for (uint32_t i = 0; i < count; i++)
    need(!memcmp(first[i].memory, &first[i].offset, sizeof first[i].offset), "load the right bytes");
  return seconds;
}

static void race(weft_queue *queue, weft_source *source) {
  double plain[ROUNDS], queued[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    chill(source);
    double start = now();
    for (int i = 0; i < READS; i++)
      need(pread(file, memory[i], TILE, (off_t)ranges[i].offset) == TILE, "read");
    plain[round] = now() - start;
    chill(source);
    queued[round] = load(queue, ranges, READS);
  }
  double one = 1e-6 * READS * TILE / quantile(plain, ROUNDS, 0.5),
         many = 1e-6 * READS * TILE / quantile(queued, ROUNDS, 0.5);
  printf("one thread's pread %.0f MB/s, a queue %.0f MB/s: %.2f times\n", one, many, many / one);
}

/* The low batch is renewed before it can end, and reads other tiles than the probes do. */
static double probe(weft_queue *high, weft_queue *low, weft_source *source) {
  static char tile[TILE];
  double times[PROBES];
  chill(source);
  weft_batch *backlog = NULL;
  for (int i = 0; i < PROBES; i++) {
    if (low && (!backlog || weft_batch_wait(backlog, 0))) {
      weft_batch_destroy(backlog);
      posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
      backlog = submit(low, ranges + PROBES, TILES - PROBES);
    }
    usleep(2000);
    ranges[i].memory = tile;
    times[i] = 1e3 * load(high, &ranges[i], 1);
  }
  weft_batch_destroy(backlog);
  printf("high priority, %s: median %.3f ms, p99 %.3f ms\n", low ? "under load" : "idle",
         quantile(times, PROBES, 0.5), quantile(times, PROBES, 0.99));
  return quantile(times, PROBES, 0.5);
}

int main(int count, char **arguments) {
  need(count == 2 && (file = open(arguments[1], O_RDWR | O_CREAT, 0666)) >= 0, "open the file that is named");
  make_file();
  weft_source *source;
  weft_loader *loader;
  weft_queue *high, *low;
  need(!weft_source_open(arguments[1], NULL, &source, NULL) &&
           !weft_loader_create(WEFT_LEVEL_NORMAL, &loader, NULL) &&
           !weft_queue_create(loader, &(weft_queue_desc){.priority = WEFT_PRIORITY_HIGH}, &high, NULL) &&
           !weft_queue_create(loader, &(weft_queue_desc){.priority = WEFT_PRIORITY_LOW}, &low, NULL),
       "start");
  race(high, source);
  double idle = probe(high, NULL, source);
  printf("under load over idle: %.2f\n", probe(high, low, source) / idle);
  return 0;
}
