/* Writing a video, as Y4M or through the module. */
#include "media/video.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct weft_video_writer {
  whole_file file;
  weft_video_info info;
  const video_encoding *encoding;
  void *encoder;
  weft_error failure;
};

weft_status video_module_for(const char *path, const video_module **module, weft_error *error) {
  const char *ending = strrchr(path, '.');
  *module = NULL;
  return ending && !strcasecmp(ending, ".y4m") ? WEFT_OK : video_module_load(path, module, error);
}

static weft_status describe(const weft_video_desc *desc, const video_encoding **encoding,
                            weft_video_info *info, weft_error *error) {
  if (!desc->path || !desc->width || !desc->height || desc->space >= WEFT_SPACE_ACESCG)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a video needs a path, a size, and a space other than ACEScg");
  if (desc->width > VIDEO_MAX_SIZE || desc->height > VIDEO_MAX_SIZE)
    return fail(error, WEFT_LIMIT, NOWHERE, "\"%s\" would be %ux%u, past a video's limit of %d pixels a side",
                desc->path, desc->width, desc->height, VIDEO_MAX_SIZE);
  const video_module *module;
  TRY(video_module_for(desc->path, &module, error));
  *encoding = module ? &module->encoding : &y4m_encoding;
  *info = video_untagged(desc->width, desc->height);
  info->fps = desc->fps > 0 ? desc->fps : 60;
  info->transfer = desc->space;
  memcpy(info->primaries, weft_space_primaries(desc->space), sizeof info->primaries);
  return (*encoding)->describe(desc, info, error);
}

weft_status weft_video_describe(const weft_video_desc *desc, weft_video_info *info, weft_error *error) {
  const video_encoding *encoding;
  return describe(desc, &encoding, info, error);
}

static weft_status start(weft_video_writer *writer, const weft_video_desc *desc, weft_error *error) {
  TRY(describe(desc, &writer->encoding, &writer->info, error));
  TRY(whole_file_open(&writer->file, desc->path, error));
  return writer->encoding->open(desc, &writer->info, &writer->file, &writer->encoder, error);
}

weft_status weft_video_writer_create(const weft_video_desc *desc, weft_video_writer **writer,
                                     weft_error *error) {
  *writer = calloc(1, sizeof **writer);
  weft_status status = *writer ? start(*writer, desc, error) : fail_memory(error);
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
  if (bytes == writer->info.bytes)
    return outcome(writer, error);
  return fail(error, WEFT_BAD_VALUE, NOWHERE,
              "\"%s\" is %ux%u, and every frame of a video must have one size", writer->file.path,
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
                writer->file.path);
  writer->encoding->add_shared(writer->encoder, hardware, frame, &writer->failure);
  return outcome(writer, error);
}

weft_status weft_video_writer_finish(weft_video_writer *writer, weft_error *error) {
  TRY(outcome(writer, error));
  error_set(&writer->failure, WEFT_BAD_VALUE, NOWHERE, "the video \"%s\" is finished already",
            writer->file.path);
  return whole_file_close(&writer->file, writer->encoding->add(writer->encoder, NULL, error), error);
}

void weft_video_writer_destroy(weft_video_writer *writer) {
  if (!writer)
    return;
  if (writer->encoder)
    writer->encoding->close(writer->encoder);
  whole_file_close(&writer->file, WEFT_IO, NULL);
  free(writer);
}
