/* Every allocation of declaring, splitting, planning, proving and reporting a graph fails in turn, those
 * within an arena's blocks too. Each must end in `limit`; the sanitizers see to leaks and stray pointers. */
#include "allocations.h"
#include "plan_kit.h"
#include "weft/predict.h"

WRAP(void *, arena_alloc, arena *arena, size_t count, size_t size) {
  return allocation_fails() ? (arena->failed = true, NULL) : real_arena_alloc(arena, count, size);
}

WRAP(void *, arena_copy, arena *arena, const void *items, size_t count, size_t size) {
  return allocation_fails() ? (arena->failed = true, NULL) : real_arena_copy(arena, items, count, size);
}

WRAP(bool, arena_grow, arena *arena, void *items, uint32_t *capacity, size_t size) {
  return allocation_fails() ? !(arena->failed = true) : real_arena_grow(arena, items, capacity, size);
}

static const char FILTER[] =
    "#version 460\n"
    "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;\n"
    "uniform sampler2D from; layout(rgba16f) writeonly uniform image2D to; uniform float gain;\n"
    "void main() { imageStore(to, ivec2(gl_GlobalInvocationID), gain * texture(from, vec2(0))); }";
static const char VERTEX[] = "#version 460\nvoid main() { gl_Position = vec4(0); }";
static const char FRAGMENT[] =
    "#version 460\nuniform sampler2D from; out vec4 c; void main() { c = texture(from, vec2(0)); }";

static weft_view image(weft_graph *graph, const char *name, uint32_t mips) {
  return (weft_view){.resource = weft_graph_image(
                         graph, &(weft_image_desc){name, 64, 64, .mips = mips, .origin = WEFT_HERE})};
}

static void filter(weft_graph *graph, weft_shader shader, weft_pass_desc pass, weft_view from, weft_view to) {
  weft_bind binds[] = {
      {"from", .view = from}, {"to", to, .covers = true}, {"gain", .numbers = &(double){2}, .count = 1}};
  weft_graph_compute(
      graph, &(weft_compute_desc){
                 pass, shader, binds, 3, {64, 64, 1}, .per_pixel = true, .has_reach = true, .reach = 1});
}

static void declare(weft_graph *graph) {
  weft_shader compute = weft_graph_shader(graph, &(weft_shader_desc){.compute = FILTER});
  weft_shader draw = weft_graph_shader(graph, &(weft_shader_desc){.vertex = VERTEX, .fragment = FRAGMENT});
  weft_view in = image(graph, "in", 1), a = image(graph, "a", 1), b = image(graph, "b", 1),
            c = image(graph, "c", 3);
  weft_event event = weft_graph_event(graph, &(weft_event_desc){.name = "event"});
  weft_graph_load(
      graph, &(weft_load_desc){{.name = "load", .signals = &event, .signal_count = 1}, in, .file = "file"});
  filter(graph, compute, (weft_pass_desc){.name = "first"}, in, a);
  filter(graph, compute, (weft_pass_desc){.name = "second"}, a, b);
  filter(graph, compute, (weft_pass_desc){.name = "culled"}, a, image(graph, "unused", 1));
  weft_bind from = {"from", .view = previous_of(b)};
  weft_graph_render(
      graph, &(weft_render_desc){{"draw", .waits = &(weft_wait){event, 0}, .wait_count = 1, .device = 2},
                                 draw,
                                 &from,
                                 1,
                                 &c,
                                 1,
                                 .draws = &(weft_draw){.vertices = 3},
                                 .draw_count = 1});
  weft_graph_blit(graph, &(weft_blit_desc){{.name = "mips"}, .to = c, .mips = true});
  weft_graph_download(graph, &(weft_download_desc){{.name = "out"}, mip_of(c, 2)});
}

static weft_status attempt_plan(weft_compiler *compiler, const weft_plan_desc *desc, weft_error *error) {
  weft_graph *graph;
  weft_plan *plan = NULL;
  weft_status status = weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, error);
  if (!status)
    declare(graph);
  status = status ? status : weft_plan_create(graph, desc, &plan, error);
  status = status ? status : weft_plan_check(plan, error);
  for (uint32_t i = 0; !status && weft_plan_pass_at(plan, i); i++)
    CHECK(*weft_plan_pass_at(plan, i)->name && weft_plan_pass_at(plan, i)->reason);
  for (uint32_t i = 0; !status && weft_plan_warning_at(plan, i); i++)
    CHECK(*weft_plan_warning_at(plan, i)->message);
  weft_plan_destroy(plan);
  weft_graph_destroy(graph);
  return status;
}

static weft_status attempt_prediction(weft_compiler *compiler, const weft_plan_desc *desc,
                                      weft_error *error) {
  weft_graph *graph;
  TRY(weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, error));
  declare(graph);
  weft_prediction *prediction;
  weft_status status =
      weft_prediction_create(graph, &(weft_prediction_desc){.plan = *desc}, &prediction, error);
  CHECK(status ? !prediction : weft_prediction_summarize(prediction)->frame_ms > 0);
  weft_prediction_destroy(prediction);
  weft_graph_destroy(graph);
  return status;
}

typedef weft_status attempt_function(weft_compiler *compiler, const weft_plan_desc *desc, weft_error *error);

static void fail_each_allocation(attempt_function *attempt, weft_compiler *compiler,
                                 const weft_plan_desc *desc) {
  weft_error error;
  doomed_allocation = 0;
  kit_require(attempt(compiler, desc, &error), &error);
  long refused = 0;
  do {
    allocations = 0;
    doomed_allocation++;
    weft_status status = attempt(compiler, desc, &error);
    if (!CHECK(status == WEFT_OK || status == WEFT_LIMIT))
      fprintf(stderr, "  at allocation %ld: %s\n", (long)doomed_allocation, error.message);
    refused += status == WEFT_LIMIT;
  } while (allocations >= doomed_allocation);
  CHECK(refused > 100);
}

int main(void) {
  weft_compiler *compiler;
  weft_error error;
  kit_require(weft_compiler_create(NULL, &compiler, &error), &error);
  const weft_plan_desc descs[] = {{0},
                                  {.serial = true},
                                  {.device_count = 2, .device = 1},
                                  {.device_count = 3, .split = WEFT_SPLIT_QUEUE}};
  for (size_t i = 0; i < COUNT_OF(descs); i++)
    fail_each_allocation(attempt_plan, compiler, &descs[i]);
  fail_each_allocation(attempt_prediction, compiler, &(weft_plan_desc){.device_count = 2});
  weft_compiler_destroy(compiler);
  return check_summary();
}
