/* Writing videos. A run's :next adds the frames. */
#include "binding.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

DESTROYER(destroy_writer, weft_video_writer_destroy)

/* Where standard output has gone once it has been reserved; else 0. */
static int reserved_output;

/* Reads a field's list of `count` numbers. One that is missing is zero. */
static void get_numbers(lua_State *L, int table, const char *key, double *numbers, int count) {
  bool is_list = lua_getfield(L, table, key) == LUA_TTABLE;
  for (int i = 0; is_list && i < count; i++) {
    lua_rawgeti(L, -1, i + 1);
    numbers[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
}

static weft_video_tags get_tags(lua_State *L, int table) {
  double tags[3] = {0};
  get_numbers(L, table, "tags", tags, 3);
  return (weft_video_tags){(uint8_t)tags[0], (uint8_t)tags[1], (uint8_t)tags[2]};
}

static weft_video_samples get_like(lua_State *L, int table) {
  weft_video_samples samples = {0};
  int like = push_if_table(L, table, "like");
  if (!like)
    return samples;
  double shift[2] = {0};
  get_numbers(L, like, "chroma_shift", shift, 2);
  get_numbers(L, like, "chroma_site", samples.chroma_site, 2);
  get_numbers(L, like, "luma", samples.luma, 2);
  samples.depth = get_integer(L, like, "depth");
  samples.chroma_shift[0] = (uint32_t)shift[0];
  samples.chroma_shift[1] = (uint32_t)shift[1];
  samples.is_grey = get_boolean(L, like, "is_grey");
  lua_pop(L, 1);
  return samples;
}

weft_video_desc to_video_desc(lua_State *L, int index) {
  static const char *const alphas[] = {"unknown", "opaque", "transparent", NULL};
  weft_video_desc desc = {.path = get_string(L, index, "path"),
                          .width = get_integer(L, index, "width"),
                          .height = get_integer(L, index, "height"),
                          .fps = get_number(L, index, "fps"),
                          .space = get_choice(L, index, "space", space_names),
                          .bits = get_integer(L, index, "bits"),
                          .codec = get_string(L, index, "codec"),
                          .pixel_format = get_string(L, index, "pixel_format"),
                          .options = get_string(L, index, "options"),
                          .audio = get_string(L, index, "audio"),
                          .audio_start = get_number(L, index, "audio_start"),
                          .frames = get_integer(L, index, "frames"),
                          .needs_audio = get_boolean(L, index, "needs_audio"),
                          .full_range = get_boolean(L, index, "full_range"),
                          .strict = get_boolean(L, index, "strict"),
                          .quality = get_integer(L, index, "quality"),
                          .alpha = get_choice(L, index, "alpha", alphas),
                          .tags = get_tags(L, index),
                          .like = get_like(L, index),
                          .standard_output = reserved_output,
                          .timeout = get_number(L, index, "timeout")};
  desc.metadata = get_metadata(L, index, "metadata");
  return desc;
}

static int target_of(lua_State *L) {
  static const char *const names[] = {"file", "standard output", "pipe"};
  lua_pushstring(L, names[weft_video_target_of(luaL_checkstring(L, 1))]);
  return 1;
}

/* reserve_output() keeps standard output for a video: whatever else is written there from now on, by this
 * process or one that it starts, goes to standard error. */
static int reserve_output(lua_State *L) {
  if (reserved_output)
    return 0;
  fflush(stdout);
  int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    return luaL_error(L, "cannot write to standard output: %s", strerror(errno));
  reserved_output = copy;
  return 0;
}

static int describe(lua_State *L) {
  weft_video_desc desc = to_video_desc(L, 1);
  weft_video_info info;
  weft_error error;
  return weft_video_describe(&desc, &info, &error) ? push_failure(L, &error) : push_video_info(L, &info);
}

static int writer_new(lua_State *L) {
  weft_video_desc desc = to_video_desc(L, 1);
  object *self = object_new(L, VIDEO_CLASS, sizeof *self, destroy_writer);
  weft_video_writer *writer;
  weft_error error;
  if (weft_video_writer_create(&desc, &writer, &error))
    return push_failure(L, &error);
  self->pointer = writer;
  return 1;
}

static int writer_flush(lua_State *L) {
  weft_video_writer_flush(object_check(L, 1, VIDEO_CLASS));
  return 0;
}

static int writer_finish(lua_State *L) {
  weft_error error;
  return push_status(L, weft_video_writer_finish(object_check(L, 1, VIDEO_CLASS), &error), &error);
}

static int writer_warnings(lua_State *L) {
  const weft_video_writer *writer = object_check(L, 1, VIDEO_CLASS);
  const weft_error *warning;
  lua_newtable(L);
  for (uint32_t i = 0; (warning = weft_video_writer_warning(writer, i)); i++) {
    push_error(L, warning);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

void open_video_writer(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"flush", writer_flush}, {"finish", writer_finish}, {"warnings", writer_warnings}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"describe_video", describe},
                                       {"video_writer", writer_new},
                                       {"video_target", target_of},
                                       {"reserve_output", reserve_output},
                                       {NULL, NULL}};
  object_class(L, VIDEO_CLASS, methods);
  luaL_setfuncs(L, functions, 0);
}
