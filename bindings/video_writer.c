/* Writing videos. A run's :next adds the frames. */
#include "binding.h"

DESTROYER(destroy_writer, weft_video_writer_destroy)

weft_video_desc to_video_desc(lua_State *L, int index) {
  return (weft_video_desc){get_string(L, index, "path"),
                           get_integer(L, index, "width"),
                           get_integer(L, index, "height"),
                           get_number(L, index, "fps"),
                           get_choice(L, index, "space", space_names),
                           get_integer(L, index, "bits"),
                           get_string(L, index, "codec"),
                           get_string(L, index, "pixel_format"),
                           get_string(L, index, "options"),
                           get_string(L, index, "audio"),
                           get_number(L, index, "audio_start")};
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

static int writer_finish(lua_State *L) {
  weft_error error;
  return push_status(L, weft_video_writer_finish(object_check(L, 1, VIDEO_CLASS), &error), &error);
}

void open_video_writer(lua_State *L) {
  static const luaL_Reg methods[] = {{"finish", writer_finish}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"describe_video", describe}, {"video_writer", writer_new}, {NULL, NULL}};
  object_class(L, VIDEO_CLASS, methods);
  luaL_setfuncs(L, functions, 0);
}
