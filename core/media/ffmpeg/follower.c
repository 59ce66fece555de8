#include "media/ffmpeg/follower.h"

#include "media/ffmpeg/rate.h"
#include "media/ffmpeg/survey.h"

/* ---- Choosing the rate ---- */

static void insert_in_order(double *times, uint32_t count, double time) {
  for (; count && times[count - 1] > time; count--)
    times[count] = times[count - 1];
  times[count] = time;
}

/* The times of the first frames, from 0. Returns how many, which is none if any has no time. */
static uint32_t peek_times(demuxer *demuxer, survey *survey, double *times) {
  uint32_t count = 0;
  for (const AVPacket *packet; (packet = demuxer_peek(demuxer));) {
    if (survey_take(survey, packet) != ROLE_FRAME)
      continue;
    if (packet->pts == AV_NOPTS_VALUE)
      return 0;
    insert_in_order(times, count++, (double)packet->pts * av_q2d(demuxer->stream->time_base));
  }
  for (uint32_t i = count; i-- > 0;)
    times[i] -= times[0];
  return count;
}

/* Looking at frames delays the first, so it is done only if the header leaves a doubt. */
static int choose_rate(follower *self) {
  demuxer *demuxer = &self->cursor->demuxer;
  double times[MOST_EARLY_PACKETS];
  survey survey;
  int result = survey_open(&survey, demuxer->stream);
  uint32_t count = result < 0 || rate_is_plain(demuxer) ? 0 : peek_times(demuxer, &survey, times);
  survey_close(&survey);
  self->rate = rate_foresee(demuxer, times, count);
  return self->rate > 0 ? result : AVERROR(ENOMEM);
}

/* ---- Numbering frames as they come ---- */

static double seconds_of(const follower *self, int64_t time) {
  return (double)time * av_q2d(self->cursor->demuxer.stream->time_base) - self->origin;
}

/* A frame with no time follows the one before, and so does one at which the clock was set anew. */
static void number_next(follower *self) {
  int64_t stamp = self->cursor->next->best_effort_timestamp;
  double following = (double)(self->coming + 1) / self->rate;
  double time = stamp == AV_NOPTS_VALUE ? following : seconds_of(self, stamp);
  if (self->coming < 0 || time < self->time || rate_is_jump(&self->cursor->demuxer, time - self->time)) {
    self->origin += time - following;
    time = following;
  }
  self->time = time;
  self->coming = rate_number(time * self->rate, self->coming);
}

static int peek(follower *self) {
  if (is_filled(self->cursor->next))
    return 0;
  AV_TRY(cursor_peek(self->cursor));
  number_next(self);
  return 0;
}

static bool is_doubted(const cursor *cursor, const AVFrame *frame) {
  return cursor->flawed_from != AV_NOPTS_VALUE && is_filled(frame) && frame->pts >= cursor->flawed_from;
}

static void step(follower *self) {
  cursor *cursor = self->cursor;
  if (is_doubted(cursor, cursor->frame) && is_key_frame(cursor->next))
    cursor->flawed_from = AV_NOPTS_VALUE;
  cursor_step(cursor);
  self->number = self->coming;
}

/* What a recording begins with, before its first key frame, is no damage. */
int follower_open(follower *self, cursor *cursor, const char *path, video_source *source) {
  *self = (follower){.cursor = cursor, .coming = -1};
  AV_TRY(demuxer_open_pipe(&cursor->demuxer, path, source));
  AV_TRY(choose_rate(self));
  AV_TRY(cursor_start(cursor));
  cursor->needs_key = true;
  AV_TRY(peek(self));
  tap_set_origin(cursor->demuxer.tap, self->origin);
  step(self);
  return 0;
}

/* A decoder that has complained may have left frames out, so a gap in the times then counts as a loss. */
static damage_kind damage_at(const follower *self, int64_t number) {
  const cursor *cursor = self->cursor;
  if (number > self->number && (cursor->flaws.has_complained || is_doubted(cursor, cursor->next)))
    return DAMAGE_LOST;
  if (cursor->is_flawed || is_doubted(cursor, cursor->frame))
    return DAMAGE_CONCEALED;
  return !is_filled(cursor->next) && demuxer_is_cut(&cursor->demuxer) ? DAMAGE_CUT : DAMAGE_NONE;
}

int follower_go_to(follower *self, int64_t number, damage_kind *damage) {
  int result;
  while ((result = peek(self)) == 0 && self->coming <= number)
    step(self);
  if (result < 0 && (result != AVERROR_EOF || number > self->number))
    return result;
  *damage = damage_at(self, number);
  return 0;
}
