/* weft-bench-planning: how long graphs take to declare and plan from C, and how tightly they are packed.
 *
 * In a chain, pass i writes a new 1920x1080 image and reads image i-1 and one of the 16 before. A mixed chain
 * varies each image's size and format. A wide graph is 32 such chains, declared in turn and then gathered. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <weft/weft.h>

enum { BRANCHES = 32, REACH = 16, MOST_ROUNDS = 301, MIXED_GRAPHS = 50, MOST_PASSES = 100000 };

typedef struct shape {
  const char *name;
  uint32_t branches;
  bool mixed;
} shape;

static const shape CHAIN = {"chain", 1, false}, MIXED = {"mixed", 1, true}, WIDE = {"wide", BRANCHES, false};

static const char SHADER[] = "#version 450\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
                             "uniform sampler2D a, b; writeonly uniform image2D to;\n"
                             "void main() { ivec2 p = ivec2(gl_GlobalInvocationID);\n"
                             "  imageStore(to, p, texelFetch(a, p, 0) + texelFetch(b, p, 0)); }";
static const char FIRST_SHADER[] = "#version 450\nwriteonly uniform image2D to;\n"
                                   "void main() { imageStore(to, ivec2(gl_GlobalInvocationID), vec4(1)); }";

static weft_compiler *compiler;
static weft_error error;
static char names[MOST_PASSES + BRANCHES][12];
static weft_view images[MOST_PASSES];

static void need(weft_status status) {
  if (status == WEFT_OK)
    return;
  fprintf(stderr, "error[%s]: %s\n", weft_status_name(status), error.message);
  exit(1);
}

static uint32_t xorshift(uint32_t *state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return *state;
}

static weft_view add_image(weft_graph *graph, const char *name, uint32_t *mix) {
  static const weft_format formats[] = {WEFT_FORMAT_R8, WEFT_FORMAT_RGBA8, WEFT_FORMAT_RGBA16F};
  uint32_t shift = mix ? xorshift(mix) % 3 : 0;
  weft_image_desc desc = {.name = name,
                          .width = 1920 >> shift,
                          .height = 1080 >> shift,
                          .format = formats[mix ? xorshift(mix) % 3 : 1]};
  return (weft_view){.resource = weft_graph_image(graph, &desc)};
}

/* With no `a` it is the first of a chain. */
static weft_view add_pass(weft_graph *graph, const char *name, uint32_t *mix, weft_view a, weft_view b) {
  weft_bind binds[] = {{.name = "to", .view = add_image(graph, name, mix), .covers = true},
                       {.name = "a", .view = a},
                       {.name = "b", .view = b}};
  weft_graph_compute(graph, &(weft_compute_desc){.pass.name = name,
                                                 .shader = {a.resource.id ? 1 : 2},
                                                 .binds = binds,
                                                 .bind_count = a.resource.id ? 3 : 1});
  return binds[0].view;
}

static weft_plan *declare_and_plan(shape shape, uint32_t passes, uint32_t seed) {
  weft_graph *graph;
  weft_plan *plan;
  uint32_t reach = seed, mix = seed ^ 0x9e3779b9, length = passes / shape.branches, named = 0;
  need(weft_graph_create(&(weft_graph_desc){.compiler = compiler}, &graph, &error));
  weft_graph_shader(graph, &(weft_shader_desc){.compute = SHADER});
  weft_graph_shader(graph, &(weft_shader_desc){.compute = FIRST_SHADER});
  weft_view sum = {0};
  for (uint32_t branch = 0; branch < shape.branches; branch++) {
    images[0] = add_pass(graph, names[named++], shape.mixed ? &mix : NULL, (weft_view){0}, (weft_view){0});
    for (uint32_t i = 1; i < length; i++) {
      weft_view far = images[i - 1 - xorshift(&reach) % (i < REACH ? i : REACH)];
      images[i] = add_pass(graph, names[named++], shape.mixed ? &mix : NULL, images[i - 1], far);
    }
    sum = add_pass(graph, names[named++], NULL, images[length - 1], branch ? sum : images[length - 1]);
  }
  weft_graph_download(graph, &(weft_download_desc){.pass.name = "output", .from = sum});
  need(weft_plan_create(graph, NULL, &plan, &error));
  weft_graph_destroy(graph);
  return plan;
}

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The shapes take turns, so that a noisy machine treats them alike. A time includes freeing everything. */
static void report_times(uint32_t passes) {
  const shape shapes[] = {CHAIN, MIXED, WIDE};
  double times[3][MOST_ROUNDS];
  uint32_t rounds = MOST_PASSES / passes * 3 < MOST_ROUNDS ? MOST_PASSES / passes * 3 : MOST_ROUNDS;
  for (uint32_t round = 0; round < 3 * rounds; round++) {
    double start = now_ms();
    weft_plan_destroy(declare_and_plan(shapes[round % 3], passes, 12345));
    times[round % 3][round / 3] = now_ms() - start;
  }
  printf("%6u", passes);
  for (int i = 0; i < 3; i++) {
    qsort(times[i], rounds, sizeof **times, ascending);
    printf(" %10.3f", times[i][rounds / 2]);
  }
  printf("\n");
}

static void report_packing(uint32_t passes) {
  double total = 0, worst = 0, start = now_ms();
  for (uint32_t i = 1; i <= MIXED_GRAPHS; i++) {
    weft_plan *plan = declare_and_plan(MIXED, passes, 7919 * i);
    const weft_plan_summary *summary = weft_plan_summarize(plan);
    double ratio = (double)summary->transient_bytes / (double)summary->peak_live_bytes;
    total += ratio;
    worst = ratio > worst ? ratio : worst;
    weft_plan_destroy(plan);
  }
  printf("%d mixed graphs of %u passes: heap over peak of live bytes %.4f on average, %.4f at worst; %.3f ms "
         "each\n",
         MIXED_GRAPHS, passes, total / MIXED_GRAPHS, worst, (now_ms() - start) / MIXED_GRAPHS);
}

int main(void) {
  need(weft_compiler_create(&(weft_compiler_desc){0}, &compiler, &error));
  for (uint32_t i = 0; i < sizeof names / sizeof *names; i++)
    snprintf(names[i], sizeof names[i], "p%u", i);
  printf("Median ms to declare and plan\npasses %10s %10s %10s\n", CHAIN.name, MIXED.name, WIDE.name);
  for (uint32_t passes = 100; passes <= MOST_PASSES; passes *= 10)
    report_times(passes);
  report_packing(100);
  report_packing(1000);
  weft_compiler_destroy(compiler);
  return 0;
}
