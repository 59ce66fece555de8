/* Telling the host about a video. */
#include "media/video.h"

#include <stdlib.h>

struct weft_video_input {
  video_reader reader;
};

weft_status weft_video_input_open(const char *path, weft_video_input **input, weft_error *error) {
  *input = calloc(1, sizeof **input);
  weft_status status = *input ? video_open(path, &(*input)->reader, error) : fail_memory(error);
  if (status != WEFT_OK) {
    weft_video_input_close(*input);
    *input = NULL;
  }
  return status;
}

void weft_video_input_close(weft_video_input *input) {
  if (input)
    video_close(&input->reader);
  free(input);
}

const weft_video_facts *weft_video_input_facts(const weft_video_input *input) {
  return &input->reader.facts;
}

weft_status weft_video_probe(const char *path, weft_video_info *info, weft_error *error) {
  video_reader reader;
  weft_status status = video_open(path, &reader, error);
  *info = reader.facts.info;
  if (status == WEFT_OK && reader.facts.odd_curve)
    status = fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" has the curve %s, which Weft cannot undo", path,
                  reader.facts.odd_curve);
  video_close(&reader);
  return status;
}
