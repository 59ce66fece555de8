/* The lists of accesses that later ones may conflict with. */
#include "plan/check/proof.h"

#include <string.h>

/* Of the reads by one action on one channel, whatever follows the latest follows them all. */
weft_status marks_add(proof *proof, mark **list, mark added) {
  for (mark *old = *list; old && !added.writes; old = old->next)
    if (!old->writes && old->channel == added.channel && old->action == added.action) {
      added.next = old->next;
      *old = added.time >= old->time ? added : *old;
      return WEFT_OK;
    }
  mark *slot = proof->spare_marks ? proof->spare_marks : ARENA_NEW(&proof->arena, mark, 1);
  if (!slot)
    return fail_memory(proof->error);
  proof->spare_marks = slot->next;
  added.next = *list;
  *slot = added;
  *list = slot;
  return WEFT_OK;
}

void marks_drop(proof *proof, part_state *state) {
  while (state->marks) {
    mark *dropped = state->marks;
    state->marks = dropped->next;
    dropped->next = proof->spare_marks;
    proof->spare_marks = dropped;
  }
}

static bool same_write(const mark *a, const mark *b) {
  return a->writes && a->channel == b->channel && a->time == b->time && a->action == b->action &&
         a->transition == b->transition && !memcmp(a->flushed, b->flushed, sizeof a->flushed);
}

weft_status marks_hand_on(proof *proof, mark **list, const mark *marks) {
  for (; marks; marks = marks->next) {
    if (marks->was_read || (marks->writes && *list && same_write(*list, marks)))
      continue;
    mark copy = *marks;
    copy.visible = 0;
    TRY(marks_add(proof, list, copy));
  }
  return WEFT_OK;
}
