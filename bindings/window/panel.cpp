// Dear ImGui's widgets, for Lua. They come out as triangles, which an ordinary pass draws. No function here
// holds an object with a destructor, since Lua's errors jump past those.
#include <imgui.h>
#include <lua.hpp>

namespace {

struct vertex {
  ImVec4 clip;
  ImVec2 position, uv;
  ImU32 color;
};

float number(lua_State *L, int index) {
  return static_cast<float>(luaL_checknumber(L, index));
}

// font() starts ImGui, and returns the width, height and r8 pixels of its atlas.
int font(lua_State *L) {
  if (!ImGui::GetCurrentContext())
    ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  unsigned char *pixels;
  int width, height;
  ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&pixels, &width, &height);
  lua_pushinteger(L, width);
  lua_pushinteger(L, height);
  lua_pushlstring(L, reinterpret_cast<char *>(pixels), static_cast<size_t>(width) * height);
  return 3;
}

// start(width, height, x, y, down, wheel) returns whether the mouse is the panel's.
int start(lua_State *L) {
  ImGuiIO &io = ImGui::GetIO();
  io.DisplaySize = ImVec2(number(L, 1), number(L, 2));
  io.MousePos = ImVec2(number(L, 3), number(L, 4));
  io.MouseDown[0] = number(L, 5) > 0;
  io.MouseWheel = number(L, 6);
  io.MouseDoubleClickTime = 0;
  ImGui::NewFrame();
  lua_pushboolean(L, io.WantCaptureMouse);
  return 1;
}

// box(name, y, width, fn) calls fn inside a box at the left, whose top or, if y is negative, bottom is |y|
// from the window's.
int box(lua_State *L) {
  float y = number(L, 2), width = number(L, 3), height = ImGui::GetIO().DisplaySize.y;
  ImGui::SetNextWindowPos(ImVec2(8, y < 0 ? height + y : y), ImGuiCond_Always, ImVec2(0, y < 0 ? 1 : 0));
  ImGui::SetNextWindowSizeConstraints(ImVec2(width, 0), ImVec2(width, height - 16));
  ImGui::Begin(luaL_checkstring(L, 1), nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize);
  ImGui::PushItemWidth(width * 0.55F);
  int status = lua_pcall(L, 0, 0, 0);
  ImGui::PopItemWidth();
  ImGui::End();
  return status == LUA_OK ? 0 : lua_error(L);
}

// text(words, alarming)
int text(lua_State *L) {
  const char *words = luaL_checkstring(L, 1);
  ImGui::PushStyleColor(ImGuiCol_Text,
                        lua_toboolean(L, 2) ? ImVec4(1, 0.45F, 0.4F, 1) : ImVec4(0.8F, 0.8F, 0.8F, 1));
  ImGui::TextWrapped("%s", words);
  ImGui::PopStyleColor();
  return 0;
}

// These three return the new value, or nothing if it is unchanged.

// slider(label, value, min, max, format); with no bounds it is dragged instead.
int slider(lua_State *L) {
  const char *label = luaL_checkstring(L, 1), *format = luaL_checkstring(L, 5);
  double value = luaL_checknumber(L, 2), least = lua_tonumber(L, 3), most = lua_tonumber(L, 4);
  bool bounded = lua_isnumber(L, 3) && lua_isnumber(L, 4);
  ImGuiSliderFlags flags =
      ImGuiSliderFlags_NoInput | (least >= 0 && most >= 1000 ? ImGuiSliderFlags_Logarithmic : 0);
  bool changed = bounded
                     ? ImGui::SliderScalar(label, ImGuiDataType_Double, &value, &least, &most, format, flags)
                     : ImGui::DragScalar(label, ImGuiDataType_Double, &value,
                                         0.01F * static_cast<float>(1 + (value < 0 ? -value : value)),
                                         nullptr, nullptr, format, ImGuiSliderFlags_NoInput);
  lua_pushnumber(L, value);
  return changed;
}

int toggle(lua_State *L) {
  bool value = lua_toboolean(L, 2);
  bool changed = ImGui::Checkbox(luaL_checkstring(L, 1), &value);
  lua_pushboolean(L, value);
  return changed;
}

// choice(label, current, words) returns the place of the one picked.
int choice(lua_State *L) {
  lua_Integer picked = 0, count = luaL_len(L, 3);
  if (!ImGui::BeginCombo(luaL_checkstring(L, 1), luaL_checkstring(L, 2)))
    return 0;
  for (lua_Integer i = 1; i <= count; i++) {
    lua_rawgeti(L, 3, i);
    ImGui::PushID(static_cast<int>(i));
    picked = ImGui::Selectable(lua_tostring(L, -1), lua_rawequal(L, -1, 2)) ? i : picked;
    ImGui::PopID();
    lua_pop(L, 1);
  }
  ImGui::EndCombo();
  lua_pushinteger(L, picked);
  return picked > 0;
}

float plotted(void *state, int index) {
  auto *L = static_cast<lua_State *>(state);
  lua_rawgeti(L, 2, index + 1);
  auto value = static_cast<float>(lua_tonumber(L, -1));
  lua_pop(L, 1);
  return value;
}

// plot(caption, values, most)
int plot(lua_State *L) {
  ImGui::PlotLines("##plot", plotted, L, static_cast<int>(luaL_len(L, 2)), 0, luaL_checkstring(L, 1), 0,
                   number(L, 3), ImVec2(ImGui::GetContentRegionAvail().x, 48));
  return 0;
}

// finish(bytes) returns at most that many: an indirect draw's four words, and then its vertices.
int finish(lua_State *L) {
  auto bytes = static_cast<size_t>(luaL_checkinteger(L, 1));
  ImGui::Render();
  const ImDrawData *data = ImGui::GetDrawData();
  luaL_Buffer buffer;
  auto *draw = reinterpret_cast<ImU32 *>(luaL_buffinitsize(L, &buffer, bytes));
  auto *vertices = reinterpret_cast<vertex *>(draw + 4);
  ImU32 count = 0, most = static_cast<ImU32>((bytes - 16) / sizeof(vertex)) / 3 * 3;
  for (int i = 0; i < data->CmdListsCount; i++)
    for (const ImDrawCmd &command : data->CmdLists[i]->CmdBuffer)
      for (unsigned j = 0; j < command.ElemCount && count < most; j++) {
        const ImDrawList *list = data->CmdLists[i];
        const ImDrawVert &from = list->VtxBuffer[list->IdxBuffer[static_cast<int>(command.IdxOffset + j)]];
        vertices[count++] = vertex{command.ClipRect, from.pos, from.uv, from.col};
      }
  draw[0] = count;
  draw[1] = 1;
  draw[2] = draw[3] = 0;
  luaL_pushresultsize(&buffer, 16 + count * sizeof(vertex));
  return 1;
}

} // namespace

extern "C" void open_panel(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"font", font},     {"start", start},   {"box", box},   {"text", text},     {"slider", slider},
      {"toggle", toggle}, {"choice", choice}, {"plot", plot}, {"finish", finish}, {nullptr, nullptr}};
  luaL_setfuncs(L, functions, 0);
}
