/* Picture files and sequences, in a scratch folder. */
#include "check.h"
#include "media/preload.h"

#include <ftw.h>
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 37, HEIGHT = 41 };

static weft_error error;
static weft_picture_info info;
static uint32_t written[WIDTH * HEIGHT * 4], loaded[WIDTH * HEIGHT * 4];

static weft_plane gradient(weft_format format) {
  weft_plane plane = {written, sizeof written, WIDTH, HEIGHT, 1, format, WEFT_SPACE_LINEAR};
  for (uint32_t y = 0; y < HEIGHT; y++)
    for (uint32_t x = 0; x < WIDTH; x++)
      weft_plane_set(&plane, x, y, 0, (double[]){x / 37.0, y / 41.0, 0.3, (x + y) / 78.0});
  return plane;
}

static weft_status write_gradient(const char *path, weft_format format) {
  weft_plane plane = gradient(format);
  return weft_picture_write(path, &plane, &error);
}

static weft_status write_bytes(const char *path, const void *data, size_t bytes) {
  return weft_picture_write(path, &(weft_plane){.data = (void *)data, .bytes = bytes}, &error);
}

static weft_plane loaded_plane(void) {
  return (weft_plane){loaded, sizeof loaded, info.width, info.height, 1, info.format, WEFT_SPACE_LINEAR};
}

static weft_status load(const char *path) {
  weft_status status = weft_picture_probe(path, &info, &error);
  weft_plane plane = loaded_plane();
  return status == WEFT_OK ? weft_picture_read(path, &plane, &error) : status;
}

static bool refused(weft_status status, weft_status code, const char *path) {
  return status == code && error.code == code && strstr(error.message, path);
}

static bool matches(const weft_plane *expected, const weft_plane *got, double tolerance) {
  bool same = true;
  for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
    double a[4], b[4];
    weft_plane_get(expected, i % WIDTH, i / WIDTH, 0, a);
    weft_plane_get(got, i % WIDTH, i / WIDTH, 0, b);
    for (int c = 0; c < 4; c++)
      same &= fabs((c == 3 && !info.has_alpha ? 1 : a[c]) - b[c]) <= tolerance;
  }
  return same;
}

static void refuses_every_truncation(const char *path) {
  struct stat status;
  CHECK(stat(path, &status) == 0);
  for (off_t size = status.st_size - 1; size >= 0; size -= size > 400 ? 53 : 1)
    CHECK(truncate(path, size) == 0 && refused(load(path), WEFT_BAD_FILE, path));
}

static void round_trips(const char *path, weft_format format, weft_format decodes_to, double tolerance) {
  weft_plane plane = gradient(format);
  if (!CHECK(weft_picture_write(path, &plane, &error) == WEFT_OK && load(path) == WEFT_OK))
    return;
  CHECK(info.width == WIDTH && info.height == HEIGHT && info.format == decodes_to && !info.sequence);
  CHECK(info.has_alpha == (tolerance == 0));
  weft_plane got = loaded_plane();
  CHECK(matches(&plane, &got, tolerance));
  got.height--;
  CHECK(refused(weft_picture_read(path, &got, &error), WEFT_BAD_FILE, path));
  refuses_every_truncation(path);
}

static void reads_tga(void) {
  /* Two rows of two pixels, bottom row first, as blue, green, red. */
  uint8_t plain[] = {[2] = 2, [12] = 2, [14] = 2, [16] = 24, [18] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  CHECK(write_bytes("plain.tga", plain, sizeof plain) == WEFT_OK && load("plain.tga") == WEFT_OK);
  CHECK(!info.has_alpha && memcmp(loaded, (uint8_t[]){9, 8, 7, 255, 12, 11, 10, 255, 3, 2, 1, 255}, 12) == 0);
  refuses_every_truncation("plain.tga");
  uint8_t run[] = {[2] = 10, [12] = 2, [14] = 1, [16] = 32, 8, 0x81, 1, 2, 3, 4};
  CHECK(write_bytes("run.tga", run, sizeof run) == WEFT_OK && load("run.tga") == WEFT_OK);
  CHECK(info.has_alpha && memcmp(loaded, (uint8_t[]){3, 2, 1, 4, 3, 2, 1, 4}, 8) == 0);
  refuses_every_truncation("run.tga");
  run[13] = 0x80;
  CHECK(write_bytes("wide.tga", run, sizeof run) == WEFT_OK && refused(load("wide.tga"), WEFT_LIMIT, "wide"));
}

static void refuses_what_is_no_picture(void) {
  CHECK(refused(load("absent.png"), WEFT_MISSING_FILE, "absent.png"));
  CHECK(refused(load("nowhere/a.####.png"), WEFT_MISSING_FILE, "nowhere/a.####.png"));
  CHECK(mkdir("folder.png", 0777) == 0 && refused(load("folder.png"), WEFT_BAD_FILE, "folder.png"));
  CHECK(mkfifo("pipe.png", 0666) == 0 && refused(load("pipe.png"), WEFT_BAD_FILE, "pipe.png"));
  CHECK(write_bytes("text.png", "hello", 5) == WEFT_OK && refused(load("text.png"), WEFT_BAD_FILE, "text"));
}

static void refuses_what_it_cannot_write(void) {
  CHECK(refused(write_gradient("a.gif", WEFT_FORMAT_RGBA8), WEFT_BAD_VALUE, "a.gif"));
  CHECK(refused(write_gradient("a.jpg", WEFT_FORMAT_RGBA16F), WEFT_BAD_VALUE, "a.jpg"));
  CHECK(refused(write_gradient("folder.png", WEFT_FORMAT_RGBA8), WEFT_IO, "folder.png"));
  CHECK(refused(write_gradient("text.png/a.png", WEFT_FORMAT_RGBA8), WEFT_IO, "text.png/a.png"));
}

static void keeps_the_old_file_when_a_write_fails(const char *path, weft_format format) {
  struct rlimit before;
  CHECK(write_bytes(path, "old", 3) == WEFT_OK);
  getrlimit(RLIMIT_FSIZE, &before);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, before.rlim_max});
  weft_status status = write_gradient(path, format);
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(refused(status, WEFT_IO, path));
  struct stat old;
  CHECK(stat(path, &old) == 0 && old.st_size == 3);
  glob_t found;
  CHECK(glob(".weft*", 0, NULL, &found) == GLOB_NOMATCH);
  globfree(&found);
}

/* `expected` is NULL for a pattern that holds no number. */
static bool expands(const char *pattern, int64_t number, const char *expected) {
  char path[32];
  bool numbered = weft_sequence_path(pattern, number, path, sizeof path);
  return numbered == (expected != NULL) && strcmp(path, expected ? expected : pattern) == 0;
}

static void numbers_paths(void) {
  CHECK(expands("a.####.png", 7, "a.0007.png") && expands("a.##.png", 1234, "a.1234.png"));
  CHECK(expands("a%d.png", 12, "a12.png") && expands("%s%03d.png", 5, "%s005.png"));
  CHECK(expands("#1/take#2.##.png", 3, "#1/take#2.03.png"));
  CHECK(expands("c#/a.png", 1, NULL) && expands("100%.png", 1, NULL) && expands("a%20dog.png", 1, NULL));
  CHECK(expands("take #3.png", 1, NULL) && expands("100%done.png", 1, NULL));
  CHECK(expands("a.##.take#2.png", 3, "a.03.take#2.png") && expands("v1%d.png", 3, "v13.png"));
  char path[8];
  CHECK(!weft_sequence_path("a.####.png", 1, path, sizeof path) && path[0] == '\0');
}

static void finds_sequences(void) {
  const char *paths[] = {"s/a.08.png", "s/a.100.png", "s/a.7.png", "s/a.0200.png", "s/b.01.png", "s/#.png"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
    CHECK(write_gradient(paths[i], WEFT_FORMAT_RGBA8) == WEFT_OK);
  CHECK(weft_picture_probe("s/a.##.png", &info, &error) == WEFT_OK);
  CHECK(info.sequence && info.first == 8 && info.last == 100 && info.width == WIDTH);
  uint64_t stamp = info.stamp;
  CHECK(weft_picture_probe("s/a.%02d.png", &info, &error) == WEFT_OK && info.stamp == stamp);
  CHECK(write_gradient("s/a.100.png", WEFT_FORMAT_RGBA16) == WEFT_OK);
  CHECK(weft_picture_probe("s/a.##.png", &info, &error) == WEFT_OK && info.stamp != stamp);
  CHECK(load("s/#.png") == WEFT_OK && !info.sequence);
}

static void hands_a_preload_to_one_read(void) {
  weft_plane plane = gradient(WEFT_FORMAT_RGBA16);
  CHECK(weft_picture_write("early.png", &plane, &error) == WEFT_OK && load("early.png") == WEFT_OK);
  weft_plane got = loaded_plane();
  memset(loaded, 0, sizeof loaded);
  weft_preload *preload = weft_preload_create("early.png");
  CHECK(!preload_take("other.png", &got));
  CHECK(preload_take("early.png", &got) && matches(&plane, &got, 0));
  CHECK(!preload_take("early.png", &got));
  weft_preload_destroy(preload);
  weft_preload_destroy(weft_preload_create("early.png"));
  CHECK(!preload_take("early.png", &got));
}

static void reads_the_file_when_a_preload_will_not_do(void) {
  weft_preload *preloads[] = {weft_preload_create("early.png"), weft_preload_create("early.png"),
                              weft_preload_create("absent.png")};
  weft_plane got = loaded_plane(), shorter = got;
  shorter.height--;
  CHECK(refused(weft_picture_read("early.png", &shorter, &error), WEFT_BAD_FILE, "early.png"));
  CHECK(write_bytes("early.png", "gone", 4) == WEFT_OK);
  CHECK(refused(weft_picture_read("early.png", &got, &error), WEFT_BAD_FILE, "early.png"));
  CHECK(refused(weft_picture_read("absent.png", &got, &error), WEFT_MISSING_FILE, "absent.png"));
  for (size_t i = 0; i < sizeof preloads / sizeof(weft_preload *); i++)
    weft_preload_destroy(preloads[i]);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int main(void) {
  char folder[] = P_tmpdir "/weft-media-XXXXXX";
  if (!mkdtemp(folder) || chdir(folder) != 0)
    return 1;
  round_trips("new/f\u00f6lder/a b.png", WEFT_FORMAT_RGBA8, WEFT_FORMAT_RGBA8, 0);
  round_trips("deep.PNG", WEFT_FORMAT_RGBA16, WEFT_FORMAT_RGBA16, 0);
  round_trips("a.Jpeg", WEFT_FORMAT_RGBA8, WEFT_FORMAT_RGBA8, 4 / 255.0);
  round_trips("half.exr", WEFT_FORMAT_RGBA16F, WEFT_FORMAT_RGBA16F, 0);
  round_trips("float.EXR", WEFT_FORMAT_RGBA32F, WEFT_FORMAT_RGBA32F, 0);
  round_trips("a.hdr", WEFT_FORMAT_RGBA16F, WEFT_FORMAT_RGBA32F, 1 / 256.0);
  reads_tga();
  refuses_what_is_no_picture();
  refuses_what_it_cannot_write();
  keeps_the_old_file_when_a_write_fails("full.png", WEFT_FORMAT_RGBA16);
  keeps_the_old_file_when_a_write_fails("full.jpg", WEFT_FORMAT_RGBA8);
  keeps_the_old_file_when_a_write_fails("full.exr", WEFT_FORMAT_RGBA32F);
  keeps_the_old_file_when_a_write_fails("full.hdr", WEFT_FORMAT_RGBA32F);
  hands_a_preload_to_one_read();
  reads_the_file_when_a_preload_will_not_do();
  numbers_paths();
  finds_sequences();
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return check_summary();
}
