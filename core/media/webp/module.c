/* WebP, by libwebp. OpenImageIO 2.4 drops a WebP's profile, and multiplies its colours by its alpha. */
#include "media/module.h"

#include "media/exif.h"
#include "media/tags.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

enum { USUAL_QUALITY = 95, MOST_FILE_BYTES = 1 << 30 };

typedef struct webp_reader {
  WebPData file;
  WebPDemuxer *chunks;
  uint8_t bytes[];
} webp_reader;

/* ---- Reading ---- */

static byte_span chunk_of(const webp_reader *reader, const char *name) {
  WebPChunkIterator found;
  if (!WebPDemuxGetChunk(reader->chunks, name, 1, &found))
    return (byte_span){0};
  byte_span chunk = {found.chunk.bytes, found.chunk.size};
  WebPDemuxReleaseChunkIterator(&found);
  return chunk;
}

static weft_status load(const decoding *job, void **made) {
  struct stat status;
  if (fstat(fileno(job->stream), &status) != 0 || status.st_size > MOST_FILE_BYTES)
    return fail(job->error, WEFT_LIMIT, NOWHERE, "\"%s\" is past the limit of 1 GiB for WebP files",
                job->path);
  webp_reader *reader = *made = calloc(1, sizeof *reader + (size_t)status.st_size);
  if (!reader)
    return fail_memory(job->error);
  reader->file = (WebPData){reader->bytes, fread(reader->bytes, 1, (size_t)status.st_size, job->stream)};
  reader->chunks = WebPDemux(&reader->file);
  return reader->chunks ? WEFT_OK : decoding_damaged(job, "it is cut short, or its chunks are damaged");
}

static weft_status open_webp(decoding *job, const char *kind, void **made, stored_picture *stored) {
  (void)kind;
  TRY(load(job, made));
  const webp_reader *reader = *made;
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(reader->file.bytes, reader->file.size, &features) != VP8_STATUS_OK)
    return decoding_damaged(job, "its header is damaged");
  if (features.has_animation)
    return fail(job->error, WEFT_UNSUPPORTED, NOWHERE,
                "\"%s\" is an animated WebP; convert it to a video or a sequence", job->path);
  *stored = (stored_picture){.width = features.width,
                             .height = features.height,
                             .format = WEFT_FORMAT_RGBA8,
                             .has_alpha = features.has_alpha,
                             .profile = chunk_of(reader, "ICCP"),
                             .exif = chunk_of(reader, "EXIF")};
  return WEFT_OK;
}

static weft_status read_webp(void *context, decoding *job) {
  const webp_reader *reader = context;
  const weft_plane *into = job->into;
  bool is_read = WebPDecodeRGBAInto(reader->file.bytes, reader->file.size, into->data, into->bytes,
                                    (int)into->width * 4);
  return is_read ? WEFT_OK : decoding_damaged(job, "its pixels are damaged");
}

static void close_webp(void *context) {
  webp_reader *reader = context;
  WebPDemuxDelete(reader->chunks);
  free(reader);
}

/* ---- Writing ---- */

static bool configure(const weft_picture_desc *desc, WebPConfig *config) {
  if (!WebPConfigInit(config))
    return false;
  config->lossless = desc->compression ? !strcmp(desc->compression, "lossless") : !desc->quality;
  config->exact = config->lossless; /* or the colours under an alpha of 0 are lost */
  config->use_sharp_yuv = true;
  if (!config->lossless)
    config->quality = (float)(desc->quality ? desc->quality : USUAL_QUALITY);
  return true;
}

static bool code_pixels(const encoding *job, WebPMemoryWriter *coded) {
  const weft_plane *from = job->from;
  WebPConfig config;
  WebPPicture picture;
  if (!configure(job->desc, &config) || !WebPPictureInit(&picture))
    return false;
  picture.use_argb = true;
  picture.width = (int)from->width;
  picture.height = (int)from->height;
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = coded;
  bool is_coded = (job->desc->no_alpha ? WebPPictureImportRGBX : WebPPictureImportRGBA)(&picture, from->data,
                                                                                        picture.width * 4) &&
                  WebPEncode(&config, &picture);
  WebPPictureFree(&picture);
  return is_coded;
}

static bool assemble(const encoding *job, WebPData pixels, byte_span exif, WebPData *file) {
  WebPData profile = {0};
  profile.bytes = metadata_bytes(&job->desc->metadata, TAG_PROFILE, &profile.size);
  WebPMux *mux = WebPMuxCreate(&pixels, false);
  bool is_whole = mux && (!profile.bytes || WebPMuxSetChunk(mux, "ICCP", &profile, false) == WEBP_MUX_OK);
  if (is_whole && exif.data) {
    WebPData block = {exif.data + EXIF_PREFIX_BYTES, exif.bytes - EXIF_PREFIX_BYTES};
    is_whole = WebPMuxSetChunk(mux, "EXIF", &block, false) == WEBP_MUX_OK;
  }
  is_whole = is_whole && WebPMuxAssemble(mux, file) == WEBP_MUX_OK;
  WebPMuxDelete(mux);
  return is_whole;
}

static weft_status write_webp(const encoding *job, const char *kind, byte_span exif) {
  (void)kind;
  if (job->from->width > WEBP_MAX_DIMENSION || job->from->height > WEBP_MAX_DIMENSION)
    return fail(job->error, WEFT_LIMIT, NOWHERE,
                "\"%s\" would be %ux%u, past WebP's limit of %d pixels a side", job->path, job->from->width,
                job->from->height, WEBP_MAX_DIMENSION);
  WebPMemoryWriter coded;
  WebPMemoryWriterInit(&coded);
  WebPData file = {0};
  bool is_made = code_pixels(job, &coded) && assemble(job, (WebPData){coded.mem, coded.size}, exif, &file);
  weft_status status = is_made ? encoding_write(job, file.bytes, file.size, job->error)
                               : encoding_failed(job, "the encoder refused it");
  WebPDataClear(&file);
  WebPMemoryWriterClear(&coded);
  return status;
}

WEFT_API const still_module weft_still_module = {
    .open = open_webp, .read = read_webp, .close = close_webp, .write = write_webp};
