/* Declaring graphs in few words, for the planner's tests.
 *
 * A slot that a shader declares counts as used once it is bound, so a few shaders serve every pass. */
#ifndef WEFT_SPEC_PLAN_KIT_H
#define WEFT_SPEC_PLAN_KIT_H

#include "check.h"
#include "plan/plan.h"

#include <stdlib.h>
#include <string.h>

#define KIT_SLOTS                                                                                            \
  "uniform sampler2DArray sampled, sampled2, sampled3;\n"                                                    \
  "layout(rgba8) readonly uniform image2DArray loaded;\n"                                                    \
  "layout(rgba8) writeonly uniform image2DArray stored, stored2;\n"                                          \
  "layout(rgba8) uniform image2DArray changed;\n"                                                            \
  "readonly buffer Got { uint v; } got;\n"                                                                   \
  "writeonly buffer Put { uint v; } put;\n"                                                                  \
  "buffer Updated { uint v; } updated;\n"                                                                    \
  "uniform Constants { uint v; } constants;\n"

/* The stages before the fragment shader. */
typedef enum kit_front {
  FRONT_PLAIN,
  FRONT_DISPLACED, /* reads `heights` and `corner` */
  FRONT_LAYERED,   /* writes gl_Layer */
  FRONT_MESHED, /* a task stage with `lods`, `bounds` and `culled`; a mesh stage with `heights` and `made` */
  FRONT_COUNT,
} kit_front;

typedef struct kit {
  weft_graph *graph;
  weft_shader compute;
  weft_shader render[FRONT_COUNT][3]; /* and by colours */
} kit;

static weft_compiler *kit_compiler;

static inline void kit_require(weft_status status, const weft_error *error) {
  if (status == WEFT_OK)
    return;
  fprintf(stderr, "%s: %s\n", weft_status_name(status), error->message);
  exit(1);
}

static inline weft_shader kit_meshed(weft_graph *graph, const char *fragment) {
  const weft_module modules[] = {
      {.stage = WEFT_STAGE_TASK,
       .glsl = "#version 450\n#extension GL_EXT_mesh_shader : require\n"
               "uniform Lods { uint v; } lods; readonly buffer Bounds { uint v; } bounds;\n"
               "buffer Culled { uint v; } culled;\n"
               "void main() { culled.v += lods.v; EmitMeshTasksEXT(bounds.v, 1, 1); }"},
      {.stage = WEFT_STAGE_MESH,
       .glsl = "#version 450\n#extension GL_EXT_mesh_shader : require\n"
               "layout(lines, max_vertices = 1, max_primitives = 1) out;\n"
               "uniform sampler2DArray heights; writeonly buffer Made { vec4 v; } made;\n"
               "void main() { made.v = textureLod(heights, vec3(0), 0); SetMeshOutputsEXT(0, 0); }"},
      {.stage = WEFT_STAGE_FRAGMENT, .glsl = fragment}};
  return weft_graph_shader(graph, &(weft_shader_desc){.modules = modules, .module_count = COUNT_OF(modules)});
}

static inline kit kit_start(void) {
  static const char *const vertex[] = {
      "#version 450\nvoid main() { gl_Position = vec4(0); }",
      "#version 450\nin vec4 corner; uniform sampler2DArray heights;\n"
      "void main() { gl_Position = corner + textureLod(heights, vec3(0), 0); }",
      "#version 450\n#extension GL_ARB_shader_viewport_layer_array : require\n"
      "void main() { gl_Position = vec4(0); gl_Layer = gl_InstanceIndex; }"};
  static const char *const fragment[] = {
      "#version 450\n" KIT_SLOTS "void main() {}",
      "#version 450\n" KIT_SLOTS "out vec4 a; void main() { a = vec4(1); }",
      "#version 450\n" KIT_SLOTS "out vec4 a; out vec4 b; void main() { a = b = vec4(1); }"};
  kit kit = {0};
  weft_error error;
  if (!kit_compiler)
    kit_require(weft_compiler_create(&(weft_compiler_desc){.timeout = 120}, &kit_compiler, &error), &error);
  kit_require(weft_graph_create(&(weft_graph_desc){.compiler = kit_compiler}, &kit.graph, &error), &error);
  kit.compute = weft_graph_shader(
      kit.graph, &(weft_shader_desc){.compute = "#version 450\nlayout(local_size_x = 8) in;\n" KIT_SLOTS
                                                "void main() {}"});
  for (int colors = 0; colors < 3; colors++) {
    for (kit_front front = 0; front < FRONT_MESHED; front++)
      kit.render[front][colors] = weft_graph_shader(
          kit.graph, &(weft_shader_desc){.vertex = vertex[front], .fragment = fragment[colors]});
    kit.render[FRONT_MESHED][colors] = kit_meshed(kit.graph, fragment[colors]);
  }
  return kit;
}

/* Gives up the graph, which lives on in the plan. */
static inline weft_plan *kit_plan_for(kit *kit, weft_plan_desc desc, plan_profile profile) {
  weft_plan *plan;
  weft_error error;
  kit_require(plan_create(kit->graph, &desc, &profile, &plan, &error), &error);
  weft_graph_destroy(kit->graph);
  return plan;
}

static inline bool proven(const weft_plan *plan) {
  weft_error error;
  if (weft_plan_check(plan, &error) == WEFT_OK)
    return true;
  fprintf(stderr, "%s\n", error.message);
  return false;
}

static inline weft_plan *kit_plan(kit *kit) {
  weft_plan *plan = kit_plan_for(kit, (weft_plan_desc){0}, (plan_profile){0});
  CHECK(proven(plan));
  return plan;
}

static inline int kit_summary(void) {
  weft_compiler_destroy(kit_compiler);
  return check_summary();
}

static inline weft_view kit_image(kit *kit, weft_image_desc desc) {
  desc.width = desc.width ? desc.width : 64;
  desc.height = desc.height ? desc.height : desc.width;
  desc.format = desc.format ? desc.format : WEFT_FORMAT_RGBA8;
  return (weft_view){.resource = weft_graph_image(kit->graph, &desc)};
}

static inline weft_view kit_buffer(kit *kit, weft_buffer_desc desc) {
  desc.bytes = desc.bytes ? desc.bytes : 1024;
  return (weft_view){.resource = weft_graph_buffer(kit->graph, &desc)};
}

/* In these two, the binds end at one with no name. */
static inline void kit_compute(kit *kit, weft_pass_desc pass, const weft_bind *binds) {
  weft_compute_desc desc = {.pass = pass, .shader = kit->compute, .binds = binds, .threads = {64}};
  while (binds[desc.bind_count].name)
    desc.bind_count++;
  weft_graph_compute(kit->graph, &desc);
}

static inline void kit_draw(kit *kit, weft_pass_desc pass, weft_view color, const weft_bind *binds) {
  weft_render_desc desc = {.pass = pass,
                           .shader = kit->render[FRONT_PLAIN][1],
                           .binds = binds,
                           .colors = &color,
                           .color_count = 1,
                           .draws = &(weft_draw){.vertices = 3},
                           .draw_count = 1};
  while (binds[desc.bind_count].name)
    desc.bind_count++;
  weft_graph_render(kit->graph, &desc);
}

static inline weft_view previous_of(weft_view view) {
  view.previous = true;
  return view;
}

static inline weft_view mip_of(weft_view view, uint16_t mip) {
  view.mip = mip;
  view.mips = 1;
  return view;
}

#define IMAGE(kit, ...) kit_image((kit), (weft_image_desc){.name = __VA_ARGS__})
#define BUFFER(kit, ...) kit_buffer((kit), (weft_buffer_desc){.name = __VA_ARGS__})
#define PASS(...) ((weft_pass_desc){.name = __VA_ARGS__})
#define BIND(slot, what) ((weft_bind){.name = (slot), .view = (what)})
#define COVER(slot, what) ((weft_bind){.name = (slot), .view = (what), .covers = true})
#define COMPUTE(kit, pass, ...) kit_compute((kit), (pass), (const weft_bind[]){__VA_ARGS__, {0}})
#define DRAW(kit, pass, color, ...) kit_draw((kit), (pass), (color), (const weft_bind[]){__VA_ARGS__, {0}})
#define NO_BINDS ((weft_bind){0})

static inline void kit_output(kit *kit, const char *name, weft_view from) {
  weft_graph_download(kit->graph, &(weft_download_desc){PASS(name), from});
}

#endif
