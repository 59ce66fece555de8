/* weft.window: the process's one GLFW window, and its input. It is private to the Lua library. */
#include <lauxlib.h>
#include <lua.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

/* From glfw3native.h, which needs Xlib's headers. */
void *glfwGetX11Display(void);
unsigned long glfwGetX11Window(GLFWwindow *window);

void open_panel(lua_State *L);

enum { MOST_KEYS = 16, USUAL_REFRESH = 60 };

static struct {
  GLFWwindow *window;
  const char *keys[MOST_KEYS];
  int key_count;
  double wheel;
} state;

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
  (void)window, (void)modifiers;
  const char *name = key == GLFW_KEY_SPACE    ? "space"
                     : key == GLFW_KEY_TAB    ? "tab"
                     : key == GLFW_KEY_ESCAPE ? "escape"
                     : key == GLFW_KEY_RIGHT  ? "right"
                                              : glfwGetKeyName(key, scancode);
  if (name && state.key_count < MOST_KEYS &&
      (action == GLFW_PRESS || (action == GLFW_REPEAT && key == GLFW_KEY_RIGHT)))
    state.keys[state.key_count++] = name;
}

static void on_scroll(GLFWwindow *window, double x, double y) {
  (void)window, (void)x;
  state.wheel += y;
}

static int window_close(lua_State *L) {
  (void)L;
  glfwTerminate();
  state.window = NULL;
  return 0;
}

static void set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

/* open(title, width, height) returns { x11_display, x11_window, refresh }, or nil and why. The window is
 * shrunk, in proportion, to fit the monitor. */
static int window_open(lua_State *L) {
  const char *title = luaL_checkstring(L, 1), *why = NULL;
  double width = luaL_checknumber(L, 2), height = luaL_checknumber(L, 3);
  GLFWmonitor *monitor = glfwInit() ? glfwGetPrimaryMonitor() : NULL;
  const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
  if (mode) {
    double across = width / mode->width, down = height / mode->height, most = across > down ? across : down;
    double shrink = most > 1 ? most / 0.9 : 1;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    state.window =
        glfwCreateWindow((int)(width / shrink + 0.999), (int)(height / shrink + 0.999), title, NULL, NULL);
  }
  if (!mode || !state.window || !glfwGetX11Display()) {
    glfwGetError(&why);
    lua_pushnil(L);
    lua_pushstring(L, why ? why : "there is no X11 monitor");
    window_close(L);
    return 2;
  }
  glfwSetKeyCallback(state.window, on_key);
  glfwSetScrollCallback(state.window, on_scroll);
  glfwSetInputMode(state.window, GLFW_STICKY_MOUSE_BUTTONS, GLFW_TRUE);
  glfwSetInputMode(state.window, GLFW_STICKY_KEYS, GLFW_TRUE);
  lua_newtable(L);
  lua_pushlightuserdata(L, glfwGetX11Display());
  lua_setfield(L, -2, "x11_display");
  set_number(L, "x11_window", (double)glfwGetX11Window(state.window));
  set_number(L, "refresh", mode->refreshRate > 0 ? mode->refreshRate : USUAL_REFRESH);
  return 1;
}

/* By a browser's key codes, which for letters, digits and the space are GLFW's too. */
static void push_held_keys(lua_State *L) {
  static const int codes[GLFW_KEY_LAST + 1] = {
      [GLFW_KEY_BACKSPACE] = 8,      [GLFW_KEY_TAB] = 9,          [GLFW_KEY_ENTER] = 13,
      [GLFW_KEY_LEFT_SHIFT] = 16,    [GLFW_KEY_RIGHT_SHIFT] = 16, [GLFW_KEY_LEFT_CONTROL] = 17,
      [GLFW_KEY_RIGHT_CONTROL] = 17, [GLFW_KEY_LEFT_ALT] = 18,    [GLFW_KEY_PAGE_UP] = 33,
      [GLFW_KEY_PAGE_DOWN] = 34,     [GLFW_KEY_LEFT] = 37,        [GLFW_KEY_UP] = 38,
      [GLFW_KEY_RIGHT] = 39,         [GLFW_KEY_DOWN] = 40};
  lua_newtable(L);
  for (int key = GLFW_KEY_SPACE; key <= GLFW_KEY_LAST; key++) {
    int code = key == ' ' || (key >= '0' && key <= '9') || (key >= 'A' && key <= 'Z') ? key : codes[key];
    if (code && glfwGetKey(state.window, key) == GLFW_PRESS) {
      lua_pushboolean(L, 1);
      lua_rawseti(L, -2, code);
    }
  }
}

/* poll() returns { width, height, x, y, left, right, wheel, held, closed }, with the keys pressed as its
 * list. */
static int window_poll(lua_State *L) {
  int width, height;
  double x, y;
  luaL_argcheck(L, state.window, 0, "the window is closed");
  state.key_count = 0;
  state.wheel = 0;
  glfwPollEvents();
  glfwGetFramebufferSize(state.window, &width, &height);
  glfwGetCursorPos(state.window, &x, &y);
  lua_newtable(L);
  for (int i = 0; i < state.key_count; i++) {
    lua_pushstring(L, state.keys[i]);
    lua_rawseti(L, -2, i + 1);
  }
  set_number(L, "width", width);
  set_number(L, "height", height);
  set_number(L, "x", x);
  set_number(L, "y", y);
  set_number(L, "left", glfwGetMouseButton(state.window, GLFW_MOUSE_BUTTON_LEFT));
  set_number(L, "right", glfwGetMouseButton(state.window, GLFW_MOUSE_BUTTON_RIGHT));
  set_number(L, "wheel", state.wheel);
  push_held_keys(L);
  lua_setfield(L, -2, "held");
  lua_pushboolean(L, glfwWindowShouldClose(state.window));
  lua_setfield(L, -2, "closed");
  return 1;
}

__attribute__((visibility("default"))) int luaopen_weft_window(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"open", window_open}, {"poll", window_poll}, {"close", window_close}, {NULL, NULL}};
  luaL_newlib(L, functions);
  open_panel(L);
  return 1;
}
