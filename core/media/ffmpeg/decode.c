/* A video's decoder: the first hardware that takes the stream, or else software. */
#include "media/ffmpeg/describe.h"
#include "media/ffmpeg/follower.h"
#include "media/ffmpeg/seeker.h"

struct video_decoder {
  cursor cursor;
  /* Moves the cursor, by one of the next two. */
  int (*go_to)(video_decoder *self, int64_t number, damage_kind *damage);
  seeker seeker;
  follower follower;
  char path[PATH_MAX];
  weft_video_info info;
  delivery delivery;
  weft_decoder choice;
  weft_decoder untried;     /* the first kind of hardware that has not had its turn */
  video_hardware *hardware; /* NULL for software */
  char reason[VIDEO_REASON_BYTES];
};

/* ---- Opening ---- */

static weft_status create(const char *path, video_reader *reader, weft_error *error) {
  video_decoder *self = reader->decoder = calloc(1, sizeof *self);
  if (!self || cursor_init(&self->cursor) < 0)
    return fail_memory(error);
  snprintf(self->path, sizeof self->path, "%s", path);
  reason_for(0); /* forgets what others have logged */
  return WEFT_OK;
}

static weft_status describe(video_decoder *self, const video_timing *timing, video_reader *reader,
                            weft_error *error) {
  TRY(describe_video(self->path, &self->cursor, timing, &self->delivery, reader, error));
  self->info = reader->facts.info;
  return WEFT_OK;
}

/* Frames side by side would delay the one that is wanted. */
static int configure_for_sample(cursor *cursor, AVCodecContext *codec) {
  (void)cursor;
  codec->thread_count = 0;
  codec->thread_type = FF_THREAD_SLICE;
  codec->skip_loop_filter = AVDISCARD_ALL;
  return 0;
}

static int seek(video_decoder *self, int64_t number, damage_kind *damage) {
  return seeker_go_to(&self->seeker, number, damage);
}

weft_status decoder_open(const char *path, video_reader *reader, weft_error *error) {
  TRY(create(path, reader, error));
  video_decoder *self = reader->decoder;
  self->go_to = seek;
  self->cursor.configure = configure_for_sample;
  int result = seeker_open(&self->seeker, &self->cursor, self->path);
  if (result < 0)
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is not a picture that Weft knows, nor a whole video (%s); "
                "export it as a PNG, an OpenEXR or a TIFF file, or as a video",
                path, reason_for(result));
  const frame_index *index = &self->seeker.index;
  video_timing timing = {.rate = index->rate,
                         .length = index->length,
                         .first_time = index->untimed ? AV_NOPTS_VALUE : index->frames.items->shown,
                         .has_fields = index->fields != VIDEO_NO_FIELDS};
  TRY(describe(self, &timing, reader, error));
  cursor_stop(&self->cursor);
  return WEFT_OK;
}

/* ---- Setting up a codec ---- */

static int allocate_frame(AVCodecContext *codec, AVFrame *frame, int flags) {
  return delivery_allocate(&((video_decoder *)codec->opaque)->delivery, codec, frame, flags);
}

/* FFmpeg asks again, without the hardware's format, if that fails to start. The last format is software's.
 * FFmpeg would go on with that on as few threads as the hardware has, so the codec is soon opened afresh. */
static enum AVPixelFormat choose_format(AVCodecContext *codec, const enum AVPixelFormat *formats) {
  video_decoder *self = codec->opaque;
  while (formats[1] != AV_PIX_FMT_NONE && *formats != self->hardware->kind->format)
    formats++;
  if (*formats != self->hardware->kind->format)
    self->cursor.is_refused = true;
  return *formats;
}

/* Before FFmpeg 6, a decoder's threads hand each callback to the caller's unless they are told not to. */
static void allow_callbacks_anywhere(AVCodecContext *codec) {
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  codec->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#else
  (void)codec;
#endif
}

static int configure_for_reading(cursor *cursor, AVCodecContext *codec) {
  const video_hardware *hardware = ((video_decoder *)cursor)->hardware;
  allow_callbacks_anywhere(codec);
  if (!hardware) {
    codec->thread_count = 0;
    codec->get_buffer2 = allocate_frame;
    return 0;
  }
  codec->thread_count = hardware->kind->threads;
  codec->get_format = choose_format;
  return (codec->hw_device_ctx = av_buffer_ref(hardware->device)) ? 0 : AVERROR(ENOMEM);
}

/* ---- Pipes ---- */

/* The codec cannot be opened afresh once the store is known, so its frames are copied there. */
static int configure_for_pipe(cursor *cursor, AVCodecContext *codec) {
  (void)cursor;
  allow_callbacks_anywhere(codec);
  codec->thread_count = 0;
  return 0;
}

static int follow(video_decoder *self, int64_t number, damage_kind *damage) {
  return follower_go_to(&self->follower, number, damage);
}

weft_status decoder_open_pipe(const char *path, video_source *source, video_reader *reader,
                              weft_error *error) {
  TRY(create(path, reader, error));
  video_decoder *self = reader->decoder;
  self->go_to = follow;
  self->cursor.configure = configure_for_pipe;
  int result = follower_open(&self->follower, &self->cursor, path, source);
  if (result < 0)
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" has no video that can be read from a pipe (%s); send Y4M, NUT, Matroska, MPEG-TS or "
                "fragmented MP4",
                path, reason_for(result));
  return describe(self, &(video_timing){.rate = self->follower.rate, .first_time = AV_NOPTS_VALUE}, reader,
                  error);
}

/* ---- Choosing hardware ---- */

/* Pixels must not depend on the machine, so hardware gets only the codecs that every decoder must get right
 * to the bit. */
static bool is_exact(enum AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9;
}

static bool ffmpeg_has(const hardware_kind *kind, enum AVCodecID id) {
  const AVCodecHWConfig *config;
  for (int i = 0; (config = avcodec_get_hw_config(avcodec_find_decoder(id), i)); i++)
    if (config->device_type == kind->type)
      return true;
  return false;
}

/* Opens the hardware and returns NULL, or says why it cannot. */
static const char *try_kind(video_decoder *self, const hardware_kind *kind) {
  const video_store *store = self->delivery.store;
  enum AVCodecID codec = self->cursor.demuxer.stream->codecpar->codec_id;
  if (!is_exact(codec))
    return "hardware is used only for H.264, HEVC and VP9";
  if (cursor_has_side_alpha(&self->cursor))
    return "it would leave out the alpha";
  if (!ffmpeg_has(kind, codec))
    return "this FFmpeg was built without it, or is too old";
  /* FFmpeg finds the planes of such a surface in the wrong place. */
  if (kind->type == AV_HWDEVICE_TYPE_CUDA && (self->info.width | self->info.height) % 2)
    return "the size is odd";
  if (kind->type == AV_HWDEVICE_TYPE_VULKAN && !store->gpu.decodes_video)
    return "the device has no Vulkan Video";
  return hardware_open(kind, store, &self->hardware) < 0 ? kind->lack : NULL;
}

/* The first reason stands. Hardware that is absent gives none, unless it was asked for. */
static void note_refusal(video_decoder *self, const hardware_kind *kind, const char *why) {
  if (!*self->reason)
    snprintf(self->reason, sizeof self->reason, "%s: %s", kind->decoder, why);
}

static void choose_hardware(video_decoder *self) {
  const hardware_kind *kind;
  while (!self->hardware && (kind = hardware_kind_of(self->untried))) {
    const char *why = try_kind(self, kind);
    self->untried = self->choice ? WEFT_DECODER_SOFTWARE : self->untried + 1;
    if (why && self->choice)
      note_refusal(self, kind, why);
  }
}

static void give_up_hardware(video_decoder *self, int result) {
  const char *why = self->cursor.is_refused ? "it refuses this profile or size" : reason_for(result);
  note_refusal(self, self->hardware->kind, why);
  cursor_stop(&self->cursor);
  hardware_close(self->hardware);
  self->hardware = NULL;
}

/* ---- Reading ---- */

void decoder_prepare(video_decoder *self, video_store *store, weft_decoder choice) {
  self->cursor.configure = configure_for_reading;
  self->delivery.store = store;
  self->delivery.info = &self->info;
  self->choice = choice;
  self->untried = choice ? choice : WEFT_DECODER_NVDEC;
}

static int fetch(video_decoder *self, int64_t number, video_frame *to) {
  frame_release(to);
  reason_for(0); /* forgets what earlier tries have logged */
  to->damage.number = number;
  AV_TRY(self->go_to(self, number, &to->damage.kind));
  return self->hardware ? deliver_hardware(&self->delivery, self->hardware, self->cursor.frame, to)
                        : deliver_software(&self->delivery, self->cursor.frame, to);
}

static bool fetch_by_hardware(video_decoder *self, int64_t number, video_frame *to) {
  for (choose_hardware(self); self->hardware; choose_hardware(self)) {
    int result = fetch(self, number, to);
    if (result >= 0)
      return true;
    give_up_hardware(self, result);
  }
  return false;
}

static weft_status fetch_by_software(video_decoder *self, int64_t number, video_frame *to,
                                     weft_error *error) {
  const char *path = self->path;
  if (hardware_kind_of(self->choice))
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "cannot decode \"%s\" by %s; with no decoder named, software takes what hardware cannot",
                path, self->reason);
  int result = fetch(self, number, to);
  if (result >= 0 || (result == AVERROR_EOF && self->go_to == follow))
    return WEFT_OK;
  return fail(error, WEFT_BAD_FILE, NOWHERE,
              "cannot decode frame %lld of \"%s\" (%s); copy or export it again", (long long)number, path,
              reason_for(result));
}

weft_status decoder_read(video_decoder *self, int64_t number, video_frame *frame, weft_error *error) {
  if (!fetch_by_hardware(self, number, frame))
    TRY(fetch_by_software(self, number, frame, error));
  frame->route.coder = self->hardware ? self->hardware->kind->decoder : "software";
  memcpy(frame->route.reason, self->reason, sizeof self->reason);
  return WEFT_OK;
}

void decoder_close(video_decoder *self) {
  cursor_close(&self->cursor);
  seeker_close(&self->seeker);
  hardware_close(self->hardware);
  delivery_close(&self->delivery);
  free(self);
}
