/* The codecs of packs: the libraries', and those that a host registers. */
#include "base/number.h"
#include "io/pack.h"

#include <lz4.h>
#include <lzma.h>
#include <pthread.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum { MOST_CODECS = 32, BUILT_IN = 5 };

#define CODEC_ARGUMENTS                                                                                      \
  __attribute__((unused)) void *context, const void *from, size_t bytes, void *to, size_t room

static size_t to_lz4(CODEC_ARGUMENTS) {
  return (size_t)LZ4_compress_default(from, to, (int)bytes, (int)room);
}

static bool from_lz4(CODEC_ARGUMENTS) {
  return LZ4_decompress_safe(from, to, (int)bytes, (int)room) == (int)room;
}

static size_t to_zstd(CODEC_ARGUMENTS) {
  size_t made = ZSTD_compress(to, room, from, bytes, ZSTD_CLEVEL_DEFAULT);
  return ZSTD_isError(made) ? 0 : made;
}

static bool from_zstd(CODEC_ARGUMENTS) {
  return ZSTD_decompress(to, room, from, bytes) == room;
}

static size_t to_zlib(CODEC_ARGUMENTS) {
  uLongf made = room;
  return compress(to, &made, from, bytes) == Z_OK ? made : 0;
}

static bool from_zlib(CODEC_ARGUMENTS) {
  uLongf made = room;
  return uncompress(to, &made, from, bytes) == Z_OK && made == room;
}

/* Raw LZMA2 with a dictionary of the chunk's size, so that no file chooses how much memory is taken. */
static lzma_options_lzma lzma_options(size_t bytes) {
  lzma_options_lzma options;
  lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
  options.dict_size = (uint32_t)MAX(bytes, LZMA_DICT_SIZE_MIN);
  return options;
}

static size_t to_lzma(CODEC_ARGUMENTS) {
  lzma_options_lzma options = lzma_options(bytes);
  lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
  size_t made = 0;
  return lzma_raw_buffer_encode(filters, NULL, from, bytes, to, &made, room) == LZMA_OK ? made : 0;
}

static bool from_lzma(CODEC_ARGUMENTS) {
  lzma_options_lzma options = lzma_options(room);
  lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
  size_t taken = 0, made = 0;
  return lzma_raw_buffer_decode(filters, NULL, from, &taken, bytes, to, &made, room) == LZMA_OK &&
         made == room;
}

static weft_codec codecs[MOST_CODECS] = {{"none", NULL, NULL, NULL},
                                         {"lz4", to_lz4, from_lz4, NULL},
                                         {"zstd", to_zstd, from_zstd, NULL},
                                         {"zlib", to_zlib, from_zlib, NULL},
                                         {"lzma", to_lzma, from_lzma, NULL}};
static atomic_uint codec_count = BUILT_IN;

const weft_codec *codec_find(const char *name) {
  for (uint32_t i = 0; i < codec_count; i++)
    if (!strncmp(codecs[i].name, name, sizeof codecs->name))
      return &codecs[i];
  return NULL;
}

static weft_status add_codec(const weft_codec *codec, weft_error *error) {
  if (codec_find(codec->name))
    return fail(error, WEFT_DUPLICATE_NAME, NOWHERE, "there is a codec \"%.8s\" already", codec->name);
  if (codec_count == MOST_CODECS)
    return fail(error, WEFT_LIMIT, NOWHERE, "there are %d codecs already, which is the limit", MOST_CODECS);
  codecs[codec_count] = *codec;
  codec_count++;
  return WEFT_OK;
}

weft_status weft_codec_register(const weft_codec *codec, weft_error *error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (!*codec->name || !codec->compress || !codec->decompress)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a codec needs a name, `compress` and `decompress`");
  pthread_mutex_lock(&lock);
  weft_status status = add_codec(codec, error);
  pthread_mutex_unlock(&lock);
  return status;
}
