/* What reads and writes videos: the built-in Y4M, and the module over FFmpeg. */
#ifndef WEFT_MEDIA_VIDEO_H
#define WEFT_MEDIA_VIDEO_H

#include "media/video_encoding.h"
#include "media/video_memory.h"
#include "weft/picture.h"
#include "weft/video_input.h"

enum { VIDEO_HEADER = sizeof(weft_video_component[4]), VIDEO_MAX_SIZE = 16384, VIDEO_REASON_BYTES = 200 };

typedef struct video_decoder video_decoder;
typedef struct video_hardware video_hardware;
typedef struct video_reader video_reader;

/* How frames travel, as in weft_video_stream. The coder's name is a constant. */
typedef struct video_route {
  const char *coder;
  weft_video_path path;
  char reason[VIDEO_REASON_BYTES];
} video_route;

typedef enum damage_kind {
  DAMAGE_NONE,
  DAMAGE_CONCEALED, /* the decoder has patched it up, or one that it is predicted from */
  DAMAGE_LOST,      /* another frame stands in for it */
  DAMAGE_CUT,       /* it is the last, and more should have followed */
} damage_kind;

typedef struct video_damage {
  damage_kind kind;
  int64_t number; /* of the frame */
} video_damage;

/* Bytes that can be read only once. */
typedef struct video_source {
  /* Waits for some, and returns how many; 0 at the end. */
  size_t (*read)(struct video_source *source, void *to, size_t room);
} video_source;

/* A decoded frame, which keeps its memory from being used for another. Zeroed, it is none. */
typedef struct video_frame {
  const video_memory *memory;
  struct AVBufferRef *hold;
  video_route route;
  video_damage damage;
} video_frame;

typedef struct video_module {
  /* Sets the reader's facts and its decoder, which is to be closed even on failure. */
  weft_status (*open)(const char *path, video_reader *reader, weft_error *error);
  /* The same for a pipe, which takes only software, and only numbers that rise. Past its end a frame has no
   * memory. The source must outlive the decoder. */
  weft_status (*open_pipe)(const char *path, video_source *source, video_reader *reader, weft_error *error);
  /* Comes before the first read. The store must outlive the decoder and its frames. */
  void (*prepare)(video_decoder *decoder, video_store *store, weft_decoder choice);
  /* Replaces *frame with any frame of the video, though the next is quickest. */
  weft_status (*read)(video_decoder *decoder, int64_t number, video_frame *frame, weft_error *error);
  void (*release)(video_frame *frame);
  void (*close)(video_decoder *decoder);
  /* NULL unless the video's encoder can take frames from the store's GPU; it has then added one memory there.
   * It amends *route either way. The store must outlive the hardware. */
  video_hardware *(*open_hardware)(const weft_video_desc *desc, video_store *store, video_route *route);
  void (*close_hardware)(video_hardware *hardware);
  video_encoding encoding;
} video_module;

/* With no module, frame n is `raw_bytes` of the file from raw_offset + n * raw_stride, to follow the header.
 */
struct video_reader {
  weft_video_facts facts;
  weft_metadata *metadata; /* that of the facts */
  uint64_t raw_offset, raw_stride, raw_bytes;
  const video_module *module;
  video_decoder *decoder;
};

/* Close it even on failure; twice does no harm. */
weft_status video_open(const char *path, video_reader *reader, weft_error *error);
void video_close(video_reader *reader);

/* Fails unless a frame fits in the `bytes` that this pass uploads. */
weft_status video_expect_room(const weft_video_info *info, const char *path, uint64_t bytes, const char *pass,
                              weft_error *error);

/* Sets *warning to the `damaged` that tells of it. */
void video_tell_damage(const char *path, video_damage damage, weft_error *warning);

/* Loads the module, for the sake of this file. */
weft_status video_module_load(const char *path, const video_module **module, weft_error *error);

/* The module that writes this file; NULL for Y4M. */
weft_status video_module_for(const weft_video_desc *desc, const video_module **module, weft_error *error);

/* As weft_video_writer_add, for a frame of this many bytes in the GPU's memory. */
weft_status video_writer_add_shared(weft_video_writer *writer, video_hardware *hardware,
                                    const video_memory *frame, uint64_t bytes, weft_error *error);

/* False for anything but a Y4M file of plain frames. */
bool y4m_probe(const char *path, video_reader *reader);

/* The tags of a video that has none: BT.709, but BT.601's matrix at the sizes of standard definition. */
static inline weft_video_info video_untagged(uint32_t width, uint32_t height) {
  bool small = width < 1280 && height <= 576;
  return (weft_video_info){.width = width,
                           .height = height,
                           .orientation = {1, 0, 0, 1},
                           .tags = {WEFT_TAG_UNSPECIFIED, WEFT_TAG_UNSPECIFIED, WEFT_TAG_UNSPECIFIED},
                           .luma = {small ? 0.299 : 0.2126, small ? 0.114 : 0.0722},
                           .transfer = WEFT_SPACE_REC709,
                           .primaries = {0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329}};
}

/* How many samples of a component lie along x (0) or y (1). */
static inline uint32_t video_samples(const weft_video_info *info, int component, int axis) {
  uint32_t shift = component == 1 || component == 2 ? info->chroma_shift[axis] : 0;
  return ((axis ? info->height : info->width) + (1u << shift) - 1) >> shift;
}

#endif
