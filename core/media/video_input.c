/* Telling the host about a video. */
#include "media/inlet.h"
#include "media/video_pipe.h"

#include <stdlib.h>

struct weft_video_input {
  video_reader reader; /* of a file */
  video_pipe *pipe;
};

bool weft_video_is_piped(const char *path) {
  return inlet_is_pipe(path);
}

static weft_status open_input(weft_video_input *input, const char *path, weft_error *error) {
  return inlet_is_pipe(path) ? video_pipe_take(path, &input->pipe, error)
                             : video_open(path, &input->reader, error);
}

weft_status weft_video_input_open(const char *path, weft_video_input **input, weft_error *error) {
  *input = calloc(1, sizeof **input);
  weft_status status = *input ? open_input(*input, path, error) : fail_memory(error);
  if (status != WEFT_OK) {
    weft_video_input_close(*input);
    *input = NULL;
  }
  return status;
}

void weft_video_input_close(weft_video_input *input) {
  if (!input)
    return;
  video_close(&input->reader);
  video_pipe_return(input->pipe);
  free(input);
}

weft_status weft_video_input_await(weft_video_input *input, int64_t number, double seconds,
                                   weft_video_arrivals *arrivals, weft_error *error) {
  if (input->pipe)
    return video_pipe_await(input->pipe, number, seconds, arrivals, error);
  *arrivals = (weft_video_arrivals){.frames = input->reader.facts.info.frames, .has_ended = true};
  return WEFT_OK;
}

const weft_video_facts *weft_video_input_facts(const weft_video_input *input) {
  weft_video_arrivals arrivals;
  if (!input->pipe)
    return &input->reader.facts;
  video_pipe_await(input->pipe, 0, 0, &arrivals, NULL);
  return arrivals.frames ? video_pipe_facts(input->pipe) : NULL;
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
