/* The modules that bring more types of file. Each is loaded on first use, and stays. */
#ifndef WEFT_MEDIA_MODULE_H
#define WEFT_MEDIA_MODULE_H

#include "media/stored.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A module's library may hold a whole picture several times over. */
enum { MODULE_MOST_PIXELS = 1 << 28 };

/* What a module exports as `weft_still_module`. A `kind` is the module's own name for a type of file. */
typedef struct still_module {
  /* Reads the header of the job's first layer, and notes the file's attributes. What `stored` points to lasts
   * until *reader is closed, which the caller does unless that is NULL, also after a failure. */
  weft_status (*open)(decoding *job, const char *kind, void **reader, stored_picture *stored);
  stored_reader *read;
  void (*close)(void *reader);
  /* `exif` has its prefix, and may be empty. */
  weft_status (*write)(const encoding *job, const char *kind, byte_span exif);
} still_module;

typedef struct module_name {
  const char *file, *symbol;
  const char *library, *package; /* for the message if it is missing */
  bool binds_now; /* so a symbol that its libraries lack shows as it loads, at some cost in time */
} module_name;

extern const module_name IMAGEIO_MODULE, WEBP_MODULE, HEIF_MODULE;

/* Fails with `unsupported`, naming `subject` as what needs it. */
weft_status module_find(const module_name *name, const char *subject, const void **module, weft_error *error);

weft_status module_decode(const module_name *name, const char *kind, decoding *job);
weft_status module_encode(const module_name *name, const char *kind, const encoding *job);

/* A module calls this before its library takes memory for a picture. */
weft_status module_check_size(const decoding *job, int64_t width, int64_t height);

/* The 16-bit value of a code that has fewer bits, from 8 up; and the nearest such code to a value. */
static inline uint16_t code_widen(uint32_t code, uint32_t bits) {
  return (uint16_t)(code << (16 - bits) | code >> (2 * bits - 16));
}

static inline uint16_t code_narrow(uint32_t value, uint32_t bits) {
  return (uint16_t)((value * ((1u << bits) - 1) + 0x7fff) / 0xffff);
}

#ifdef __cplusplus
}
#endif

#endif
