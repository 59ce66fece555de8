/* Probing and reading a picture by its path. */
#include "base/attributes.h"
#include "media/decode.h"
#include "media/preload.h"
#include "media/sequence.h"

#include <limits.h>
#include <unistd.h>

static bool is_beauty(const weft_picture_layer *layer) {
  return !layer->name && !layer->channels[0];
}

static weft_status decode_layers(decoding *job) {
  TRY(decode_file(job));
  for (uint32_t i = 0; !job->layers.is_honoured && i < job->layers.count; i++)
    if (!is_beauty(&job->layers.wanted[i]))
      return fail(job->error, WEFT_BAD_VALUE, NOWHERE,
                  "the %s file \"%s\" has no layers or channels to choose by name; leave out `layer` and "
                  "`channels`, or use an OpenEXR file",
                  job->type, job->path);
  return WEFT_OK;
}

static bool is_whole(const weft_metadata *metadata) {
  return metadata && !metadata_has_failed(metadata);
}

/* Has the job fill a new metadata for each of the two that is wanted, and hands those on. */
static weft_status gather(decoding *job, weft_metadata **metadata, weft_metadata **layers) {
  job->metadata = metadata ? metadata_create() : NULL;
  job->layers.names = layers ? metadata_create() : NULL;
  weft_status status = decode_layers(job);
  if (status == WEFT_OK &&
      ((metadata && !is_whole(job->metadata)) || (layers && !is_whole(job->layers.names))))
    status = fail_memory(job->error);
  if (status != WEFT_OK) {
    weft_metadata_destroy(job->metadata);
    weft_metadata_destroy(job->layers.names);
  }
  if (metadata)
    *metadata = status == WEFT_OK ? job->metadata : NULL;
  if (layers)
    *layers = status == WEFT_OK ? job->layers.names : NULL;
  return status;
}

weft_status weft_picture_probe_layer(const char *path, const weft_picture_layer *layer,
                                     weft_picture_info *info, weft_metadata **metadata,
                                     weft_metadata **layers, weft_error *error) {
  *info = (weft_picture_info){0};
  char first[PATH_MAX];
  sequence_range range = {0};
  bool sequence = access(path, F_OK) != 0 && weft_sequence_path(path, 0, first, sizeof first);
  if (sequence) {
    TRY(sequence_scan(path, &range, error));
    weft_sequence_path(path, range.first, first, sizeof first);
  }
  decoding job = {
      .path = sequence ? first : path, .layers = {.wanted = layer, .count = layer ? 1 : 0}, .error = error};
  TRY(gather(&job, metadata, layers));
  *info = job.info;
  info->sequence = sequence;
  info->first = range.first;
  info->last = range.last;
  info->stamp = sequence ? range.stamp : job.info.stamp;
  return WEFT_OK;
}

weft_status weft_picture_probe(const char *path, weft_picture_info *info, weft_error *error) {
  return weft_picture_probe_layer(path, NULL, info, NULL, NULL, error);
}

weft_status weft_picture_read_layers(const char *path, const weft_picture_layer *layers,
                                     const weft_plane *planes, uint32_t count, weft_error *error) {
  for (uint32_t i = 0; i < count; i++)
    if (!planes || !weft_format_describe(planes[i].format))
      return fail(error, WEFT_BAD_VALUE, NOWHERE, "reading \"%s\" needs a plane with a known format", path);
  if (count == 1 && is_beauty(layers) && !layers->data_window && !layers->box.width &&
      preload_take(path, planes))
    return WEFT_OK;
  for (uint32_t i = 0; i < count; i++) {
    decoding job = {.path = path,
                    .into = planes + i,
                    .layers = {.wanted = layers + i, .count = count - i},
                    .error = error};
    TRY(decode_layers(&job));
    if (job.layers.is_honoured)
      break;
  }
  return WEFT_OK;
}

weft_status weft_picture_read(const char *path, const weft_plane *into, weft_error *error) {
  return weft_picture_read_layers(path, &(weft_picture_layer){0}, into, 1, error);
}
