/* The fixed-function state of a render pass, from the record that declare/raster.lua has completed. */
#include "binding.h"

static void read_float(lua_State *L, int index, void *item) {
  *(float *)item = (float)lua_tonumber(L, index);
}

/* False if the field is not a list of just so many. */
static bool get_floats(lua_State *L, int table, const char *key, float *numbers, uint32_t wanted) {
  uint32_t count;
  const float *list = get_list(L, table, key, sizeof *list, read_float, &count);
  for (uint32_t i = 0; count == wanted && i < count; i++)
    numbers[i] = list[i];
  return count == wanted;
}

const weft_viewport *get_viewport(lua_State *L, int table) {
  int at = push_if_table(L, table, "viewport");
  if (!at)
    return NULL;
  weft_viewport *viewport = scratch(L, sizeof *viewport);
  viewport->x = (float)get_number(L, at, "x");
  viewport->y = (float)get_number(L, at, "y");
  viewport->width = (float)get_number(L, at, "width");
  viewport->height = (float)get_number(L, at, "height");
  viewport->has_depth = get_floats(L, at, "depth", viewport->depth, 2);
  lua_remove(L, at);
  return viewport;
}

const weft_scissor *get_scissor(lua_State *L, int table) {
  int at = push_if_table(L, table, "scissor");
  if (!at)
    return NULL;
  weft_scissor *scissor = scratch(L, sizeof *scissor);
  *scissor = (weft_scissor){.x = (int32_t)get_integer(L, at, "x"),
                            .y = (int32_t)get_integer(L, at, "y"),
                            .width = get_integer(L, at, "width"),
                            .height = get_integer(L, at, "height")};
  lua_remove(L, at);
  return scissor;
}

static weft_stencil get_stencil(lua_State *L, int table, const char *key) {
  int at = push_if_table(L, table, key);
  if (!at)
    return (weft_stencil){0};
  weft_stencil stencil = {.enabled = true,
                          .reference = get_integer(L, at, "reference"),
                          .test = get_choice(L, at, "test", compare_names),
                          .pass = get_choice(L, at, "pass", stencil_names),
                          .fail = get_choice(L, at, "fail", stencil_names),
                          .depth_fail = get_choice(L, at, "depth_fail", stencil_names),
                          .unread = ~get_integer(L, at, "read_mask"),
                          .unwritten = ~get_integer(L, at, "write_mask")};
  lua_pop(L, 1);
  return stencil;
}

static weft_equation to_equation(lua_State *L, int table) {
  return (weft_equation){.src = get_choice(L, table, "src", factor_names),
                         .dst = get_choice(L, table, "dst", factor_names),
                         .op = get_choice(L, table, "op", blend_op_names)};
}

/* { blend, unwritten }, where a blend is a name or an equation, which has another for `alpha`. */
static void read_target(lua_State *L, int index, void *item) {
  weft_target_state *state = item;
  state->unwritten = get_integer(L, index, "unwritten");
  int blend = push_if_table(L, index, "blend");
  if (!blend) {
    state->blend = get_choice(L, index, "blend", blend_names);
    return;
  }
  state->blend = WEFT_BLEND_EQUATIONS;
  state->color = to_equation(L, blend);
  int alpha = push_if_table(L, blend, "alpha");
  state->alpha = alpha ? to_equation(L, alpha) : state->color;
  lua_settop(L, blend - 1);
}

void get_raster_state(lua_State *L, int table, weft_render_desc *desc) {
  uint32_t target_count;
  desc->targets = get_list(L, table, "targets", sizeof(weft_target_state), read_target, &target_count);
  luaL_argcheck(L, !desc->targets || target_count == desc->color_count, table, "a state for each target");
  get_floats(L, table, "blend_constant", desc->blend_constant, 4);
  desc->topology = get_choice(L, table, "topology", topology_names);
  desc->cull = get_choice(L, table, "cull", cull_names);
  desc->clockwise = get_boolean(L, table, "clockwise");
  desc->wireframe = get_boolean(L, table, "wireframe");
  desc->line_width = (float)get_number(L, table, "line_width");
  desc->alpha_to_coverage = get_boolean(L, table, "alpha_to_coverage");
  desc->depth_test = get_choice(L, table, "depth_test", compare_names);
  desc->depth_read_only = get_boolean(L, table, "depth_read_only");
  desc->depth_clamp = get_boolean(L, table, "depth_clamp");
  desc->depth_bias = (float)get_number(L, table, "depth_bias");
  desc->depth_bias_slope = (float)get_number(L, table, "depth_bias_slope");
  desc->stencil = get_stencil(L, table, "stencil");
  desc->back_stencil = get_stencil(L, table, "back_stencil");
  desc->viewport = get_viewport(L, table);
  desc->scissor = get_scissor(L, table);
}
