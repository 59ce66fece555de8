/* weft.ocio: OpenColorIO's transforms as steps for a shader. It is private to the Lua library, which has
 * checked the arguments, and it keeps nothing from one call to the next. */
#include "program.h"

#include <lua.hpp>

namespace {

/* Keeps the library's warnings off standard error for as long as it lives. */
class Log {
public:
  Log() {
    OCIO::SetLoggingFunction([this](const char *line) { text_ += line; });
  }
  ~Log() {
    OCIO::ResetToDefaultLoggingFunction();
  }
  Log(const Log &) = delete;
  Log &operator=(const Log &) = delete;

  const std::string &text() const {
    return text_;
  }

private:
  std::string text_;
};

/* ---- From Lua ---- */

std::optional<std::string> get_string(lua_State *L, const char *key) {
  std::optional<std::string> value;
  if (lua_getfield(L, 1, key) == LUA_TSTRING)
    value = lua_tostring(L, -1);
  lua_pop(L, 1);
  return value;
}

Request get_request(lua_State *L) {
  Request request;
  request.config = get_string(L, "config");
  request.from = get_string(L, "from");
  request.to = get_string(L, "to");
  request.display = get_string(L, "display");
  request.view = get_string(L, "view");
  request.looks = get_string(L, "looks");
  request.file = get_string(L, "file");
  request.id = get_string(L, "id");
  request.folder = get_string(L, "folder").value_or("");
  request.is_trilinear = get_string(L, "interpolation") == "linear";
  lua_getfield(L, 1, "inverse");
  request.is_inverse = lua_toboolean(L, -1);
  if (lua_getfield(L, 1, "context") == LUA_TTABLE)
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
      if (lua_type(L, -2) == LUA_TSTRING && lua_isstring(L, -1))
        request.context[lua_tostring(L, -2)] = lua_tostring(L, -1);
  lua_pop(L, 2);
  return request;
}

/* ---- To Lua ---- */

void set_string(lua_State *L, const char *key, const std::string &value) {
  lua_pushlstring(L, value.data(), value.size());
  lua_setfield(L, -2, key);
}

void set_boolean(lua_State *L, const char *key, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, key);
}

void set_strings(lua_State *L, const char *key, const Names &values) {
  lua_newtable(L);
  for (const std::string &value : values) {
    lua_pushstring(L, value.c_str());
    lua_rawseti(L, -2, luaL_len(L, -2) + 1);
  }
  lua_setfield(L, -2, key);
}

void set_span(lua_State *L, const char *key, Span span) {
  lua_newtable(L);
  lua_pushinteger(L, static_cast<lua_Integer>(span.first));
  lua_setfield(L, -2, "first");
  lua_pushinteger(L, static_cast<lua_Integer>(span.size));
  lua_setfield(L, -2, "size");
  lua_setfield(L, -2, key);
}

void push_step(lua_State *L, const Step &step) {
  lua_newtable(L);
  set_string(L, "name", step.function);
  if (step.glsl.empty()) {
    set_span(L, "table", step.table);
    set_boolean(L, "keeps_hue", step.keeps_hue);
    return;
  }
  set_string(L, "glsl", step.glsl);
  lua_newtable(L);
  for (const auto &[name, span] : step.samplers)
    set_span(L, name.c_str(), span);
  lua_setfield(L, -2, "samplers");
}

void push_program(lua_State *L, const Program &program) {
  lua_newtable(L);
  lua_newtable(L);
  for (const Step &step : program.steps) {
    push_step(L, step);
    lua_rawseti(L, -2, luaL_len(L, -2) + 1);
  }
  lua_setfield(L, -2, "steps");
  lua_pushlstring(L, reinterpret_cast<const char *>(program.texels.data()),
                  program.texels.size() * sizeof(Texel));
  lua_setfield(L, -2, "texels");
}

int push_failure(lua_State *L, const std::string &code, const std::string &message) {
  lua_pushnil(L);
  lua_newtable(L);
  set_string(L, "code", code);
  set_string(L, "message", message);
  return 2;
}

int push_unknown(lua_State *L, const UnknownName &unknown) {
  const std::string quoted = unknown.name.empty() ? "" : " \"" + unknown.name + '"';
  const int results = push_failure(L, "bad-value", unknown.lack + quoted);
  set_string(L, "name", unknown.name);
  set_strings(L, "known", unknown.known);
  return results;
}

/* translate(request) returns a program, or nil and the problem. */
int translate(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  try {
    const Log log;
    const Answer found = answer(get_request(L));
    push_program(L, program_of(*found.processor));
    set_strings(L, "files", found.luts);
    set_boolean(L, "takes_codes", found.takes_codes);
    set_boolean(L, "gives_codes", found.gives_codes);
    set_string(L, "log", log.text());
    return 1;
  } catch (const UnknownName &unknown) {
    return push_unknown(L, unknown);
  } catch (const Refusal &refusal) {
    return push_failure(L, refusal.code, refusal.message);
  } catch (const OCIO::ExceptionMissingFile &missing) {
    return push_failure(L, "missing-file", missing.what());
  } catch (const std::exception &other) {
    return push_failure(L, "bad-file", other.what());
  }
}

} // namespace

extern "C" __attribute__((visibility("default"))) int luaopen_weft_ocio(lua_State *L) {
  static const luaL_Reg functions[] = {{"translate", translate}, {nullptr, nullptr}};
  luaL_newlib(L, functions);
  return 1;
}
