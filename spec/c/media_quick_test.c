/* The quick readers and the writers, on pictures of many bands, against each format's own library. A quick
 * reader may always leave a file to that library, so only a test from inside sees whether it does its job. */
#include "check.h"
#include "media/bands.h"
#include "media/exr/chunks.h"
#include "media/jpeg/restarts.h"
#include "media/png/rows.h"

#include <ImfCRgbaFile.h>
#include <endian.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { WIDTH = 403, HEIGHT = 347, VALUES = WIDTH * HEIGHT * 4, MUTANTS = 60 };

static uint16_t source[VALUES], loaded[VALUES], expected[VALUES];
static char folder[] = P_tmpdir "/weft-quick-XXXXXX";

/* Stripes of what the writers treat differently: noise, a few values, a flat colour and a noisy ramp. */
static void paint(void) {
  for (int i = 0; i < VALUES; i++) {
    int x = i / 4 % WIDTH, y = i / 4 / WIDTH, random = (int)lrand48();
    int kinds[] = {random, random % 40 * 771, 1000 * (i % 4), x * 50 + y + random % 4};
    source[i] = (uint16_t)kinds[y / 40 % 4];
  }
}

static weft_plane plane_of(void *data, weft_format format) {
  return (weft_plane){data, sizeof source, WIDTH, HEIGHT, 1, format, WEFT_SPACE_LINEAR};
}

static bool saves(const char *path, weft_format format) {
  weft_plane plane = plane_of(source, format);
  return weft_picture_write(path, &plane, NULL) == WEFT_OK;
}

static bool has_loaded(const void *pixels, weft_format format) {
  bool same = memcmp(loaded, pixels, weft_format_bytes(format, WIDTH, HEIGHT)) == 0;
  memset(loaded, 0, sizeof loaded);
  return same;
}

/* ---- PNG ---- */

static void write_by_libpng(int type, int bits, int filter) {
  FILE *stream = fopen("a.png", "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop header = png_create_info_struct(png);
  png_init_io(png, stream);
  png_set_compression_level(png, 1);
  png_set_filter(png, 0, filter);
  png_set_IHDR(png, header, WIDTH, HEIGHT, bits, type, PNG_INTERLACE_NONE, 0, 0);
  png_write_info(png, header);
  for (size_t y = 0; y < HEIGHT; y++)
    png_write_row(png, (png_bytep)(source + y * WIDTH * 4));
  png_write_chunk(png, (png_const_bytep) "tEXt", (png_const_bytep) "a\0b", 3);
  png_write_end(png, NULL);
  png_destroy_write_struct(&png, &header);
  fclose(stream);
}

/* Returns how many channels the file has. */
static uint32_t read_by_libpng(FILE *stream, const weft_plane *into) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop header = png_create_info_struct(png);
  png_init_io(png, stream);
  png_read_info(png, header);
  uint32_t channels = png_get_channels(png, header);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  if (htobe16(1) != 1)
    png_set_swap(png);
  for (size_t y = 0; y < HEIGHT; y++)
    png_read_row(png, plane_row(into, y), NULL);
  png_read_end(png, NULL);
  png_destroy_read_struct(&png, &header, NULL);
  return channels;
}

static void reads_png_as_libpng_does(weft_format format) {
  enum { AFTER_HEADER = 33 };
  weft_plane reference = plane_of(expected, format), into = plane_of(loaded, format);
  decoding job = {.stream = fopen("a.png", "rb"), .into = &into};
  CHECK(rows_read(&job, AFTER_HEADER, read_by_libpng(job.stream, &reference)) &&
        has_loaded(expected, format));
  fclose(job.stream);
}

static void checks_png(weft_format format, int bits) {
  const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  for (size_t i = 0; i < COUNT_OF(types); i++)
    for (int filter = PNG_FILTER_NONE; filter <= PNG_FILTER_PAETH; filter *= 2) {
      write_by_libpng(types[i], bits, filter);
      reads_png_as_libpng_does(format);
    }
  CHECK(saves("a.png", format));
  reads_png_as_libpng_does(format);
  CHECK(memcmp(expected, source, weft_format_bytes(format, WIDTH, HEIGHT)) == 0);
}

/* ---- JPEG ---- */

static void write_by_libjpeg(int across, int down, int restart_rows) {
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
  FILE *stream = fopen("a.jpg", "wb");
  jpeg_create_compress(&jpeg);
  jpeg_stdio_dest(&jpeg, stream);
  jpeg.image_width = WIDTH;
  jpeg.image_height = HEIGHT;
  jpeg.input_components = 4;
  jpeg.in_color_space = JCS_EXT_RGBA;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 95, TRUE);
  jpeg.comp_info[0].h_samp_factor = across;
  jpeg.comp_info[0].v_samp_factor = down;
  jpeg.restart_in_rows = restart_rows;
  jpeg_start_compress(&jpeg, TRUE);
  for (size_t y = 0; y < HEIGHT; y++)
    jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)source + y * WIDTH * 4}, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  fclose(stream);
}

/* Leaves the library's pixels in `expected`, and returns whether the quick reader gave the same. */
static bool reads_jpeg_in_bands(void) {
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
  weft_plane into = plane_of(loaded, WEFT_FORMAT_RGBA8);
  decoding job = {.stream = fopen("a.jpg", "rb"), .into = &into};
  jpeg_create_decompress(&jpeg);
  jpeg_stdio_src(&jpeg, job.stream);
  jpeg_read_header(&jpeg, TRUE);
  bool is_read = restarts_read(&job, &jpeg);
  jpeg.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&jpeg);
  for (size_t y = 0; y < HEIGHT; y++)
    jpeg_read_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)expected + y * WIDTH * 4}, 1);
  jpeg_finish_decompress(&jpeg);
  CHECK(errors.num_warnings == 0);
  jpeg_destroy_decompress(&jpeg);
  fclose(job.stream);
  return is_read && has_loaded(expected, WEFT_FORMAT_RGBA8);
}

static void checks_jpeg(void) {
  bool has_cores = bands_threads() > 1;
  for (int kind = 0; kind < 8; kind++) {
    write_by_libjpeg(1 + kind % 2, 1 + kind / 2 % 2, kind < 4 ? 1 : 3);
    CHECK(reads_jpeg_in_bands() == has_cores);
  }
  write_by_libjpeg(1, 1, 0);
  CHECK(!reads_jpeg_in_bands());
  static uint16_t coded_whole[VALUES];
  memcpy(coded_whole, expected, sizeof expected);
  CHECK(saves("a.jpg", WEFT_FORMAT_RGBA8) && reads_jpeg_in_bands() == has_cores);
  CHECK(memcmp(coded_whole, expected, sizeof expected) == 0);
}

/* ---- OpenEXR ---- */

static void write_by_openexr(int compression, bool is_tiled) {
  ImfHeader *header = ImfNewHeader();
  ImfHeaderSetDisplayWindow(header, 0, 0, WIDTH - 1, HEIGHT - 1);
  ImfHeaderSetDataWindow(header, 0, 0, WIDTH - 1, HEIGHT - 1);
  ImfHeaderSetCompression(header, compression);
  if (is_tiled) {
    ImfTiledOutputFile *file =
        ImfOpenTiledOutputFile("a.exr", header, IMF_WRITE_RGBA, 50, 30, IMF_ONE_LEVEL, 0);
    ImfTiledOutputSetFrameBuffer(file, (ImfRgba *)source, 1, WIDTH);
    ImfTiledOutputWriteTiles(file, 0, (WIDTH - 1) / 50, 0, (HEIGHT - 1) / 30, 0, 0);
    ImfCloseTiledOutputFile(file);
  } else {
    ImfOutputFile *file = ImfOpenOutputFile("a.exr", header, IMF_WRITE_RGBA);
    ImfOutputSetFrameBuffer(file, (ImfRgba *)source, 1, WIDTH);
    ImfOutputWritePixels(file, HEIGHT);
    ImfCloseOutputFile(file);
  }
  ImfDeleteHeader(header);
}

static bool reads_chunks(void) {
  exr_target target = {.plane = plane_of(loaded, WEFT_FORMAT_RGBA16F), .channels = {"R", "G", "B", "A"}};
  return exr_read_chunks("a.exr", 0, &target, 1) && has_loaded(source, WEFT_FORMAT_RGBA16F);
}

static void checks_exr(void) {
  const int kinds[] = {IMF_NO_COMPRESSION, IMF_ZIPS_COMPRESSION, IMF_ZIP_COMPRESSION};
  for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
    write_by_openexr(kinds[i / 2], i % 2);
    CHECK(reads_chunks());
  }
  CHECK(saves("a.exr", WEFT_FORMAT_RGBA16F) && reads_chunks());
  ImfInputFile *file = ImfOpenInputFile("a.exr");
  CHECK(file && ImfInputSetFrameBuffer(file, (ImfRgba *)loaded, 1, WIDTH) &&
        ImfInputReadPixels(file, 0, HEIGHT - 1) && has_loaded(source, WEFT_FORMAT_RGBA16F));
  ImfCloseInputFile(file);
}

/* ---- Damage ---- */

/* Mends the CRCs, so that the damage reaches what inflates. */
static void seal_chunks(uint8_t *file, size_t bytes) {
  for (uint32_t at = 8, length; at + 12 <= bytes; at += 12 + length) {
    memcpy(&length, file + at, sizeof length);
    length = be32toh(length);
    if (length > bytes - at - 12)
      return;
    memcpy(file + at + 8 + length, &(uint32_t){htobe32(crc32(0, file + at + 4, length + 4))}, 4);
  }
}

/* A PNG has a checksum for every pixel, so it is read right or not at all. */
static void survives_damage(const char *path, weft_format format) {
  static uint8_t sound[sizeof source * 2], mutant[sizeof sound];
  FILE *stream = fopen(path, "rb");
  size_t bytes = fread(sound, 1, sizeof sound, stream);
  fclose(stream);
  bool is_png = strstr(path, ".png");
  int refused = 0;
  for (int i = 0; i < MUTANTS; i++) {
    memcpy(mutant, sound, bytes);
    size_t at = (size_t)lrand48() % (i % 2 ? bytes : 600);
    mutant[at] ^= (uint8_t)(1 + lrand48() % 255);
    if (is_png)
      seal_chunks(mutant, bytes);
    bool is_cut = i % 6 == 5;
    weft_picture_write(path, &(weft_plane){.data = mutant, .bytes = is_cut ? at : bytes}, NULL);
    weft_plane into = plane_of(loaded, format);
    weft_error error;
    weft_status status = weft_picture_read(path, &into, &error);
    refused += status != WEFT_OK;
    if (status == WEFT_OK)
      CHECK(!is_cut && (!is_png || has_loaded(source, format)));
    else
      CHECK((status == WEFT_BAD_FILE || status == WEFT_LIMIT) && strstr(error.message, path));
  }
  CHECK(refused > MUTANTS / 6);
  unlink(path);
}

int main(void) {
  if (!mkdtemp(folder) || chdir(folder) != 0)
    return 1;
  srand48(1);
  paint();
  checks_png(WEFT_FORMAT_RGBA8, 8);
  checks_png(WEFT_FORMAT_RGBA16, 16);
  survives_damage("a.png", WEFT_FORMAT_RGBA16);
  checks_jpeg();
  survives_damage("a.jpg", WEFT_FORMAT_RGBA8);
  checks_exr();
  survives_damage("a.exr", WEFT_FORMAT_RGBA16F);
  write_by_openexr(IMF_ZIP_COMPRESSION, true);
  survives_damage("a.exr", WEFT_FORMAT_RGBA16F);
  rmdir(folder);
  return check_summary();
}
