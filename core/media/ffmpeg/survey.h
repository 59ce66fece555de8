/* What can be told of a stream's packets without decoding them. */
#ifndef WEFT_MEDIA_FFMPEG_SURVEY_H
#define WEFT_MEDIA_FFMPEG_SURVEY_H

#include "media/ffmpeg/module.h"

typedef struct survey {
  field_order fields; /* of the first frame that has any */
  bool is_misordered; /* the times are those of decoding, though they are given as those of showing */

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

/* Takes the next packet. False if no frame of its own will come of it: it is the second field of one, or is
 * only there for others to be predicted from. */
bool survey_starts_frame(survey *survey, const AVPacket *packet);

#endif
