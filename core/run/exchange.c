#include "run/exchange.h"

#include "feed/transfers/host_download.h"
#include "feed/transfers/streamed.h"

/* Where a pass of the whole graph is in one frame. */
typedef struct found_step {
  const runner *runner;
  edition *edition;
  uint32_t step;
  transfer *transfer;
} found_step;

/* PLAN_NONE if the pass is culled, or is another device's. */
static uint32_t step_of(const edition *edition, weft_pass pass) {
  const graph_share *share = &edition_graph(edition)->share;
  uint32_t index = share->whole ? share->places[pass.id - 1] : pass.id - 1;
  return index == PLAN_NONE ? PLAN_NONE : edition_groundwork(edition)->plan->step_of[index];
}

static weft_status expect_kind(const weft_graph *graph, weft_pass pass, pass_kind kind, weft_error *error) {
  static const char *const names[] = {[PASS_HOST_UPLOAD] = "an upload from the host",
                                      [PASS_HOST_DOWNLOAD] = "a download",
                                      [PASS_DECODE] = "an upload from a file"};
  if (pass.id - 1 < graph->passes.count && graph->passes.items[pass.id - 1].kind == kind)
    return WEFT_OK;
  return fail(error, WEFT_BAD_VALUE, NOWHERE, "that pass is not %s of the run's graph", names[kind]);
}

/* `number` is that of the next frame, or of the last retired. */
static weft_status find_step(const team *team, uint64_t number, weft_pass pass, pass_kind kind,
                             found_step *found, weft_error *error) {
  weft_pass_desc declared = {0};
  FOR_EACH_RUNNER(each, team) {
    if (!team_assigns(team, each, number))
      continue;
    edition *edition = number > team_retired(team) ? runner_latest(each) : runner_last_retired(each)->edition;
    const weft_graph *whole = graph_whole(edition_graph(edition));
    TRY(expect_kind(whole, pass, kind, error));
    uint32_t step = step_of(edition, pass);
    if (step != PLAN_NONE) {
      *found = (found_step){.runner = each,
                            .edition = edition,
                            .step = step,
                            .transfer = feed_transfer(edition_groundwork(edition)->feed, step)};
      return WEFT_OK;
    }
    declared = whole->passes.items[pass.id - 1].desc;
  }
  return fail(error, WEFT_BAD_VALUE, declared.origin,
              "pass \"%s\" is culled, since no output needs it; use what it uploads, or give it `always`",
              declared.name);
}

weft_status exchange_input(const team *team, weft_pass upload, weft_plane *plane, weft_error *error) {
  found_step found;
  TRY(find_step(team, team_submitted(team) + 1, upload, PASS_HOST_UPLOAD, &found, error));
  uint32_t slot = runner_next_slot(found.runner);
  edition_note_input(found.edition, slot, found.step);
  *plane = transfer_plane(found.transfer, slot);
  return WEFT_OK;
}

/* Each device that needs a file reads it for itself. */
weft_status exchange_pick(const team *team, weft_pass upload, int64_t index, weft_error *error) {
  FOR_EACH_RUNNER(each, team) {
    const edition *edition = runner_latest(each);
    TRY(expect_kind(graph_whole(edition_graph(edition)), upload, PASS_DECODE, error));
    uint32_t step = step_of(edition, upload);
    if (step != PLAN_NONE && team_assigns(team, each, team_submitted(team) + 1))
      streamed_pick(feed_transfer(edition_groundwork(edition)->feed, step), index);
  }
  return WEFT_OK;
}

weft_status exchange_save(const team *team, weft_pass download, const char *path, weft_space space,
                          const weft_picture_desc *desc, weft_error *error) {
  found_step found;
  TRY(find_step(team, team_submitted(team) + 1, download, PASS_HOST_DOWNLOAD, &found, error));
  return host_download_save(found.transfer, runner_next_slot(found.runner), path, space, desc, error);
}

/* With no slot free, the last retired frame's has been given to another. */
weft_status exchange_output(const team *team, weft_pass download, weft_plane *plane, weft_error *error) {
  found_step found;
  if (!team_retired(team) || !team_has_free_slot(team))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "no finished frame is at hand; wait for one first");
  TRY(find_step(team, team_retired(team), download, PASS_HOST_DOWNLOAD, &found, error));
  const frame_slot *slot = runner_last_retired(found.runner)->slot;
  if (slot->skipped[found.step])
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "the last finished frame skipped its outputs; run one that has them");
  *plane = transfer_plane(found.transfer, slot->number);
  return WEFT_OK;
}
