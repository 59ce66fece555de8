/* Packs that lie, codecs of the host's, the order in which a loader reads, and a stopped process. */
#include "base/hash.h"
#include "check.h"
#include "io/loader.h"
#include "io/shared_event.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK = 1024, CHUNKS = 400, WAIT_SECONDS = 60 };

static char path[] = "/tmp/weft-io-XXXXXX";
static uint8_t plain[CHUNKS * CHUNK], loaded[3][CHUNKS * CHUNK];

/* A chunk of one repeated byte becomes that byte. Reads of 0 and 1 wait at a gate, and every read is counted.
 */
static uv_sem_t gates[2];
static atomic_uint started[256];

static size_t squeeze(void *context, const void *from, size_t bytes, void *to, size_t room) {
  (void)context, (void)bytes, (void)room;
  memcpy(to, from, 1);
  return 1;
}

static bool swell(void *context, const void *from, size_t bytes, void *to, size_t room) {
  uint8_t value = *(const uint8_t *)from;
  (void)context;
  started[value]++;
  if (value < 2) {
    uv_sem_wait(&gates[value]);
    uv_sem_post(&gates[value]);
  }
  memset(to, value, room);
  return bytes == 1;
}

static void write_pack(const char *codec) {
  weft_pack_writer *writer;
  CHECK(!weft_pack_writer_create(path, &(weft_pack_desc){codec, CHUNK}, &writer, NULL));
  for (int i = 0; i < 3; i++) {
    memset(plain, i, sizeof plain);
    CHECK(!weft_pack_writer_add(writer, (char[]){'a', '/', 'x', (char)('0' + i), 0}, plain, sizeof plain,
                                false, NULL));
  }
  CHECK(!weft_pack_writer_finish(writer, NULL));
  weft_pack_writer_destroy(writer);
}

static weft_batch *submit(weft_loader *loader, weft_priority priority, int entry) {
  weft_queue *queue;
  weft_source *source;
  weft_batch *request;
  CHECK(!weft_queue_create(loader, &(weft_queue_desc){.priority = priority}, &queue, NULL));
  CHECK(!weft_source_open(path, (char[]){'a', '/', 'x', (char)('0' + entry), 0}, &source, NULL));
  CHECK(!weft_queue_submit(
      queue, &(weft_batch_desc){.ranges = &(weft_range){source, .memory = loaded[entry]}, .range_count = 1},
      &request, NULL));
  weft_source_destroy(source);
  weft_queue_destroy(queue);
  return request;
}

static void await_reads(int value, unsigned count) {
  for (int i = 0; i < WAIT_SECONDS * 1000 && started[value] < count; i++)
    uv_sleep(1);
  CHECK(started[value] >= count);
}

static void test_order(void) {
  weft_loader *loader;
  weft_codec codec = {"repeat", squeeze, swell, NULL};
  CHECK(!weft_codec_register(&codec, NULL) && weft_codec_register(&codec, NULL) == WEFT_DUPLICATE_NAME);
  write_pack("repeat");
  uv_sem_init(&gates[0], 0);
  uv_sem_init(&gates[1], 0);
  CHECK(!weft_loader_create(WEFT_LEVEL_NORMAL, &loader, NULL));

  /* Low reads take every thread that they may, and a high request still gets through. */
  weft_batch *low = submit(loader, WEFT_PRIORITY_LOW, 0);
  await_reads(0, 30);
  weft_batch *high = submit(loader, WEFT_PRIORITY_HIGH, 2);
  CHECK(weft_batch_wait(high, WAIT_SECONDS) && !memcmp(loaded[2], plain, sizeof plain));
  weft_batch_destroy(high);

  /* Cancelled in flight, it reads no more. */
  weft_batch_cancel(low);
  CHECK(weft_batch_state(low, NULL) == WEFT_BATCH_PENDING);
  uv_sem_post(&gates[0]);
  CHECK(weft_batch_wait(low, WAIT_SECONDS) && weft_batch_state(low, NULL) == WEFT_BATCH_CANCELLED &&
        started[0] == 30);
  weft_batch_destroy(low);

  /* With hundreds of high reads still queued, the first thread to come free serves the low request. */
  high = submit(loader, WEFT_PRIORITY_HIGH, 1);
  await_reads(1, 32);
  uv_sem_wait(&gates[0]);
  low = submit(loader, WEFT_PRIORITY_LOW, 0);
  uv_sem_post(&gates[1]);
  CHECK(weft_batch_wait(high, WAIT_SECONDS));
  await_reads(0, 31);
  uv_sem_post(&gates[0]);
  weft_loader_destroy(loader);
  CHECK(weft_batch_wait(low, WAIT_SECONDS) && weft_batch_state(low, NULL) == WEFT_BATCH_COMPLETE);
  weft_batch_destroy(high);
  weft_batch_destroy(low);
}

/* Writes the bytes as the pack, with a checksum that fits whatever they say, and reads all of it. */
static weft_status try_pack(uint8_t *bytes, size_t count, size_t index_offset) {
  pack_header header;
  memcpy(&header, bytes, sizeof header);
  if (count > index_offset && header.index_bytes == count - index_offset)
    header.checksum = pack_checksum(&header, bytes + index_offset);
  memcpy(bytes, &header, sizeof header);
  FILE *file = fopen(path, "wb");
  fwrite(bytes, 1, count, file);
  fclose(file);
  weft_pack *pack;
  weft_status status = weft_pack_open(path, &pack, NULL);
  for (uint32_t i = 0; !status && weft_pack_entry_at(pack, i); i++)
    status = weft_pack_extract(pack, weft_pack_entry_at(pack, i)->name, NULL, NULL);
  weft_pack_destroy(pack);
  return status;
}

static void test_lies(const char *codec) {
  static uint8_t good[1 << 17], bad[sizeof good];
  write_pack(codec);
  FILE *file = fopen(path, "rb");
  size_t count = fread(good, 1, sizeof good, file);
  fclose(file);
  pack_header header;
  memcpy(&header, good, sizeof header);
  size_t index = header.index_offset, chunk = index + sizeof(pack_record) + 8;
  CHECK(try_pack(good, count, index) == WEFT_OK);
  for (size_t cut = 0; cut < count; cut += 1 + cut / 3)
    CHECK(try_pack(memcpy(bad, good, count), cut, index) == WEFT_BAD_FILE);
  static const char *const names[] = {"../x", "/a/x", "a//x", "a/..", "./ax", "a/x1"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    memcpy((uint8_t *)memcpy(bad, good, count) + index + sizeof(pack_record), names[i], 4);
    CHECK(try_pack(bad, count, index) == WEFT_BAD_FILE);
  }
  const size_t fields[] = {offsetof(pack_header, index_offset),
                           offsetof(pack_header, index_bytes),
                           index,
                           index + 8,
                           chunk,
                           chunk + 8,
                           chunk + 16};
  const uint64_t lies[] = {
      0, 7, sizeof plain - 1, sizeof plain + 1, UINT64_C(1) << 40, UINT64_MAX - 7, UINT64_MAX};
  for (size_t i = 0; i < COUNT_OF(fields) * COUNT_OF(lies); i++) {
    memcpy((uint8_t *)memcpy(bad, good, count) + fields[i / COUNT_OF(lies)], &lies[i % COUNT_OF(lies)], 8);
    CHECK(try_pack(bad, count, index) == WEFT_BAD_FILE);
  }
}

static void ignore(void *context, uint64_t value) {
  (void)context, (void)value;
}

/* The test plays a process that has been stopped while it opens the event, by holding the same lock. */
static void test_stopped_opener(void) {
  char memory[64];
  snprintf(memory, sizeof memory, "/weft-%u-%016llx", geteuid(), (unsigned long long)hash_text(0, path));
  int other = shm_open(memory, O_RDWR | O_CREAT, 0600);
  CHECK(fcntl(other, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0);
  shared_event *event;
  CHECK(shared_event_open(path, 0.05, ignore, NULL, &event, NULL) == WEFT_TIMEOUT);
  close(other);
  CHECK(shared_event_open(path, 0.05, ignore, NULL, &event, NULL) == WEFT_OK);
  shared_event_close(event);
  CHECK(shm_unlink(memory) != 0);
}

int main(void) {
  close(mkstemp(path));
  test_order();
  test_stopped_opener();
  for (size_t i = 0; i < 4; i++)
    test_lies((const char *[]){"lz4", "zstd", "zlib", "lzma"}[i]);
  unlink(path);
  return check_summary();
}
