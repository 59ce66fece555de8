/* weft.text: fonts, and texts set in them. It is private to the Lua library. Whatever is acquired belongs to
 * a userdata before anything can raise. */
#include "block.h"

#include <lauxlib.h>
#include <lua.h>
#include <math.h>
#include <string.h>

#define FONTS_CLASS "weft.text.Fonts"
#define CONFIG_CLASS "weft.text.Config"
#define BLOCK_CLASS "weft.text.Block"
#define FACES_CLASS "weft.text.Faces"

#define STATUS_NAME(enumerator, name) [enumerator] = (name),
static const char *const STATUS_NAMES[] = {TEXT_STATUSES(STATUS_NAME)};

static void *push_empty(lua_State *L, const char *class, size_t bytes) {
  void *object = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
  luaL_setmetatable(L, class);
  return object;
}

static int push_failure(lua_State *L, text_status status, lua_Integer detail) {
  lua_pushnil(L);
  lua_pushstring(L, STATUS_NAMES[status]);
  lua_pushinteger(L, detail);
  return 3;
}

/* The table keeps the string alive. */
static const char *get_string(lua_State *L, int table, const char *key) {
  const char *value = lua_getfield(L, table, key) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
  lua_pop(L, 1);
  return value;
}

static bool get_boolean(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

static double get_number(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  double value = luaL_checknumber(L, -1);
  lua_pop(L, 1);
  return value;
}

static void set_integer(lua_State *L, const char *key, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

/* ---- Fonts ---- */

/* Each Lua state reads the system's configuration for itself, and leaves the process's own to its host. */
static FcConfig *config_of(lua_State *L) {
  FcConfig **config = lua_touserdata(L, lua_upvalueindex(1));
  if (!*config)
    *config = FcInitLoadConfigAndFonts();
  if (!*config)
    luaL_error(L, "fontconfig cannot start");
  return *config;
}

static int close_config(lua_State *L) {
  FcConfig **config = luaL_checkudata(L, 1, CONFIG_CLASS);
  if (*config)
    FcConfigDestroy(*config);
  *config = NULL;
  return 0;
}

static text_status add_choice(lua_State *L, font_list *fonts, int choice) {
  luaL_checktype(L, choice, LUA_TTABLE);
  const char *file = get_string(L, choice, "file");
  const char *name = get_string(L, choice, "name");
  return file ? font_list_add_file(fonts, file) : name ? font_list_add_name(fonts, name) : TEXT_NO_FONT;
}

/* fonts(choices, style) */
static int text_fonts(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_Integer count = luaL_len(L, 1);
  luaL_argcheck(L, count >= 1 && count <= MOST_CHOSEN_FONTS, 1, "too few fonts, or too many");
  font_style style = {.bold = get_boolean(L, 2, "bold"),
                      .italic = get_boolean(L, 2, "italic"),
                      .language = get_string(L, 2, "language")};
  font_list *fonts = push_empty(L, FONTS_CLASS, sizeof *fonts);
  text_status status = font_list_open(fonts, config_of(L), &style);
  lua_Integer added = 0;
  while (status == TEXT_OK && added < count) {
    lua_geti(L, 1, ++added);
    status = add_choice(L, fonts, lua_gettop(L));
    lua_pop(L, 1);
  }
  return status == TEXT_OK ? 1 : push_failure(L, status, added);
}

static int close_fonts(lua_State *L) {
  font_list_close(luaL_checkudata(L, 1, FONTS_CLASS));
  return 0;
}

static int text_families(lua_State *L) {
  FcFontSet **faces = push_empty(L, FACES_CLASS, sizeof(FcFontSet *));
  *faces = font_families(config_of(L));
  lua_newtable(L);
  for (int i = 0; *faces && i < (*faces)->nfont; i++) {
    FcChar8 *family = NULL;
    if (FcPatternGetString((*faces)->fonts[i], FC_FAMILY, 0, &family) == FcResultMatch) {
      lua_pushboolean(L, true);
      lua_setfield(L, -2, (const char *)family);
    }
  }
  return 1;
}

static int close_faces(lua_State *L) {
  FcFontSet **faces = luaL_checkudata(L, 1, FACES_CLASS);
  if (*faces)
    FcFontSetDestroy(*faces);
  *faces = NULL;
  return 0;
}

/* ---- Texts ---- */

static const uint32_t *push_characters(lua_State *L, int list, int count) {
  uint32_t *characters = lua_newuserdatauv(L, count * sizeof *characters, 0);
  for (int i = 0; i < count; i++) {
    lua_geti(L, list, i + 1);
    characters[i] = (uint32_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
  }
  return characters;
}

static int push_block(lua_State *L, const block *block) {
  const bounds *ink = &block->ink;
  lua_createtable(L, 0, 7);
  set_integer(L, "width", block->width);
  set_integer(L, "height", block->height);
  set_integer(L, "left", ink->left);
  set_integer(L, "top", ink->top);
  set_integer(L, "columns", ink->right - ink->left);
  set_integer(L, "rows", ink->bottom - ink->top);
  lua_pushlstring(L, (const char *)block->coverage, (ink->right - ink->left) * (ink->bottom - ink->top));
  lua_setfield(L, -2, "coverage");
  return 1;
}

/* set(fonts, characters, style) */
static int text_set(lua_State *L) {
  font_list *fonts = luaL_checkudata(L, 1, FONTS_CLASS);
  luaL_argcheck(L, fonts->chosen_count > 0, 1, "the fonts are closed");
  luaL_checktype(L, 3, LUA_TTABLE);
  block_style style = {.line = {.size = (int)lround(get_number(L, 3, "size") * SUBPIXELS),
                                .tabular = get_boolean(L, 3, "tabular")},
                       .align = get_number(L, 3, "align"),
                       .spacing = get_number(L, 3, "spacing"),
                       .most_pixels = (size_t)get_number(L, 3, "most_pixels")};
  int count = (int)luaL_len(L, 2);
  const uint32_t *characters = push_characters(L, 2, count);
  block *block = push_empty(L, BLOCK_CLASS, sizeof *block);
  lua_toclose(L, -1);
  text_status status = block_set(block, fonts, &style, characters, count);
  return status == TEXT_OK ? push_block(L, block) : push_failure(L, status, block->missing);
}

static int close_block(lua_State *L) {
  block_destroy(luaL_checkudata(L, 1, BLOCK_CLASS));
  return 0;
}

static void define_class(lua_State *L, const char *class, lua_CFunction close) {
  const luaL_Reg methods[] = {{"__gc", close}, {"__close", close}, {NULL, NULL}};
  luaL_newmetatable(L, class);
  luaL_setfuncs(L, methods, 0);
  lua_pop(L, 1);
}

__attribute__((visibility("default"))) int luaopen_weft_text(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"fonts", text_fonts}, {"families", text_families}, {"set", text_set}, {NULL, NULL}};
  define_class(L, FONTS_CLASS, close_fonts);
  define_class(L, BLOCK_CLASS, close_block);
  define_class(L, FACES_CLASS, close_faces);
  define_class(L, CONFIG_CLASS, close_config);
  luaL_newlibtable(L, functions);
  push_empty(L, CONFIG_CLASS, sizeof(FcConfig *));
  luaL_setfuncs(L, functions, 1);
  return 1;
}
