/* Probing videos, and how their frames travel. */
#include "binding.h"

#define INPUT_CLASS "weft.core.video_input"

DESTROYER(close_input, weft_video_input_close)

static void set_numbers(lua_State *L, const char *key, const double *numbers, int count) {
  push_numbers(L, numbers, count);
  lua_setfield(L, -2, key);
}

int push_video_info(lua_State *L, const weft_video_info *info) {
  const int32_t *turn = info->orientation;
  lua_newtable(L);
  for (int i = 0; i < 4; i++) {
    weft_video_component part = info->components[i];
    push_numbers(L, (double[]){part.offset, part.stride, part.step, part.shift}, 4);
    lua_rawseti(L, -2, i + 1);
  }
  set_integer(L, "width", info->width);
  set_integer(L, "height", info->height);
  set_numbers(L, "orientation", (double[]){turn[0], turn[1], turn[2], turn[3]}, 4);
  set_integer(L, "frames", info->frames);
  set_number(L, "fps", info->fps);
  set_integer(L, "bytes", (lua_Integer)info->bytes);
  set_integer(L, "depth", info->depth);
  set_numbers(L, "chroma_shift", (double[]){info->chroma_shift[0], info->chroma_shift[1]}, 2);
  set_numbers(L, "chroma_site", info->chroma_site, 2);
  set_numbers(L, "luma", info->luma, 2);
  set_numbers(L, "tags", (double[]){info->tags.primaries, info->tags.transfer, info->tags.matrix}, 3);
  set_boolean(L, "is_lossless", info->is_lossless);
  set_boolean(L, "full_range", info->full_range);
  set_boolean(L, "has_audio", info->has_audio);
  set_string(L, "transfer", space_names[info->transfer]);
  set_number(L, "gamma", info->gamma);
  set_numbers(L, "primaries", info->primaries, 8);
  return 1;
}

/* open_video(path) */
static int input_open(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  object *self = object_new(L, INPUT_CLASS, sizeof *self, close_input);
  weft_error error;
  return weft_video_input_open(path, (weft_video_input **)&self->pointer, &error) ? push_failure(L, &error)
                                                                                  : 1;
}

/* :facts() returns its weft_video_info, with the rest of its facts in the same table. */
static int input_facts(lua_State *L) {
  const weft_video_facts *facts = weft_video_input_facts(object_check(L, 1, INPUT_CLASS));
  luaL_argcheck(L, facts, 1, "no frame has come");
  push_video_info(L, &facts->info);
  push_metadata(L, facts->metadata);
  lua_setfield(L, -2, "metadata");
  set_string(L, "odd_curve", facts->odd_curve);
  set_boolean(L, "has_fields", facts->has_fields);
  set_number(L, "lead_in", facts->lead_in);
  return 1;
}

/* :await(number, seconds) returns how many frames have come, and whether those are all. */
static int input_await(lua_State *L) {
  weft_video_arrivals arrivals;
  weft_error error;
  if (weft_video_input_await(object_check(L, 1, INPUT_CLASS), luaL_checkinteger(L, 2), luaL_checknumber(L, 3),
                             &arrivals, &error))
    return push_failure(L, &error);
  lua_pushinteger(L, arrivals.frames);
  lua_pushboolean(L, arrivals.has_ended);
  return 2;
}

static int is_piped(lua_State *L) {
  lua_pushboolean(L, weft_video_is_piped(luaL_checkstring(L, 1)));
  return 1;
}

void set_video_streams(lua_State *L, weft_run *run) {
  static const char *const paths[] = {
      [WEFT_PATH_COPY] = "copy", [WEFT_PATH_STAGING] = "staging", [WEFT_PATH_GPU] = "gpu"};
  const weft_video_stream *stream;
  lua_newtable(L);
  for (uint32_t i = 0; (stream = weft_run_video_stream(run, i)); i++) {
    lua_newtable(L);
    set_string(L, "pass", stream->pass);
    set_string(L, "file", stream->file);
    set_string(L, "coder", stream->coder);
    set_string(L, "path", paths[stream->path]);
    set_integer(L, "device", stream->device + 1);
    if (*stream->reason)
      set_string(L, "reason", stream->reason);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "videos");
}

void open_video(lua_State *L) {
  static const luaL_Reg methods[] = {{"facts", input_facts}, {"await", input_await}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"open_video", input_open}, {"is_piped", is_piped}, {NULL, NULL}};
  object_class(L, INPUT_CLASS, methods);
  luaL_setfuncs(L, functions, 0);
}
