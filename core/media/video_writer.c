/* Writing a video, as Y4M or through the module. */
#include "base/number.h"
#include "media/video.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct weft_video_writer {
  video_sink sink;
  weft_video_info info;
  const video_encoding *encoding;
  void *encoder;
  bool is_strict;
  weft_error failure;
  bool is_flushed;
};

weft_status video_module_for(const weft_video_desc *desc, const video_module **module, weft_error *error) {
  *module = NULL;
  return strcasecmp(video_ending(desc), "y4m") ? video_module_load(desc->path, module, error) : WEFT_OK;
}

/* The fields that a host's older struct lacks are zero. */
static weft_video_desc widen(const weft_video_desc *desc, size_t desc_bytes) {
  weft_video_desc wide = {0};
  memcpy(&wide, desc, MIN(desc_bytes, sizeof wide));
  return wide;
}

static weft_status describe(const weft_video_desc *desc, const video_encoding **encoding,
                            weft_video_info *info, weft_error *error) {
  if (!desc->path || !desc->width || !desc->height || desc->space >= WEFT_SPACE_ACESCG)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a video needs a path, a size, and a space other than ACEScg");
  if (desc->width > VIDEO_MAX_SIZE || desc->height > VIDEO_MAX_SIZE)
    return fail(error, WEFT_LIMIT, NOWHERE, "\"%s\" would be %ux%u, past a video's limit of %d pixels a side",
                desc->path, desc->width, desc->height, VIDEO_MAX_SIZE);
  if (desc->quality > 100 || MAX(desc->like.chroma_shift[0], desc->like.chroma_shift[1]) > 2)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a video's quality is at most 100, and a chroma shift at most 2");
  const video_module *module;
  TRY(video_module_for(desc, &module, error));
  *encoding = module ? &module->encoding : &y4m_encoding;
  *info = video_untagged(desc->width, desc->height);
  info->fps = desc->fps > 0 ? desc->fps : 60;
  info->transfer = desc->space;
  memcpy(info->primaries, weft_space_primaries(desc->space), sizeof info->primaries);
  return (*encoding)->describe(desc, info, error);
}

weft_status weft_video_describe_sized(const weft_video_desc *desc, weft_video_info *info, weft_error *error,
                                      size_t desc_bytes) {
  weft_video_desc wide = widen(desc, desc_bytes);
  const video_encoding *encoding;
  return describe(&wide, &encoding, info, error);
}

static weft_status heed_warning(const weft_video_writer *writer, weft_error *error) {
  return writer->is_strict && writer->sink.warning_count ? error_copy(error, writer->sink.warnings) : WEFT_OK;
}

static weft_status start(weft_video_writer *writer, const weft_video_desc *desc, weft_error *error) {
  writer->is_strict = desc->strict;
  TRY(describe(desc, &writer->encoding, &writer->info, error));
  TRY(video_sink_open(&writer->sink, desc, error));
  TRY(writer->encoding->open(desc, &writer->info, &writer->sink, &writer->encoder, error));
  return heed_warning(writer, error);
}

weft_status weft_video_writer_create_sized(const weft_video_desc *desc, weft_video_writer **writer,
                                           weft_error *error, size_t desc_bytes) {
  weft_video_desc wide = widen(desc, desc_bytes);
  *writer = calloc(1, sizeof **writer);
  weft_status status = *writer ? start(*writer, &wide, error) : fail_memory(error);
  if (status != WEFT_OK) {
    weft_video_writer_destroy(*writer);
    *writer = NULL;
  }
  return status;
}

/* The first failure is kept, and ends the video. */
static weft_status outcome(const weft_video_writer *writer, weft_error *error) {
  return writer->failure.code ? error_copy(error, &writer->failure) : WEFT_OK;
}

static weft_status expect_room(const weft_video_writer *writer, uint64_t bytes, weft_error *error) {
  if (writer->is_flushed)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the video \"%s\" has ended already", writer->sink.file.path);
  if (bytes == writer->info.bytes)
    return outcome(writer, error);
  return fail(error, WEFT_BAD_VALUE, NOWHERE,
              "\"%s\" is %ux%u, and every frame of a video must have one size", writer->sink.file.path,
              writer->info.width, writer->info.height);
}

weft_status weft_video_writer_add(weft_video_writer *writer, const weft_plane *frame, weft_error *error) {
  TRY(expect_room(writer, frame->bytes, error));
  writer->encoding->add(writer->encoder, frame->data, &writer->failure);
  return outcome(writer, error);
}

weft_status video_writer_add_shared(weft_video_writer *writer, video_hardware *hardware,
                                    const video_memory *frame, uint64_t bytes, weft_error *error) {
  TRY(expect_room(writer, bytes, error));
  if (!writer->encoding->add_shared)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "\"%s\" is not the video that this download was declared for",
                writer->sink.file.path);
  writer->encoding->add_shared(writer->encoder, hardware, frame, &writer->failure);
  return outcome(writer, error);
}

void weft_video_writer_flush(weft_video_writer *writer) {
  writer->is_flushed = true;
  if (writer->encoding->flush && !writer->failure.code)
    writer->encoding->flush(writer->encoder);
}

weft_status weft_video_writer_finish(weft_video_writer *writer, weft_error *error) {
  TRY(outcome(writer, error));
  error_set(&writer->failure, WEFT_BAD_VALUE, NOWHERE, "the video \"%s\" is finished already",
            writer->sink.file.path);
  weft_status status = writer->encoding->add(writer->encoder, NULL, error);
  return video_sink_close(&writer->sink, status ? status : heed_warning(writer, error), error);
}

const weft_error *weft_video_writer_warning(const weft_video_writer *writer, uint32_t index) {
  return index < writer->sink.warning_count ? &writer->sink.warnings[index] : NULL;
}

void weft_video_writer_destroy(weft_video_writer *writer) {
  if (!writer)
    return;
  if (writer->encoder)
    writer->encoding->close(writer->encoder);
  video_sink_close(&writer->sink, WEFT_IO, NULL);
  free(writer);
}

#undef weft_video_describe
#undef weft_video_writer_create

weft_status weft_video_describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error) {
  return weft_video_describe_sized(desc, info, error, offsetof(weft_video_desc, frames));
}

weft_status weft_video_writer_create(const weft_video_desc *desc, weft_video_writer **writer,
                                     weft_error *error) {
  return weft_video_writer_create_sized(desc, writer, error, offsetof(weft_video_desc, frames));
}
