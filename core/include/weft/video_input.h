/* All that a video says of itself, which is more than weft_video_probe tells. */
#ifndef WEFT_VIDEO_INPUT_H
#define WEFT_VIDEO_INPUT_H

#include "metadata.h"
#include "video.h"

typedef struct weft_video_input weft_video_input;

/* Weft owns it, so it may grow at its end. */
typedef struct weft_video_facts {
  weft_video_info info;
  const weft_metadata *metadata;
  const char *odd_curve; /* FFmpeg's name for a curve that `info` cannot express; else NULL */
  /* Even and odd rows were shot apart, and each row of 4:2:0 chroma belongs to one of those fields. A frame
   * that is whole all the same, and has no alpha, has 1 as the offset of its fourth component. */
  bool has_fields;
} weft_video_facts;

WEFT_API weft_status weft_video_input_open(const char *path, weft_video_input **input, weft_error *error);
WEFT_API void weft_video_input_close(weft_video_input *input);

/* They last until the input is closed. */
WEFT_API const weft_video_facts *weft_video_input_facts(const weft_video_input *input);

#endif
