#include "media/ffmpeg/rate.h"

#define NTSC(rate) ((rate)*1000.0 / 1001)

/* Those that cameras and editors use. */
static const double USUAL[] = {10,       12, 12.5, NTSC(15), 15, 20, NTSC(24), 24,        25,  NTSC(30), 30,
                               NTSC(48), 48, 50,   NTSC(60), 60, 90, 100,      NTSC(120), 120, 240};

/* Matroska and FLV round times to this many seconds, and a file that is made from one keeps those times. */
#define COARSEST_TICK 0.001

/* A stretch of this many frames shows a rate through any jitter, and through the cadence of a pulldown. */
enum { WINDOW = 8 };

/* A claim above this may be a count of fields. */
enum { MOST_PLAIN_RATE = 30 };

typedef struct timeline {
  const double *times;
  uint32_t count;
  double tick; /* the most by which rounding has moved one time against another */
} timeline;

static double rate_of(AVRational rate) {
  return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
}

static bool is_near(double rate, double other, double share) {
  return fabs(rate - other) <= share * other;
}

/* The nearest usual rate, if that is within this share of it; else 0. */
static double usual_near(double rate, double share) {
  double nearest = USUAL[0];
  for (size_t i = 1; i < COUNT_OF(USUAL); i++)
    nearest = fabs(USUAL[i] - rate) < fabs(nearest - rate) ? USUAL[i] : nearest;
  return is_near(rate, nearest, share) ? nearest : 0;
}

static double usual_above(double rate) {
  size_t i = 0;
  while (USUAL[i] <= rate && i + 1 < COUNT_OF(USUAL))
    i++;
  return USUAL[i];
}

double rate_claimed(const demuxer *demuxer) {
  double rate = rate_of(av_guess_frame_rate(demuxer->format, demuxer->stream, NULL));
  double usual = usual_near(rate, 1e-4);
  return usual > 0 ? usual : rate > 0 ? rate : 25;
}

/* The claims of H.264 may count fields, even in a stream that has none. */
bool rate_is_plain(const demuxer *demuxer) {
  const AVCodecParameters *about = demuxer->stream->codecpar;
  double claimed = rate_claimed(demuxer);
  return usual_near(claimed, 0) > 0 && is_near(rate_of(demuxer->stream->avg_frame_rate), claimed, 1e-4) &&
         (about->codec_id != AV_CODEC_ID_H264 || claimed <= MOST_PLAIN_RATE);
}

/* Near the middle between two numbers, rounding alone would drop and repeat frames by turns. */
int64_t rate_number(double place, int64_t before) {
  if (fabs(place - (double)(before + 1)) < 0.5625)
    return before + 1;
  return MAX(before, llround(fmin(fmax(place, 0), INT32_MAX)));
}

bool rate_is_jump(const demuxer *demuxer, double seconds) {
  return demuxer->format->iformat->flags & AVFMT_TS_DISCONT && fabs(seconds) > JUMP_SECONDS;
}

/* ---- Frames that lie on a grid, though some may be left out ---- */

/* How far the frames are from the grid of this rate, in frames; infinite if they do not lie on it. They also
 * lie on that of any multiple of their rate, so many must be neighbours, or else several in a row. */
static double misfit(const timeline *line, double rate) {
  uint32_t by_step[WINDOW + 1] = {0};
  uint32_t commonest = 0;
  uint32_t streak = 0;
  bool has_streak = false;
  double worst = 0;
  for (uint32_t i = 1; i < line->count; i++) {
    double place = line->times[i] * rate;
    double step = round(place) - round(line->times[i - 1] * rate);
    worst = fmax(worst, fabs(place - round(place)));
    if (step < 1 || worst > fmin(1.01 * line->tick * rate, 0.34))
      return INFINITY;
    streak = step == 1 ? streak + 1 : 0;
    has_streak |= streak >= WINDOW / 2;
    if (step <= WINDOW && ++by_step[(int)step] > commonest)
      commonest++;
  }
  return has_streak || (by_step[1] && by_step[1] * 10 >= commonest) ? worst : INFINITY;
}

/* 0 if there is none. A mean that is close to a usual rate is that of a camera whose clock drifts. */
static double grid_rate(const timeline *line, const demuxer *demuxer) {
  double claims[] = {rate_claimed(demuxer), rate_of(demuxer->stream->r_frame_rate)};
  for (size_t i = 0; i < COUNT_OF(claims); i++)
    if (isfinite(misfit(line, claims[i])))
      return claims[i];
  double best = 0;
  double least = INFINITY;
  for (size_t i = 0; i < COUNT_OF(USUAL); i++) {
    double off = misfit(line, USUAL[i]);
    best = off < least ? USUAL[i] : best;
    least = fmin(off, least);
  }
  double means[] = {rate_of(demuxer->stream->avg_frame_rate),
                    (line->count - 1) / line->times[line->count - 1]};
  for (size_t i = 0; best == 0 && i < COUNT_OF(means); i++)
    if (usual_near(means[i], 0.02) == 0 && isfinite(misfit(line, means[i])))
      best = means[i];
  return best;
}

/* A phone may keep to 29.99 exactly. That is called 30, if no frame's number depends on it. */
static double nominal(double rate, double seconds) {
  double usual = usual_near(rate, 0.002);
  return usual > 0 && fabs(usual - rate) * seconds < 0.25 ? usual : rate;
}

/* ---- Frames that come when they please ---- */

static int shorter(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The rate of its quick stretches, which is the one that a camera was set to. 0 if memory ran out. */
static double sustained_rate(const timeline *line) {
  uint32_t window = MIN(WINDOW, line->count - 1);
  uint32_t count = line->count - window;
  double *spans = malloc(count * sizeof *spans);
  if (!spans)
    return 0;
  for (uint32_t i = 0; i < count; i++)
    spans[i] = line->times[i + window] - line->times[i];
  qsort(spans, count, sizeof *spans, shorter);
  /* A stretch that lacks a frame is an eighth longer. */
  double quick = spans[count / 10];
  double seconds = 0;
  uint32_t frames = 0;
  for (uint32_t i = 0; i < count; i++)
    if (is_near(spans[i], quick, 0.1)) {
      seconds += spans[i];
      frames += window;
    }
  free(spans);
  return frames / fmax(seconds, COARSEST_TICK);
}

static bool drops_many(const timeline *line, double rate) {
  uint32_t dropped = 0;
  int64_t before = 0;
  for (uint32_t i = 1; i < line->count; i++) {
    int64_t number = rate_number(line->times[i] * rate, before);
    dropped += number == before;
    before = number;
  }
  return dropped * 10 > line->count;
}

/* The nearest usual rate, or 0. An uneven clip is called 29.97 and not 30 only if it measures that closely,
 * or claims to be. */
static double set_rate(double sustained, double claimed) {
  double rate = usual_near(sustained, 0.04);
  bool is_borne_out = rate == claimed || is_near(sustained, rate, 3e-4);
  return is_near(rate, round(rate), 0.002) && !is_borne_out ? round(rate) : rate;
}

/* A recording of a screen may have only short bursts of frames, between long rests. */
static double loose_rate(const timeline *line, double claimed) {
  double sustained = sustained_rate(line);
  double rate = set_rate(sustained, claimed);
  if (sustained == 0 || rate >= NTSC(24))
    return rate;
  rate = rate > 0 ? rate : usual_above(sustained);
  while (rate < 60 && drops_many(line, rate))
    rate = usual_above(rate);
  return rate;
}

double rate_choose(const demuxer *demuxer, const double *times, uint32_t count) {
  if (count < 2 || times[count - 1] <= 0)
    return rate_claimed(demuxer);
  timeline line = {times, count, fmax(av_q2d(demuxer->stream->time_base), COARSEST_TICK)};
  double rate = grid_rate(&line, demuxer);
  return rate > 0 ? nominal(rate, times[count - 1]) : loose_rate(&line, rate_claimed(demuxer));
}

/* A phone in the dark may begin at half its rate. */
double rate_foresee(const demuxer *demuxer, const double *times, uint32_t count) {
  double seen = rate_choose(demuxer, times, count);
  double claimed = usual_near(rate_claimed(demuxer), 0);
  return seen > 0 && claimed > 1.1 * seen && claimed <= MOST_PLAIN_RATE ? claimed : seen;
}
