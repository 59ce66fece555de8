-- What the schedule gains on a GPU: independent branches side by side, and the examples against --serial.
--
--     lua5.4 tools/bench/schedule.lua PICTURE      (the plate for graphs/glow)
local race = require "tools.bench.race"
local weft = require "weft"

local RIPPLE = [[
  uniform sampler2D source;
  uniform int turns;
  vec4 ripple(vec2 uv) {
    vec4 value = texture(source, uv) + uv.xyxy;
    for (int i = 0; i < turns; i++) value = sin(value.yzwx * 1.7 + value);
    return value;
  }
]]
local as_filter = weft.glsl(RIPPLE .. "vec4 shade(vec2 uv) { return ripple(uv); }")
local as_raster = weft.glsl(RIPPLE .. "in vec2 uv; out vec4 color; void main() { color = ripple(uv); }")

-- No pass names a channel: the planner has to find the overlap.
local branches = weft.graph {
  size = { 3840, 2160 },
  params = { raster = true, compute = true },
  build = function(g, p)
    local drawn = g:image("start", { size = { 1, 1 }, data = ("\0"):rep(8) })
    local computed = drawn
    for index = 1, p.raster and 3 or 0 do
      local bind = { source = drawn, turns = 1 }
      drawn = g:image("drawn" .. index)
      g:render("raster" .. index, { fragment = as_raster, bind = bind, color = drawn, always = true })
    end
    for index = 1, p.compute and 8 or 0 do
      local bind = { source = computed, turns = 96 }
      computed = g:filter("compute" .. index, { shader = as_filter, bind = bind, always = true })
    end
  end,
}

local raster, compute, both, serial =
  race(branches, { { params = { compute = false } }, { params = { raster = false } }, {}, { serial = true } })
print(
  ("branches: raster %.3f ms, compute %.3f ms, both %.3f ms, serial %.3f ms"):format(
    raster,
    compute,
    both,
    serial
  )
)
print(("both / longer branch: %.3f"):format(both / math.max(raster, compute)))

for _, name in ipairs { "glow", "trails", "particles", "deferred" } do
  local inputs = name == "glow" and { plate = assert(arg[1], "name a picture") } or nil
  local default, in_order =
    race("graphs/" .. name, { { inputs = inputs }, { inputs = inputs, serial = true } })
  print(("%s: %.3f ms by default, %.3f ms serial"):format(name, default, in_order))
end
