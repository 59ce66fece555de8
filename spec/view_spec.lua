-- A real window on a virtual X server, driven by xdotool and read from the server's own frame buffer.
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local GRAPH = [==[
local weft = require "weft"
return weft.graph {
  name = "demo",
  params = { level = { default = 0, min = 0, max = 1 }, swap = false },
  build = function(g, p)
    local count = g:image("count", { format = "r32f", size = { 1, 1 } })
    local add = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv) + 1.0; }"
    g:filter("count", { shader = add, to = count, bind = { s = count.previous } })
    g:readback("log", count, function(pixels, info)
      io.stdout:write(("%d %d\n"):format(info.frame, (pixels:at(0, 0)))):flush()
    end)
    local bind = { level = p.level, swap = p.swap, blue = require "blue", plate = g:input("plate", { file = "plate.exr" }) }
    g:output("color", g:filter("paint", { shader = "paint.glsl", bind = bind, format = "rgba8" }))
  end,
  size = { 480, 270 },
}
]==]

local SHADER = [[
#include "green.glsl"
uniform float level, blue;
uniform bool swap;
uniform sampler2D plate;
vec4 shade(vec2 uv) {
  vec4 color = vec4(level, GREEN, blue, 1) + texture(plate, uv);
  return weft_mouse.z > 0.0 && distance(weft_mouse.xy, vec2(weft_pixel)) < 9.0 ? vec4(1) : swap ? color.gbra : color;
}
]]

describe("weft view #plain", function()
  it("says so when there is no display, and points to weft run", function()
    local status, _, errors = kit.shell "env -u DISPLAY weft view graphs/trails"
    assert.equal(3, status)
    assert.matches("error%[device%].*weft run", errors)
  end)

  if kit.shell "command -v Xvfb && command -v xdotool" ~= 0 then
    return pending "needs Xvfb and xdotool"
  end

  local folder, display

  local function eventually(what, holds)
    local give_up = os.time() + 40
    while not holds() do
      assert.is_true(os.time() < give_up, what .. "\n" .. select(2, folder:shell "cat errors"))
      os.execute "sleep 0.03"
    end
  end

  local function text(name)
    return (select(2, folder:shell("cat " .. name)))
  end

  local function xdotool(words)
    assert.equal(0, (kit.shell(("DISPLAY=:%d xdotool %s"):format(display, words))))
  end

  -- The frame buffer is an XWD file of 32-bit pixels.
  local function screen(x, y)
    local file <close> = assert(io.open(folder:file "Xvfb_screen0", "rb"))
    local header = file:read(100)
    local start = string.unpack(">I4", header, 1) + 12 * string.unpack(">I4", header, 77)
    file:seek("set", start + y * string.unpack(">I4", header, 49) + 4 * x)
    local blue, green, red = file:read(3):byte(1, 3)
    return ("%02x%02x%02x"):format(red, green, blue)
  end

  local function shows(colour, x, y)
    eventually(("%s at (%s, %s)"):format(colour, x, y), function()
      return screen(x or 400, y or 100) == colour
    end)
  end

  local function click(x, y)
    xdotool(("mousemove %d %d sleep 0.2 mousedown 1 sleep 0.2 mouseup 1 sleep 0.2"):format(x, y))
  end

  -- The index of the last frame, and how many have run.
  local function progress()
    local index, count = text("frames"):match "(%d+) (%d+)\n$"
    return tonumber(index), tonumber(count)
  end

  local function quit()
    xdotool "key Escape"
    eventually("the end", function()
      return text "status" ~= ""
    end)
    assert.equal("0\n", text "status", text "errors")
    return json.decode(text "stats.json")
  end

  before_each(function()
    folder = kit.folder()
    for name, contents in pairs {
      ["graph.lua"] = GRAPH,
      ["paint.glsl"] = SHADER,
      ["green.glsl"] = "#define GREEN 1.0",
      ["blue.lua"] = "return 0",
    } do
      folder:write(name, contents)
    end
    weft.pixels({ size = { 1, 1 }, fill = 0 }):save(folder:file "plate.exr")
    folder:shell "{ timeout 200 Xvfb -displayfd 1 -nolisten tcp -fbdir . -screen 0 800x600x24 >display 2>/dev/null & echo $! >server; }"
    eventually("the server", function()
      display = tonumber(text "display")
      return display
    end)
    folder:shell(
      ("{ { DISPLAY=:%d timeout 200 weft view . --stats stats.json; echo $? >status; } >frames 2>errors & }"):format(
        display
      )
    )
    shows "00ff00"
    xdotool "mousemove 400 200"
  end)

  after_each(function()
    folder:shell "kill $(cat server)"
    folder:__close()
  end)

  it("reloads each kind of file, keeps state and parameters, and outlives an error", function()
    click(25, 50)
    shows "ff0000"
    folder:write("blue.lua", "return 1")
    shows "ffff00"
    folder:write("green.new", "#define GREEN 0.0")
    os.rename(folder:file "green.new", folder:file "green.glsl")
    shows "00ff00"
    weft.pixels({ size = { 1, 1 }, fill = { 1, 0, 0 } }):save(folder:file "plate.exr")
    shows "00ffff"
    folder:write("paint.glsl", (SHADER:gsub("GREEN,", "oops,")))
    eventually("the message, in the terminal and the window", function()
      return text("errors"):find "paint.glsl:6: error%[shader%]" and screen(465, 258) ~= "00ffff"
    end)
    local before = progress()
    eventually("more frames", function()
      return progress() > before + 2
    end)
    folder:write("paint.glsl", SHADER)
    shows("00ffff", 465, 258)
    folder:write("graph.lua", (GRAPH:gsub("swap = p.swap", "swap = not p.swap")))
    shows "ff00ff"
    local index, count = progress()
    assert.equal(index + 1, count)
    quit()
  end)

  it("has a slider, a picker and the mouse, and follows the window's size", function()
    xdotool "mousemove 30 25 sleep 0.2 mousedown 1 sleep 0.2 mousemove 100 25 sleep 0.2 mousemove 250 25 sleep 0.2 mouseup 1"
    shows "ffff00"
    xdotool "search --name demo windowsize 720 540"
    shows("141414", 700, 20)
    xdotool "mousemove 600 400 sleep 0.2 mousedown 1"
    shows("ffffff", 600, 400)
    xdotool "mouseup 1"
    shows("ffff00", 600, 400)
    click(100, 72)
    click(100, 110)
    shows("ffffff", 600, 400)
    quit()
  end)

  it("turns the orbit camera by a drag, and zooms it by the wheel", function()
    local orbiting =
      "level = function(f) return f.orbit.yaw > 0.5 and 1 or 0 end, swap = function(f) return f.orbit.zoom > 1 end"
    folder:write("graph.lua", (GRAPH:gsub("level = p.level, swap = p.swap", orbiting)))
    xdotool "mousemove 320 200 sleep 0.5 mousedown 1 sleep 0.2 mousemove 450 200 sleep 0.2 mouseup 1"
    shows "ffff00"
    xdotool "click 4"
    shows "ff00ff"
    quit()
  end)

  it("gives a Shadertoy shader the mouse and the keys, and shows its values as they are", function()
    local code = "void mainImage(out vec4 O, vec2 U) { O = vec4(texelFetch(iChannel0, ivec2(83, 2), 0).r, 0.2, "
      .. "iMouse.z < -300. && iMouse.y < 100., 1); }"
    folder:write(
      "toy.json",
      json.encode {
        renderpass = { { type = "image", code = code, inputs = { { type = "keyboard", channel = 0 } } } },
      }
    )
    local build = 'g:output("color", require "weft.import"(g, "toy.json"), { space = "raw" })'
    folder:write(
      "graph.lua",
      ('return require("weft").graph { size = { 480, 270 }, build = function(g) %s end }'):format(build)
    )
    shows "003300"
    xdotool "key s"
    shows "ff3300"
    click(400, 200)
    shows "ff33ff"
    assert.is_nil(text("errors"):find "Wrote")
    quit()
  end)

  it("pauses, steps, resets the time and saves a picture", function()
    local function settled()
      local before
      repeat
        before = text "frames"
        os.execute "sleep 0.5"
      until before == text "frames"
      return progress()
    end
    xdotool "key space"
    local index, count = settled()
    xdotool "key Right"
    eventually("a step", function()
      return progress() == index + 1
    end)
    xdotool "key r"
    eventually("frame 0", function()
      return progress() == 0
    end)
    assert.same({ 0, count + 2 }, { settled() })
    xdotool "key Tab key s"
    shows("00ff00", 100, 100)
    eventually("the picture", function()
      return text("errors"):find "Wrote demo%-001.png"
    end)
    kit.assert_pixel({ 0, 1, 0 }, weft.pixels(folder:file "demo-001.png"), 479, 269)
    xdotool "key t"
    eventually("the trace", function()
      return text("errors"):find "Wrote demo%-001.trace.json"
    end)
    assert.is_table(kit.named(json.decode(text "demo-001.trace.json").traceEvents, "paint"))
    assert.equal(0, quit().rebuilds)
  end)
end)
