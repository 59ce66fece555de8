/* Picture files by their own libraries alone, for files.lua. Files are named FOLDER/NUMBER.ENDING, from 0.
 *
 *   weft-bench-pictures make FOLDER exr|png|jpg COUNT WIDTH HEIGHT NOISE   a gradient with that much noise
 *   weft-bench-pictures jpeg FROM TO COUNT                                 decodes and encodes, on every core
 */
#include <stdio.h>

#include <ImfCRgbaFile.h>
#include <jpeglib.h>
#include <limits.h>
#include <png.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 256 };

typedef struct picture {
  int width, height;
  void *pixels; /* kept from one file to the next */
} picture;

static char **arguments;
static int file_count;
static atomic_int next_file;

static void need(bool holds, const char *what) {
  if (holds)
    return;
  perror(what);
  exit(1);
}

static void resize(picture *picture, int width, int height, size_t pixel_bytes) {
  picture->width = width;
  picture->height = height;
  picture->pixels = realloc(picture->pixels, pixel_bytes * width * height);
  need(picture->pixels, "memory");
}

static JSAMPROW rgb_row(const picture *picture, size_t y) {
  return (JSAMPROW)picture->pixels + 3 * y * picture->width;
}

static void read_jpeg(const char *path, picture *picture) {
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
  FILE *file = fopen(path, "rb");
  need(file, path);
  jpeg_create_decompress(&jpeg);
  jpeg_stdio_src(&jpeg, file);
  jpeg_read_header(&jpeg, TRUE);
  jpeg_start_decompress(&jpeg);
  resize(picture, (int)jpeg.output_width, (int)jpeg.output_height, 3);
  while (jpeg.output_scanline < jpeg.output_height)
    jpeg_read_scanlines(&jpeg, &(JSAMPROW){rgb_row(picture, jpeg.output_scanline)}, 1);
  jpeg_destroy_decompress(&jpeg);
  fclose(file);
}

/* At Weft's quality. Weft keeps chroma whole, and the library by default halves it. */
static void write_jpeg(const char *path, const picture *picture, bool whole_chroma) {
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
  FILE *file = fopen(path, "wb");
  need(file, path);
  jpeg_create_compress(&jpeg);
  jpeg_stdio_dest(&jpeg, file);
  jpeg.image_width = picture->width;
  jpeg.image_height = picture->height;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 95, TRUE);
  if (whole_chroma)
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&jpeg, TRUE);
  while (jpeg.next_scanline < jpeg.image_height)
    jpeg_write_scanlines(&jpeg, &(JSAMPROW){rgb_row(picture, jpeg.next_scanline)}, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  need(fclose(file) == 0, path);
}

static void write_png(const char *path, const picture *picture) {
  png_image png = {.version = PNG_IMAGE_VERSION,
                   .width = picture->width,
                   .height = picture->height,
                   .format = PNG_FORMAT_RGBA};
  need(png_image_write_to_file(&png, path, 0, picture->pixels, 0, NULL), path);
}

static void write_exr(const char *path, const picture *picture) {
  ImfHeader *header = ImfNewHeader();
  ImfHeaderSetDisplayWindow(header, 0, 0, picture->width - 1, picture->height - 1);
  ImfHeaderSetDataWindow(header, 0, 0, picture->width - 1, picture->height - 1);
  ImfHeaderSetCompression(header, IMF_ZIP_COMPRESSION);
  ImfOutputFile *file = ImfOpenOutputFile(path, header, IMF_WRITE_RGBA);
  need(file && ImfOutputSetFrameBuffer(file, picture->pixels, 1, picture->width) &&
           ImfOutputWritePixels(file, picture->height) && ImfCloseOutputFile(file),
       path);
  ImfDeleteHeader(header);
}

static void paint(const picture *picture, int channels, bool halves, double noise, unsigned short seed) {
  unsigned short state[3] = {1, 2, seed};
  size_t at = 0;
  for (int y = 0; y < picture->height; y++)
    for (int x = 0; x < picture->width; x++) {
      double u = (double)x / picture->width, v = (double)y / picture->height, ramps[] = {u, v, (u + v) / 2};
      for (int c = 0; c < channels; c++, at++) {
        double value = c == 3 ? 1 : 0.1 + 0.8 * ramps[c] + noise * (2 * erand48(state) - 1);
        if (halves)
          ImfFloatToHalf((float)value, (ImfHalf *)picture->pixels + at);
        else
          ((unsigned char *)picture->pixels)[at] = (unsigned char)(value * 255 + 0.5);
      }
    }
}

static int whole(int argument) {
  return (int)strtol(arguments[argument], NULL, 10);
}

static void make_file(int number, picture *picture) {
  char path[PATH_MAX];
  const char *ending = arguments[3];
  bool is_exr = strcmp(ending, "exr") == 0, is_png = strcmp(ending, "png") == 0;
  snprintf(path, sizeof path, "%s/%d.%s", arguments[2], number, ending);
  resize(picture, whole(5), whole(6), sizeof(ImfRgba));
  paint(picture, is_exr || is_png ? 4 : 3, is_exr, strtod(arguments[7], NULL), (unsigned short)number);
  if (is_exr)
    write_exr(path, picture);
  else if (is_png)
    write_png(path, picture);
  else
    write_jpeg(path, picture, false);
}

static void recode_file(int number, picture *picture) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%d.jpg", arguments[2], number);
  read_jpeg(path, picture);
  snprintf(path, sizeof path, "%s/%d.jpg", arguments[3], number);
  write_jpeg(path, picture, true);
}

static void *take_files(void *unused) {
  picture picture = {0};
  for (int number; (number = next_file++) < file_count;)
    (strcmp(arguments[1], "make") == 0 ? make_file : recode_file)(number, &picture);
  free(picture.pixels);
  return unused;
}

int main(int argc, char **argv) {
  if (!(argc == 8 && strcmp(argv[1], "make") == 0) && !(argc == 5 && strcmp(argv[1], "jpeg") == 0)) {
    fputs("This is run by tools/bench/files.lua\n", stderr);
    return 2;
  }
  arguments = argv;
  file_count = whole(4);
  cpu_set_t cores;
  need(sched_getaffinity(0, sizeof cores, &cores) == 0, "cores");
  pthread_t threads[MOST_THREADS];
  int count = CPU_COUNT(&cores) < MOST_THREADS ? CPU_COUNT(&cores) : MOST_THREADS;
  for (int i = 0; i < count; i++)
    need(pthread_create(&threads[i], NULL, take_files, NULL) == 0, "threads");
  for (int i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  return 0;
}
