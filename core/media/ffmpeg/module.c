/* The module's one symbol. */
#include "media/ffmpeg/write/write.h"

WEFT_API const video_module weft_video_module = {
    .open = decoder_open,
    .open_pipe = decoder_open_pipe,
    .prepare = decoder_prepare,
    .read = decoder_read,
    .release = frame_release,
    .close = decoder_close,
    .open_hardware = encoder_hardware,
    .close_hardware = hardware_close,
    .encoding = {.describe = encoder_describe,
                 .open = encoder_open,
                 .add = encoder_add,
                 .add_shared = encoder_add_shared,
                 .flush = encoder_flush,
                 .close = encoder_close},
};
