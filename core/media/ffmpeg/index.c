#include "media/ffmpeg/index.h"

#include "media/ffmpeg/rate.h"
#include "media/ffmpeg/survey.h"

/* ---- Listing the frames, as they are decoded ---- */

static void add(frame_index *index, coded_frame frame, bool is_key, bool is_shown) {
  coded_frame *added = is_shown ? LIST_ADD(&index->arena, index->frames) : NULL;
  key_frame *key = is_key ? LIST_ADD(&index->arena, index->keys) : NULL;
  if (added)
    *added = frame;
  if (key)
    *key = (key_frame){frame.shown, frame.decoded == AV_NOPTS_VALUE ? frame.shown : frame.decoded};
}

/* Files of key frames alone are huge, and their container's own index is enough. */
static bool index_is_enough(const demuxer *demuxer) {
  const AVStream *stream = demuxer->stream;
  const AVCodecDescriptor *about = avcodec_descriptor_get(stream->codecpar->codec_id);
  return about && about->props & AV_CODEC_PROP_INTRA_ONLY && strstr(demuxer->format->iformat->name, "mov") &&
         stream->nb_frames > 0 && stream->nb_frames == avformat_index_get_entries_count(stream);
}

static void list_entries(const demuxer *demuxer, frame_index *index) {
  for (int i = 0; i < demuxer->stream->nb_frames && !index->is_cut; i++) {
    const AVIndexEntry *entry = avformat_index_get_entry(demuxer->stream, i);
    index->is_cut = demuxer_lacks(demuxer, entry);
    if (!index->is_cut)
      add(index, (coded_frame){.shown = entry->timestamp, .decoded = entry->timestamp}, true,
          !(entry->flags & AVINDEX_DISCARD_FRAME));
  }
}

/* Where two transport streams are joined, their counters jump, and FFmpeg doubts the last packets of the
 * first. A joint shows by its clock going back at a key frame. */
static void forgive_joint(const demuxer *demuxer, const AVPacket *key, frame_index *index) {
  coded_frame *frames = index->frames.items;
  uint32_t count = index->frames.count;
  bool is_joint = demuxer->format->iformat->flags & AVFMT_TS_DISCONT && count > 2 &&
                  key->dts != AV_NOPTS_VALUE && key->dts < frames[count - 1].decoded;
  if (is_joint && !frames[count - 3].is_flawed)
    frames[count - 1].is_flawed = frames[count - 2].is_flawed = false;
}

/* A flaw lasts until the next key frame. A frame that the end of the file has cut short is left out. */
static void list_packets(demuxer *demuxer, survey *survey, AVPacket *packet, frame_index *index) {
  bool is_flawed = false;
  bool ends_in_part = false;
  for (; !index->arena.failed && demuxer_read(demuxer, packet); av_packet_unref(packet)) {
    packet_role role = survey_take(survey, packet);
    bool is_key = packet->flags & AV_PKT_FLAG_KEY && role != ROLE_SECOND_FIELD;
    bool is_corrupt = packet->flags & AV_PKT_FLAG_CORRUPT;
    bool is_shown = role == ROLE_FRAME && !(packet->flags & AV_PKT_FLAG_DISCARD);
    if (is_key)
      forgive_joint(demuxer, packet, index);
    is_flawed = is_corrupt || (!is_key && (is_flawed || demuxer->follows_loss));
    ends_in_part = is_corrupt && is_shown;
    coded_frame frame = {.shown = packet->pts,
                         .decoded = packet->dts,
                         .duration = packet->duration,
                         .is_flawed = is_flawed,
                         .follows_loss = is_flawed || demuxer->follows_loss};
    add(index, frame, is_key, is_shown);
  }
  index->frames.count -= ends_in_part && index->frames.count > 1;
  index->is_cut = demuxer_is_cut(demuxer);
  index->untimed = survey->is_misordered;
  index->fields = survey->fields;
}

static int list_frames(demuxer *demuxer, frame_index *index) {
  if (index_is_enough(demuxer)) {
    list_entries(demuxer, index);
    return 0;
  }
  survey survey;
  AVPacket *packet = av_packet_alloc();
  int result = survey_open(&survey, demuxer->stream);
  if (result >= 0 && packet)
    list_packets(demuxer, &survey, packet, index);
  else if (result >= 0)
    result = AVERROR(ENOMEM);
  av_packet_free(&packet);
  survey_close(&survey);
  return result;
}

/* ---- Putting them in the order in which they are shown ---- */

static int earlier(const void *a, const void *b) {
  int64_t first = ((const coded_frame *)a)->shown;
  int64_t second = ((const coded_frame *)b)->shown;
  return (first > second) - (first < second);
}

/* Frames that do not say when they are shown take the times at which they are decoded, in order. Returns
 * whether those, or their own, run on from the start to the end. */
static bool find_clock(frame_index *index) {
  coded_frame *frames = index->frames.items;
  bool lacks_times = false;
  for (uint32_t i = 0; i < index->frames.count; i++)
    lacks_times |= frames[i].shown == AV_NOPTS_VALUE;
  bool runs_on = true;
  int64_t latest = AV_NOPTS_VALUE;
  for (uint32_t i = 0; i < index->frames.count; i++) {
    frames[i].shown = lacks_times ? frames[i].decoded : frames[i].shown;
    runs_on &= frames[i].shown != AV_NOPTS_VALUE;
  }
  for (uint32_t i = 0; !lacks_times && i < index->keys.count; i++) {
    runs_on &= index->keys.items[i].shown >= latest;
    latest = index->keys.items[i].shown;
  }
  index->untimed |= lacks_times || !runs_on;
  return runs_on;
}

/* Returns whether their times tell how long each is shown. */
static bool sort(frame_index *index) {
  if (!find_clock(index))
    return false;
  qsort(index->frames.items, index->frames.count, sizeof(coded_frame), earlier);
  /* What is shown before the first key frame, as in a cut recording, cannot be decoded. */
  while (!index->untimed && index->keys.count && index->frames.count > 1 &&
         index->frames.items->shown < index->keys.items->shown) {
    index->frames.items++;
    index->frames.count--;
  }
  uint32_t twins = 0;
  for (uint32_t i = 1; i < index->frames.count; i++)
    twins += index->frames.items[i].shown == index->frames.items[i - 1].shown;
  index->untimed |= twins > 0;
  return twins * 10 <= index->frames.count;
}

/* ---- Numbering them ---- */

static void number_in_turn(const demuxer *demuxer, frame_index *index) {
  for (uint32_t i = 0; i < index->frames.count; i++)
    index->frames.items[i].number = i;
  index->rate = rate_claimed(demuxer);
  index->length = index->frames.count;
}

/* In seconds from the first, with any jump of the clock taken out. */
static void measure(const demuxer *demuxer, const frame_index *index, double *times) {
  const coded_frame *frames = index->frames.items;
  double tick = av_q2d(demuxer->stream->time_base);
  double origin = (double)frames->shown * tick;
  times[0] = 0;
  for (uint32_t i = 1; i < index->frames.count; i++) {
    double step = (double)frames[i].shown * tick - origin - times[i - 1];
    if (rate_is_jump(demuxer, step))
      origin += step - 1 / rate_claimed(demuxer);
    times[i] = (double)frames[i].shown * tick - origin;
  }
}

/* The last frame of a constant rate is one frame, whatever its duration says. */
static int number_by_time(const demuxer *demuxer, frame_index *index) {
  coded_frame *frames = index->frames.items;
  uint32_t last = index->frames.count - 1;
  double *times = malloc(index->frames.count * sizeof *times);
  if (!times)
    return AVERROR(ENOMEM);
  measure(demuxer, index, times);
  index->rate = rate_choose(demuxer, times, index->frames.count);
  for (uint32_t i = 1; i <= last; i++)
    frames[i].number = rate_number(times[i] * index->rate, frames[i - 1].number);
  double end = times[last] + (double)frames[last].duration * av_q2d(demuxer->stream->time_base);
  index->length = frames[last].number + 1;
  if (frames[last].number != last)
    index->length = MAX(index->length, rate_number(end * index->rate, frames[last].number));
  free(times);
  return index->rate > 0 ? 0 : AVERROR(ENOMEM);
}

/* One spoilt time could make a clip days long. */
static bool has_true_clock(const demuxer *demuxer, const frame_index *index) {
  const AVFormatContext *format = demuxer->format;
  const coded_frame *frames = index->frames.items;
  double ticks = (double)frames[index->frames.count - 1].shown - (double)frames->shown;
  double claimed = (double)format->duration / AV_TIME_BASE;
  bool is_absurd = format->duration_estimation_method == AVFMT_DURATION_FROM_STREAM && claimed > 0 &&
                   ticks * av_q2d(demuxer->stream->time_base) > 2 * claimed + 60;
  return !(format->iformat->flags & AVFMT_NOTIMESTAMPS) && !is_absurd;
}

int index_frames(demuxer *demuxer, frame_index *index) {
  AV_TRY(list_frames(demuxer, index));
  if (index->arena.failed || !index->frames.count)
    return index->arena.failed ? AVERROR(ENOMEM) : AVERROR_INVALIDDATA;
  if (sort(index) && has_true_clock(demuxer, index))
    return number_by_time(demuxer, index);
  number_in_turn(demuxer, index);
  return 0;
}

/* ---- Looking them up ---- */

int64_t index_place(const frame_index *index, int64_t number) {
  int64_t low = 0;
  int64_t high = index->frames.count;
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    *(index->frames.items[middle].number <= number ? &low : &high) = middle;
  }
  return low;
}

int64_t index_key_before(const frame_index *index, int64_t place) {
  int64_t low = -1;
  int64_t high = index->untimed ? 0 : index->keys.count;
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    *(index->keys.items[middle].shown <= index->frames.items[place].shown ? &low : &high) = middle;
  }
  return low;
}

bool index_is_flawed(const frame_index *index, int64_t number) {
  int64_t place = index_place(index, number);
  const coded_frame *frame = &index->frames.items[place];
  return frame->is_flawed ||
         (number > frame->number && place + 1 < index->frames.count && frame[1].follows_loss);
}
