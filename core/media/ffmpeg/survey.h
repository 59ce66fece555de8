/* What can be told of a stream's packets without decoding them. */
#ifndef WEFT_MEDIA_FFMPEG_SURVEY_H
#define WEFT_MEDIA_FFMPEG_SURVEY_H

#include "media/ffmpeg/module.h"

typedef struct survey {
  video_fields fields; /* of the first frame that has any */
  bool is_misordered;  /* the times are those of decoding, though they are given as those of showing */

  /* The rest is its own. */
  enum AVCodecID codec;
  AVCodecParserContext *parser; /* NULL unless the codec may have fields */
  AVCodecContext *parsed;
  enum AVPictureStructure unpaired; /* the field that the last packet had, if it was a first */
  int last_order;
  int64_t last_time;
} survey;

/* Close it even on failure. */
int survey_open(survey *survey, const AVStream *stream);
void survey_close(survey *survey);

typedef enum packet_role {
  ROLE_FRAME,
  ROLE_SECOND_FIELD,
  ROLE_HIDDEN, /* it is only there for others to be predicted from */
} packet_role;

/* Takes the next packet. */
packet_role survey_take(survey *survey, const AVPacket *packet);

#endif
