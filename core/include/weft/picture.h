/* Still pictures on the host: PNG, JPEG, OpenEXR, Radiance HDR, and by modules TIFF, DPX, WebP and more.
 * These functions touch no GPU, and any thread may call them. For a large picture they start more threads, at
 * the caller's priority, which have ended when the call returns. */
#ifndef WEFT_PICTURE_H
#define WEFT_PICTURE_H

#include "format.h"
#include "metadata.h"

#include <stdbool.h>

typedef struct weft_picture_info {
  uint32_t width, height;
  weft_format format; /* what it decodes to, losing nothing: rgba8, rgba16, rgba16f or rgba32f */
  bool has_alpha;
  bool sequence;       /* the path holds #### or %04d; the fields above describe its first file */
  int64_t first, last; /* the lowest and highest file numbers of a sequence */
  uint64_t stamp;      /* changes when the file does */
  double primaries[8]; /* an EXR's chromaticities, as weft_space_primaries lists them; zero if it has none */
} weft_picture_info;

/* Reads the header of a still, or of a sequence's first file. The type is told from the contents. */
WEFT_API weft_status weft_picture_probe(const char *path, weft_picture_info *info, weft_error *error);

/* Decodes one file's stored values, set upright, into the caller's plane, which may be write-combined memory.
 * Grey becomes (y, y, y), and a missing alpha 1. A size or format other than the probed one is `bad-file`.
 * Of a DDS or a KTX2 it decodes the first mip, with as many layers or slices as the plane has. */
WEFT_API weft_status weft_picture_read(const char *path, const weft_plane *into, weft_error *error);

/* A rectangle in the pixel space of an EXR, in which its windows lie. */
typedef struct weft_picture_box {
  int32_t x, y;
  uint32_t width, height;
} weft_picture_box;

/* Which of a file's channels make a picture. Zero is the beauty, in its display window. A name that the file
 * lacks is `bad-value`, as is any name for a type of file that has no layers. */
typedef struct weft_picture_layer {
  const char *name;        /* of a layer or a part */
  const char *channels[4]; /* become red, green, blue and alpha, up to the first NULL; one alone is grey */
  bool data_window;        /* the picture is all that the file stores, and not what it displays */
  weft_picture_box box;    /* unless it is empty, the picture of an EXR is this, and neither window */
} weft_picture_layer;

/* As weft_picture_probe, for one layer; NULL is the beauty. On success the caller owns what it has asked for:
 * the file's attributes in *metadata, and in *layers an attribute for each layer, the beauty first, whose
 * text lists its channels. Most types of file have no layers. */
WEFT_API weft_status weft_picture_probe_layer(const char *path, const weft_picture_layer *layer,
                                              weft_picture_info *info, weft_metadata **metadata,
                                              weft_metadata **layers, weft_error *error);

/* As weft_picture_read, for each layer into the plane at its index. The file is read and inflated once. */
WEFT_API weft_status weft_picture_read_layers(const char *path, const weft_picture_layer *layers,
                                              const weft_plane *planes, uint32_t count, weft_error *error);

/* Starts to decode a file on a thread of its own, as a host may while it opens its device. The next read of
 * that path, also by a run, takes those pixels, unless the file has changed. A failure shows only in that
 * read, and the result may be NULL. Destroying it frees whatever no read has taken. */
typedef struct weft_preload weft_preload;
WEFT_API weft_preload *weft_preload_create(const char *path);
WEFT_API void weft_preload_destroy(weft_preload *preload);

/* Writes the first layer's values as they are, in the type that the extension names: rgba8 as PNG or JPEG,
 * rgba16 as PNG, rgba16f or rgba32f as EXR or HDR. A PNG or EXR is tagged with the plane's space. A plane of
 * width 0 is written as its bytes. A KTX2 or a DDS takes any format, and all the layers. Missing folders are
 * made, and the file appears whole or not at all. */
WEFT_API weft_status weft_picture_write(const char *path, const weft_plane *from, weft_error *error);

/* A layer of an EXR that a picture was made from. */
typedef struct weft_picture_source {
  const char *path; /* NULL if there is none */
  weft_picture_layer layer;
} weft_picture_source;

/* What a file calls one layer of a plane. */
typedef struct weft_written_layer {
  const char *name;        /* NULL for the beauty */
  const char *channels[4]; /* of red, green, blue and alpha, such as "R" or "Z"; NULL leaves one out */
  uint32_t bits;           /* 16 or 32; 0 for the plane's */
  bool integers;           /* the plane's floats hold the bits of unsigned integers, which are written */
  /* If the plane holds this as it was read, the layer keeps its channels, their types unless `bits` is given,
   * and all its data window. The beauty keeps its display window and chromaticities too. */
  weft_picture_source original;
  /* The plane holds `original` at another size, so no window is kept. Integers come from the nearest pixel.
   */
  bool is_resampled;
} weft_written_layer;

/* How to write a picture. Zero is the type's default. */
typedef struct weft_picture_desc {
  const char *compression; /* such as "zip" or "dwaa" */
  uint32_t quality;        /* of a lossy compression, from 1 to 100 */
  uint32_t bits;           /* of a value in the file, where the plane's format leaves a choice */
  bool no_alpha;           /* the file gets no alpha channel */
  weft_metadata metadata;
  const weft_written_layer *layers; /* for an EXR: one for each of the plane's first layers */
  uint32_t layer_count;
  /* If `metadata` is from this, an EXR's attributes get the types that they have there, and it keeps those
   * that metadata cannot hold. The beauty's `original` serves too. */
  weft_picture_source source;
} weft_picture_desc;

/* As weft_picture_write, which is this with a NULL `desc`. */
WEFT_API weft_status weft_picture_write_as(const char *path, const weft_plane *from,
                                           const weft_picture_desc *desc, weft_error *error);

/* Loads the library that writing to `path` needs, if any, and fails as writing would without that. */
WEFT_API weft_status weft_picture_check_writer(const char *path, weft_error *error);

/* Writes `pattern` with `number` in place of its #### or %04d to `path`. Returns false if it has neither
 * (it is then copied as it is) or if the result does not fit (`path` is then empty). */
WEFT_API bool weft_sequence_path(const char *pattern, int64_t number, char *path, size_t capacity);

/* One pixel as a shader would read it: missing channels are 0, and a missing alpha 1. The caller keeps
 * x, y and layer within the plane. */
WEFT_API void weft_plane_get(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer, double rgba[4]);

/* Stores one pixel, rounded to nearest and clamped to what the format holds. A compressed plane stays as it
 * is. */
WEFT_API void weft_plane_set(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer,
                             const double rgba[4]);

/* Converts the format and the space between two planes of one size. Only `from` may be compressed. */
WEFT_API void weft_plane_convert(const weft_plane *from, const weft_plane *to);

/* Turns the first layer of an rgba32f plane, in place, from the values that an ICC profile describes into
 * linear light. It loads Little CMS, and is `unsupported` in a build without that. */
WEFT_API weft_status weft_plane_apply_profile(const weft_plane *plane, const void *profile, size_t bytes,
                                              weft_error *error);

/* The x and y of red, green, blue and white. Static data. */
WEFT_API const double *weft_space_primaries(weft_space space);

/* The column-major matrix between linear light in two sets of primaries, with Bradford's adaptation from one
 * white to the other. CIE XYZ counts as having the white D65. False if they span no gamut. */
WEFT_API bool weft_primaries_matrix(const double from[8], const double to[8], double matrix[9]);

#endif
