/* Getting a decoded frame into the memory of a store, with as few copies as its decoder allows. */
#ifndef WEFT_MEDIA_FFMPEG_DELIVERY_H
#define WEFT_MEDIA_FFMPEG_DELIVERY_H

#include "media/ffmpeg/hardware.h"

typedef struct delivery {
  video_store *store;
  const weft_video_info *info;
  enum AVPixelFormat layout; /* of `info` */
  bool frames_tell_fields;   /* so one that says it has none is whole */
  struct SwsContext *converter;
} delivery;

/* In place of a software decoder's get_buffer2: has it decode straight into the store, if the frame would be
 * readable there. Any thread may call it. */
int delivery_allocate(const delivery *delivery, AVCodecContext *codec, AVFrame *frame, int flags);

/* Each sets the memory, the hold and the path of an empty *to. */
int deliver_software(delivery *delivery, const AVFrame *frame, video_frame *to);
int deliver_hardware(const delivery *delivery, video_hardware *hardware, AVFrame *frame, video_frame *to);

void delivery_close(delivery *delivery);

#endif
