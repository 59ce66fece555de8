/* Sharing the recording of a plan between threads: first the slices of passes with many draws, and then the
 * batches, several to a job, which execute those slices in order. */
#include "base/clock.h"
#include "base/trace.h"
#include "gpu/record.h"

/* Fewer draws or dispatches than this are not worth a command pool. */
enum { LEAST_SLICE = 512, LEAST_WEIGHT = 64 };

typedef struct recording {
  const gpu_lanes *lanes;
  const gpu_frame *frame;
  gpu_commands *commands;
  uint32_t first_job; /* of the round under way */
  atomic_flag failed;
  weft_error failure;
} recording;

static void add_job(gpu_commands *commands, record_job job) {
  record_job *added = LIST_ADD(&commands->arena, commands->jobs);
  if (added)
    *added = job;
}

/* Only a render pass has more than one call. */
static void cut_slices(gpu_commands *commands, const gpu_frame *frame, uint32_t width) {
  for (uint32_t step = 0; step < frame->plan->steps.count; step++) {
    const graph_pass *pass = frame->plan->steps.items[step].pass;
    uint64_t calls = pass->call_count, count = MIN(calls / LEAST_SLICE, width);
    if (count < 2 || (frame->held && !pass->desc.overlay))
      continue;
    commands->first_slices[step] = commands->jobs.count + 1;
    for (uint64_t i = 0; i < count; i++)
      add_job(commands,
              (record_job){.step = step, .first = calls * i / count, .end = calls * (i + 1) / count});
  }
}

/* About how many calls it takes to record. */
static uint32_t batch_weight(const gpu_commands *commands, const weft_plan *plan, uint32_t batch) {
  uint32_t weight = 0;
  for (uint32_t at = plan->batches.items[batch].first_group; at != PLAN_NONE;
       at = plan->groups.items[at].next)
    for (uint32_t i = plan->groups.items[at].first_step, end = i + plan->groups.items[at].step_count; i < end;
         i++)
      weight += commands->first_slices[i] ? 1 : MAX(plan->steps.items[i].pass->call_count, 1);
  return weight;
}

static void cut_batches(gpu_commands *commands, const weft_plan *plan, uint32_t width) {
  uint64_t total = 0, weight = 0;
  for (uint32_t batch = 0; batch < plan->batches.count; batch++)
    total += batch_weight(commands, plan, batch);
  for (uint32_t first = 0, end = 1; end <= plan->batches.count; end++) {
    weight += batch_weight(commands, plan, end - 1);
    if (end < plan->batches.count && weight < MAX(total / width, LEAST_WEIGHT))
      continue;
    add_job(commands, (record_job){.step = PLAN_NONE, .first = first, .end = end});
    first = end;
    weight = 0;
  }
}

static weft_status record_batches(recorder *recorder, weft_error *error) {
  for (uint32_t batch = recorder->job->first; batch < recorder->job->end; batch++)
    TRY(record_batch(recorder, batch, error));
  return WEFT_OK;
}

static void do_job(void *context, uint32_t index) {
  recording *shared = context;
  recorder recorder = {.lanes = shared->lanes,
                       .commands = shared->commands,
                       .job = &shared->commands->jobs.items[shared->first_job + index],
                       .frame = shared->frame};
  bool slice = recorder.job->step != PLAN_NONE;
  double start = clock_seconds();
  weft_error error;
  if ((slice ? record_slice : record_batches)(&recorder, &error) &&
      !atomic_flag_test_and_set(&shared->failed))
    shared->failure = error;
  trace_thread(shared->frame->trace, "record");
  trace_work(shared->frame->trace, "rebuild", slice ? "record draws" : "record batches", start, -1);
}

weft_status gpu_commands_record(const gpu_lanes *lanes, const gpu_frame *frame, workers *workers,
                                gpu_commands **commands, weft_error *error) {
  TRY(commands_create(lanes->device, frame->plan->batches.count, commands, error));
  recording shared = {.lanes = lanes, .frame = frame, .commands = *commands, .failed = ATOMIC_FLAG_INIT};
  gpu_commands *made = *commands;
  made->frame = *frame;
  made->first_slices = ARENA_NEW(&made->arena, uint32_t, frame->plan->steps.count);
  if (!made->first_slices)
    return fail_memory(error);
  cut_slices(made, frame, workers_width(workers));
  uint32_t slice_count = made->jobs.count;
  cut_batches(made, frame->plan, workers_width(workers));
  if (made->arena.failed)
    return fail_memory(error);
  workers_each(workers, slice_count, do_job, &shared);
  shared.first_job = slice_count;
  workers_each(workers, shared.failure.code ? 0 : made->jobs.count - slice_count, do_job, &shared);
  return shared.failure.code ? error_copy(error, &shared.failure) : commands_finish(made, error);
}
