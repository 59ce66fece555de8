/* The compiler, and a graph's methods for its shaders. */
#include "binding.h"

#include <stdlib.h>

static const char *const stage_names[] = {
    [WEFT_STAGE_COMPUTE] = "compute", [WEFT_STAGE_VERTEX] = "vertex", [WEFT_STAGE_FRAGMENT] = "fragment",
    [WEFT_STAGE_TASK] = "task",       [WEFT_STAGE_MESH] = "mesh",     NULL};

DESTROYER(destroy_compiler, weft_compiler_destroy)

/* compiler(level, seconds) */
static int compiler_new(lua_State *L) {
  weft_compiler_desc desc = {.level = luaL_checkoption(L, 1, NULL, level_names),
                             .timeout = luaL_optnumber(L, 2, 0)};
  object *self = object_new(L, COMPILER_CLASS, sizeof *self, destroy_compiler);
  weft_compiler *compiler;
  weft_error error;
  if (weft_compiler_create(&desc, &compiler, &error))
    return push_failure(L, &error);
  self->pointer = compiler;
  return 1;
}

static int compiler_count(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)weft_compiler_count(object_check(L, 1, COMPILER_CLASS)));
  return 1;
}

static int compiler_level(lua_State *L) {
  lua_pushstring(L, level_names[weft_compiler_level(object_check(L, 1, COMPILER_CLASS))]);
  return 1;
}

static int compiler_warm_up(lua_State *L) {
  weft_compiler_warm_up(object_check(L, 1, COMPILER_CLASS));
  return 0;
}

static void read_text(lua_State *L, int index, void *item) {
  *(const char **)item = lua_tostring(L, index);
}

static int push_text(lua_State *L) {
  lua_pushstring(L, lua_touserdata(L, 1));
  return 1;
}

/* :preprocess { texts, stage } */
static int compiler_preprocess(lua_State *L) {
  weft_compiler *compiler = object_check(L, 1, COMPILER_CLASS);
  weft_preprocess_desc desc = {.stage = get_choice(L, 2, "stage", stage_names)};
  desc.texts = get_list(L, 2, "texts", sizeof(const char *), read_text, &desc.text_count);
  char *text;
  weft_error error;
  if (weft_compiler_preprocess(compiler, &desc, &text, &error))
    return push_failure(L, &error);
  /* Lua may run out of memory as it copies the text, which must be freed even then. */
  lua_pushcfunction(L, push_text);
  lua_pushlightuserdata(L, text);
  int status = lua_pcall(L, 1, 1, 0);
  free(text);
  return status == LUA_OK ? 1 : lua_error(L);
}

static void read_declaration(lua_State *L, int index, void *item) {
  *(weft_declaration *)item = (weft_declaration){
      get_string(L, index, "name"), {get_string(L, index, "file"), (int)get_integer(L, index, "line")}};
}

static void read_symbol(lua_State *L, int index, void *item) {
  *(weft_symbol *)item = (weft_symbol){.name = get_string(L, index, "name"),
                                       .link_name = get_string(L, index, "link_name"),
                                       .imported = get_boolean(L, index, "imported")};
}

static void read_bound_format(lua_State *L, int index, void *item) {
  *(weft_bound_format *)item = (weft_bound_format){.name = get_string(L, index, "name"),
                                                   .format = get_choice(L, index, "format", format_names)};
}

static void read_source_file(lua_State *L, int index, void *item) {
  *(weft_shader_file *)item = (weft_shader_file){.name = get_string(L, index, "name"),
                                                 .text = get_string(L, index, "text"),
                                                 .origin = get_origin(L, index)};
}

static weft_shader_source get_source(lua_State *L, int module) {
  static const char *const languages[] = {
      [WEFT_LANGUAGE_HLSL] = "hlsl", [WEFT_LANGUAGE_SLANG] = "slang", NULL};
  weft_shader_source source = {.language = get_choice(L, module, "language", languages)};
  source.files = get_list(L, module, "files", sizeof(weft_shader_file), read_source_file, &source.file_count);
  source.defines = get_list(L, module, "defines", sizeof(const char *), read_text, &source.define_count);
  return source;
}

/* `spirv` is a string. One that is no whole number of words counts as empty, and is refused as that. */
static void read_module(lua_State *L, int index, void *item) {
  weft_module *module = item;
  module->stage = get_choice(L, index, "stage", stage_names);
  module->glsl = get_string(L, index, "glsl");
  module->entry = get_string(L, index, "entry");
  module->filter = get_boolean(L, index, "filter");
  size_t bytes = 0;
  if (lua_getfield(L, index, "spirv") == LUA_TSTRING)
    module->words = (const void *)lua_tolstring(L, -1, &bytes);
  lua_pop(L, 1);
  module->word_count = bytes % sizeof(uint32_t) ? 0 : bytes / sizeof(uint32_t);
  module->formats =
      get_list(L, index, "formats", sizeof(weft_bound_format), read_bound_format, &module->format_count);
  module->source = get_source(L, index);
  module->symbols = get_list(L, index, "symbols", sizeof(weft_symbol), read_symbol, &module->symbol_count);
}

/* :shader({ modules, declarations }, { origin }) */
static int graph_shader(lua_State *L) {
  weft_graph *graph = object_check(L, 1, GRAPH_CLASS);
  weft_shader_desc desc = {.origin = get_origin(L, 3)};
  desc.modules = get_list(L, 2, "modules", sizeof(weft_module), read_module, &desc.module_count);
  desc.declarations =
      get_list(L, 2, "declarations", sizeof(weft_declaration), read_declaration, &desc.declaration_count);
  lua_pushinteger(L, weft_graph_shader(graph, &desc).id);
  return 1;
}

static int graph_fuse(lua_State *L) {
  weft_graph_fuse(object_check(L, 1, GRAPH_CLASS));
  return 0;
}

/* :fused_into(pass) */
static int graph_fused_into(lua_State *L) {
  weft_pass pass = {(uint32_t)luaL_checkinteger(L, 2)};
  lua_pushinteger(L, weft_graph_fused_into(object_check(L, 1, GRAPH_CLASS), pass).id);
  return 1;
}

/* :reads_variable(variable) */
static int graph_reads_variable(lua_State *L) {
  weft_variable variable = {(uint32_t)luaL_checkinteger(L, 2)};
  lua_pushboolean(L, weft_graph_reads_variable(object_check(L, 1, GRAPH_CLASS), variable));
  return 1;
}

void open_shader(lua_State *L) {
  static const luaL_Reg compiler_methods[] = {{"count", compiler_count},
                                              {"level", compiler_level},
                                              {"warm_up", compiler_warm_up},
                                              {"preprocess", compiler_preprocess},
                                              {NULL, NULL}};
  static const luaL_Reg graph_methods[] = {{"shader", graph_shader},
                                           {"fuse", graph_fuse},
                                           {"fused_into", graph_fused_into},
                                           {"reads_variable", graph_reads_variable},
                                           {NULL, NULL}};
  static const luaL_Reg functions[] = {{"compiler", compiler_new}, {NULL, NULL}};
  object_class(L, COMPILER_CLASS, compiler_methods);
  object_class(L, GRAPH_CLASS, graph_methods);
  luaL_setfuncs(L, functions, 0);
}
