#include "media/scene/spread.h"

#include "media/bands.h"
#include "media/scene/report.h"

typedef struct spread_job {
  spread_work *work;
  void *context;
} spread_job;

static weft_status work_on_band(void *context, const band *band) {
  const spread_job *job = context;
  job->work(job->context, band->top, band->top + band->rows);
  return WEFT_OK;
}

void spread(uint32_t count, uint32_t stride, spread_work *work, void *context) {
  if (count <= stride) {
    work(context, 0, count);
    return;
  }
  spread_job job = {work, context};
  bands_desc desc = {.height = count, .band_rows = stride, .steps = {{work_on_band}}, .context = &job};
  weft_error error;
  if (bands_run(&desc, &error) != WEFT_OK)
    refuse("limit", "%s", error.message);
}

side_job side_job_start(void (*work)(void *context), void *context) {
  side_job job = {0};
  job.has_thread = uv_thread_create(&job.thread, work, context) == 0;
  if (!job.has_thread)
    work(context);
  return job;
}

void side_job_finish(side_job *job) {
  if (job->has_thread)
    uv_thread_join(&job->thread);
}
