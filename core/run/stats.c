/* How long frames and passes take. */
#include "run/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void stats_count_frame(weft_run *team, uint64_t number) {
  run_stats *stats = &team->stats;
  size_t at = stats->summary.frames++ % STATS_WINDOW;
  double start = INFINITY, end = stats->last_end, cpu_seconds = 0;
  FOR_EACH_RUNNER(each, team)
    if (runner_works_on(each, number)) {
      start = fmin(start, each->shown.submitted_at);
      end = fmax(end, each->shown.ended_at);
      cpu_seconds += each->shown.cpu_seconds;
    }
  const runner *first = *team->runners;
  stats->frame_ms[at] =
      (float)((first->pacing.pacer ? first->shown.gpu_seconds : end - fmax(start, stats->last_end)) * 1e3);
  stats->cpu_ms[at] = (float)(cpu_seconds * 1e3);
  stats->last_end = end;
}

void stats_count_passes(const frame *frame) {
  if (!frame->slot->timer)
    return;
  uint32_t count = frame->edition->plan->steps.count;
  gpu_timer_fetch(frame->slot->timer, 0, count);
  for (uint32_t i = 0; i < count; i++) {
    double ms = gpu_timer_ms(frame->slot->timer, i);
    frame->edition->clocks[i].total_ms += fmax(ms, 0);
    frame->edition->clocks[i].count += ms >= 0;
  }
}

static int ascending(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static weft_spread spread_of(const float *window, uint64_t frames) {
  float sorted[STATS_WINDOW];
  size_t count = MIN(frames, STATS_WINDOW);
  if (!count)
    return (weft_spread){0};
  qsort(memcpy(sorted, window, count * sizeof *sorted), count, sizeof *sorted, ascending);
  return (weft_spread){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                       sorted[(count * 99 + 99) / 100 - 1]};
}

const weft_stats *weft_run_stats(weft_run *run) {
  weft_stats *summary = &run->stats.summary;
  summary->device = gpu_device_name((*run->runners)->device);
  summary->frame_ms = spread_of(run->stats.frame_ms, summary->frames);
  summary->cpu_ms = spread_of(run->stats.cpu_ms, summary->frames);
  summary->pipelines = summary->pipeline_compiles = 0;
  FOR_EACH_RUNNER(each, run) {
    summary->pipelines += each->pipelines.created;
    summary->pipeline_compiles += each->pipelines.compiled;
  }
  return summary;
}

const weft_pass_time *weft_run_pass_time(weft_run *run, uint32_t index) {
  FOR_EACH_RUNNER(each, run) {
    uint32_t count = each->latest ? each->latest->plan->steps.count : 0;
    if (index >= count) {
      index -= count;
      continue;
    }
    const plan_step *step = &each->latest->plan->steps.items[index];
    pass_clock clock = each->latest->clocks[index];
    run->stats.pass = (weft_pass_time){step->pass->desc.name, (weft_channel)(step->channel + 1),
                                       clock.count ? clock.total_ms / (double)clock.count : -1, each->place};
    return &run->stats.pass;
  }
  return NULL;
}
