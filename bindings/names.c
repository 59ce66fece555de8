/* The words that scripts use for libweft's enumerators. The Lua library checks against these same lists. */
#include "binding.h"

#define NAME(id, name, ...) name,
const char *const format_names[] = {WEFT_FORMATS(NAME) NULL};
const char *const channel_names[] = {"auto", WEFT_CHANNELS(NAME) NULL};
const char *const filter_names[] = {"linear", "nearest", NULL};
const char *const wrap_names[] = {"clamp", "repeat", "mirror", "border", NULL};
const char *const compare_names[] = {"less_equal", "less",   "greater_equal", "greater", "equal",
                                     "not_equal",  "always", "never",         NULL};
const char *const topology_names[] = {"triangles", "lines", "points", "triangle_strip", "line_strip", NULL};
const char *const cull_names[] = {"none", "back", "front", NULL};
const char *const blend_names[] = {"none", "over", "add", "multiply", "min", "max", NULL};
const char *const factor_names[] = {WEFT_FACTORS(NAME) NULL};
const char *const blend_op_names[] = {"add", "subtract", "reverse_subtract", "min", "max", NULL};
const char *const level_names[] = {"normal", "realtime", "high", "low", "background", NULL};
const char *const space_names[] = {"linear", "srgb", "rec709", "p3", "pq", "hlg", "acescg", NULL};
const char *const stencil_names[] = {
    "keep", "replace", "zero", "increment", "decrement", "invert", "increment_clamp", "decrement_clamp",
    NULL};
const char *const priority_names[] = {"normal", "high", "low", NULL};
const char *const split_names[] = {"auto", "frames", "tiles", "queue", "passes", NULL};
const char *const decoder_names[] = {"auto", "nvdec", "vulkan", "vaapi", "software", NULL};
static const char *const code_names[] = {WEFT_STATUSES(NAME) NULL};
static const char *const numeric_names[] = {"float", "ufloat", "unorm", "srgb",
                                            "uint",  "sint",   "depth", "snorm"};

static void set_names(lua_State *L, const char *key, const char *const *names) {
  lua_newtable(L);
  for (int i = 0; names[i]; i++) {
    lua_pushstring(L, names[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, key);
}

static void set_format(lua_State *L, const weft_format_info *info) {
  lua_newtable(L);
  set_integer(L, "channels", info->channels);
  set_integer(L, "bytes", info->bytes);
  set_integer(L, "block", info->block_width);
  set_string(L, "numeric", numeric_names[info->numeric]);
  set_string(L, "qualifier", info->qualifier);
  lua_setfield(L, -2, info->name);
}

void open_names(lua_State *L) {
  lua_newtable(L);
  set_names(L, "code", code_names + 1);
  set_names(L, "format", format_names);
  set_names(L, "decoder", decoder_names);
  set_names(L, "channel", channel_names + 1);
  set_names(L, "filter", filter_names);
  set_names(L, "wrap", wrap_names);
  set_names(L, "compare", compare_names);
  set_names(L, "topology", topology_names);
  set_names(L, "cull", cull_names);
  set_names(L, "blend", blend_names);
  set_names(L, "factor", factor_names);
  set_names(L, "blend_op", blend_op_names);
  set_names(L, "priority", priority_names);
  set_names(L, "stencil", stencil_names);
  lua_setfield(L, -2, "names");

  lua_newtable(L);
  for (weft_format format = 0; weft_format_describe(format); format++)
    set_format(L, weft_format_describe(format));
  lua_setfield(L, -2, "formats");
}
