#include "media/ffmpeg/seeker.h"

/* From the start of the file, which not every container can seek to. */
static int restart(seeker *self) {
  cursor_stop(self->cursor);
  demuxer_close(&self->cursor->demuxer);
  self->held = -1;
  self->entered = -1;
  self->counted = 0;
  AV_TRY(demuxer_open(&self->cursor->demuxer, self->path));
  return cursor_start(self->cursor);
}

/* Negative, 0 or positive as the cursor's next frame is before, at or after the place. */
static int compare_next(const seeker *self, int64_t place) {
  int64_t next = self->index.untimed ? self->counted : self->cursor->next->pts;
  int64_t wanted = self->index.untimed ? place : self->index.frames.items[place].shown;
  return (next > wanted) - (next < wanted);
}

/* A frame that does not come has been lost if the decoder has complained. Else its packet only says that
 * nothing has changed. But a decoder may also drop a sound frame soon after a seek, so that is a failure. */
static int decode_place(seeker *self, int64_t place) {
  cursor *cursor = self->cursor;
  int order = -1;
  while (order < 0) {
    int result = cursor_peek(cursor);
    if (result < 0 && result != AVERROR_EOF)
      return result;
    order = result < 0 ? 1 : compare_next(self, place);
    if (order <= 0) {
      cursor_step(cursor);
      self->counted++;
    }
  }
  self->is_missing = order > 0;
  if (self->is_missing && self->entered >= 0 && self->entered >= index_key_before(&self->index, place))
    return AVERROR_INVALIDDATA;
  if (self->is_missing && cursor->flaws.has_complained)
    flaws_note_loss(&cursor->flaws);
  return 0;
}

/* Fails if no frame comes at that place or before it. */
static int decode_until(seeker *self, int64_t from, int64_t place) {
  self->held = INT64_MAX;
  for (int64_t each = from; each <= place; each++)
    AV_TRY(decode_place(self, each));
  if (!is_filled(self->cursor->frame))
    return AVERROR_INVALIDDATA;
  self->held = place;
  return 0;
}

/* If a video's first frames are lost, the first that is not stands in for them. */
static int decode_from_start(seeker *self, int64_t place) {
  cursor *cursor = self->cursor;
  AV_TRY(restart(self));
  int result = decode_until(self, 0, place);
  if (result != AVERROR_INVALIDDATA || cursor->codec->hw_device_ctx || !is_filled(cursor->next))
    return result;
  self->held = place;
  return av_frame_ref(cursor->frame, cursor->next);
}

/* Frames before the place's own key frame may need what the seek leaves out, and are not looked for. */
static int decode_from_key(seeker *self, int64_t key, int64_t place) {
  const frame_index *index = &self->index;
  int64_t own_time = index->keys.items[index_key_before(index, place)].shown;
  int64_t from = place;
  while (from > 0 && index->frames.items[from - 1].shown >= own_time)
    from--;
  self->held = INT64_MAX;
  self->entered = key;
  AV_TRY(cursor_seek(self->cursor, index->keys.items[key].decoded));
  return decode_until(self, from, place);
}

/* Containers differ in which time they seek by, and may land late; then an earlier key frame is tried. */
static int go_to_place(seeker *self, int64_t place) {
  const frame_index *index = &self->index;
  AV_TRY(self->cursor->codec ? 0 : restart(self));
  int64_t key = index_key_before(index, place);
  if (place == self->held)
    return 0;
  if (place > self->held && (place == self->held + 1 || key <= index_key_before(index, MAX(self->held, 0))) &&
      decode_until(self, self->held + 1, place) == 0)
    return 0;
  for (int64_t back = 1; key > 0 && !self->cursor->is_refused; key -= back, back *= 2)
    if (decode_from_key(self, key, place) == 0)
      return 0;
  return self->cursor->is_refused ? AVERROR(ENOTSUP) : decode_from_start(self, place);
}

int seeker_go_to(seeker *self, int64_t number, damage_kind *damage) {
  const frame_index *index = &self->index;
  const cursor *cursor = self->cursor;
  AV_TRY(go_to_place(self, index_place(index, number)));
  if (self->is_missing && cursor->flaws.has_complained)
    *damage = DAMAGE_LOST;
  else if (cursor->is_flawed || index_is_flawed(index, number))
    *damage = DAMAGE_CONCEALED;
  else
    *damage = index->is_cut && number == index->length - 1 ? DAMAGE_CUT : DAMAGE_NONE;
  return 0;
}

/* One packet may be too little: half of an interlaced frame, or a frame that an edit list leaves out. */
int seeker_open(seeker *self, cursor *cursor, const char *path) {
  self->cursor = cursor;
  self->path = path;
  AV_TRY(demuxer_open(&cursor->demuxer, path));
  AV_TRY(index_frames(&cursor->demuxer, &self->index));
  AV_TRY(restart(self));
  return cursor_sample(cursor) == 0 ? 0 : decode_from_start(self, 0);
}

void seeker_close(seeker *self) {
  arena_free(&self->index.arena);
}
