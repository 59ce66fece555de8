#include "run/videos.h"

/* Counts *index down by each video of the edition, and stops at the one for which it is 0. */
static bool find_video(const edition *edition, uint32_t *index, video_report *report) {
  const groundwork *groundwork = edition_groundwork(edition);
  for (uint32_t step = 0; step < groundwork->plan->steps.count; step++) {
    const transfer *transfer = feed_transfer(groundwork->feed, step);
    const video_route *route = transfer ? transfer_route(transfer, &report->stream.file) : NULL;
    if (route && (*index)-- == 0) {
      report->route = *route;
      report->stream.pass = groundwork->plan->steps.items[step].pass->desc.name;
      return true;
    }
  }
  return false;
}

const weft_video_stream *videos_report(const team *team, uint32_t index, video_report *report) {
  weft_video_stream *stream = &report->stream;
  bool is_found = false;
  uint32_t place = 0;
  monitor_lock(team_monitor(team));
  FOR_EACH_RUNNER(each, team) {
    if (!is_found && runner_latest(each) && find_video(runner_latest(each), &index, report)) {
      is_found = true;
      stream->device = place;
    }
    place++;
  }
  monitor_unlock(team_monitor(team));
  stream->coder = report->route.coder;
  stream->path = report->route.path;
  stream->reason = report->route.reason;
  return is_found ? stream : NULL;
}
