/* Predictions for described devices equal times worked out by hand, and keep to the plans of random graphs.
 */
#include "plan/cost.h"
#include "plan_random.h"

#include <math.h>

static bool near(double a, double b) {
  return fabs(a - b) < 1e-6;
}

static const weft_plan_pass *pass_named(weft_prediction *prediction, uint32_t device, const char *name) {
  weft_plan *plan = weft_prediction_plan_at(prediction, device);
  for (uint32_t i = 0; weft_plan_pass_at(plan, i); i++)
    if (strcmp(weft_plan_pass_at(plan, i)->name, name) == 0)
      return weft_plan_pass_at(plan, i);
  fprintf(stderr, "there is no pass %s\n", name);
  exit(1);
}

/* The first device makes 4 MB in 1 ms. The second takes 2 ms to read it, at half the speed measured. */
static weft_status predict_relay(weft_device_rates sender, uint32_t in_flight, weft_prediction **prediction) {
  kit kit = kit_start();
  weft_view image = IMAGE(&kit, "image", 1000);
  COMPUTE(&kit, PASS("make"), COVER("stored", image));
  COMPUTE(&kit, PASS("use", .device = 2, .always = true), BIND("sampled", image));
  weft_pass_time times[] = {{.name = "make", .gpu_ms = 1}, {.name = "use", .gpu_ms = 1}};
  weft_device_rates devices[] = {sender, {.upload_gbs = 8, .speed = 0.5}};
  weft_prediction_desc desc = {.plan = {.times = times, .time_count = 2, .device_count = 2},
                               .devices = devices,
                               .frames_in_flight = in_flight};
  weft_status status = weft_prediction_create(kit.graph, &desc, prediction, NULL);
  weft_graph_destroy(kit.graph);
  return status;
}

static void check_bottleneck(const weft_prediction *prediction, uint32_t device, const char *part,
                             double ms) {
  const weft_prediction_summary *summary = weft_prediction_summarize(prediction);
  CHECK(summary->bottleneck && summary->bottleneck->device == device &&
        strcmp(summary->bottleneck->part, part) == 0);
  CHECK(near(summary->frame_ms, ms));
}

static void test_through_the_host(void) {
  weft_prediction *prediction;
  if (!CHECK(predict_relay((weft_device_rates){.download_gbs = 1}, 0, &prediction) == WEFT_OK))
    return;
  check_bottleneck(prediction, 0, "download", 4 + LAUNCH_MS);
  const weft_plan_pass *use = pass_named(prediction, 1, "use");
  double crossing_ms = 4 + 0.5 + 2 * LAUNCH_MS + 3 * HANDOFF_MS;
  CHECK(near(use->start_ms, pass_named(prediction, 0, "make")->start_ms + 1 + crossing_ms));
  CHECK(near(use->cost_ms, 2) && use->critical);
  CHECK(!weft_prediction_plan_at(prediction, 2));
  weft_prediction_destroy(prediction);
}

static void test_over_a_peer_link(void) {
  weft_prediction *prediction;
  if (!CHECK(predict_relay((weft_device_rates){.peer_gbs = {[1] = 0.5}}, 0, &prediction) == WEFT_OK))
    return;
  check_bottleneck(prediction, 1, "peer link", 8 + LAUNCH_MS);
  weft_prediction_destroy(prediction);
}

static void test_with_one_frame_in_flight(void) {
  weft_prediction *prediction;
  if (!CHECK(predict_relay((weft_device_rates){0}, 1, &prediction) == WEFT_OK))
    return;
  const weft_prediction_summary *summary = weft_prediction_summarize(prediction);
  CHECK(!summary->bottleneck && summary->frame_ms == summary->critical_ms && summary->frame_ms > 3.5);
  weft_prediction_destroy(prediction);
}

static void test_bad_rates(void) {
  const weft_device_rates bad[] = {
      {.memory_gbs = -1}, {.speed = NAN}, {.duplex_gbs = 1e-9}, {.peer_gbs = {[1] = INFINITY}}};
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    weft_prediction *prediction;
    CHECK(predict_relay(bad[i], 0, &prediction) == WEFT_BAD_VALUE && !prediction);
  }
}

/* Whether each pass starts after those that it depends on, and after the one before it on its channel. */
static bool keeps_to_plan(weft_plan *plan, double critical_ms) {
  double free_ms[CHANNEL_COUNT + 1] = {0};
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    const weft_plan_pass *pass = weft_plan_pass_at(plan, i);
    double ready_ms = free_ms[pass->channel];
    for (uint32_t j = 0; j < pass->after.count; j++) {
      const weft_plan_pass *before = weft_plan_pass_at(plan, pass->after.items[j]);
      ready_ms = MAX(ready_ms, before->start_ms + before->cost_ms);
    }
    free_ms[pass->channel] = pass->start_ms + pass->cost_ms;
    if (pass->start_ms < ready_ms || free_ms[pass->channel] > critical_ms)
      return false;
  }
  return true;
}

static void test_random_graphs(void) {
  uint32_t predicted = 0;
  for (uint32_t seed = 1; seed <= rounds(300); seed++) {
    uint64_t unused;
    weft_plan *whole = random_plan(seed, &unused);
    for (uint32_t i = 0; i < whole->graph->passes.count; i++)
      whole->graph->passes.items[i].desc.device = 1 + (seed + i * i) % 5;
    weft_prediction_desc desc = {.plan.device_count = 2 + seed % 3};
    weft_prediction *prediction;
    weft_status status = weft_prediction_create(whole->graph, &desc, &prediction, NULL);
    if (!CHECK(status == WEFT_OK || status == WEFT_UNSUPPORTED))
      fprintf(stderr, "  with seed %u\n", seed);
    for (uint32_t device = 0; !status && device < desc.plan.device_count; device++)
      CHECK(keeps_to_plan(weft_prediction_plan_at(prediction, device),
                          weft_prediction_summarize(prediction)->critical_ms));
    predicted += status == WEFT_OK;
    weft_prediction_destroy(prediction);
    weft_plan_destroy(whole);
  }
  CHECK(predicted > 100);
}

int main(void) {
  test_through_the_host();
  test_over_a_peer_link();
  test_with_one_frame_in_flight();
  test_bad_rates();
  test_random_graphs();
  return kit_summary();
}
