-- What declaring from Lua adds to planning: the chain of planning.c, as filters.
local weft = require "weft"

local clock = require("weft.core").clock
local first = weft.glsl "vec4 shade(vec2 uv) { return vec4(1); }"
local sum =
  weft.glsl "uniform sampler2D a, b; vec4 shade(vec2 uv) { return texture(a, uv) + texture(b, uv); }"

---@param passes integer
---@return number declaring the milliseconds spent in the build function
---@return number whole those of weft.plan, which also copies the plan into tables
local function measure(passes)
  local declaring
  local graph = weft.graph {
    size = { 1920, 1080 },
    build = function(g)
      local start, state = clock(), 12345
      local images = { [0] = g:filter("p0", { shader = first, format = "rgba8" }) }
      for index = 1, passes - 1 do
        state = state ~ state << 13 & 0xffffffff
        state = state ~ state >> 17
        state = state ~ state << 5 & 0xffffffff
        local bind = { a = images[index - 1], b = images[index - 1 - state % math.min(index, 16)] }
        images[index] = g:filter("p" .. index, { shader = sum, bind = bind, format = "rgba8" })
      end
      g:output("color", images[passes - 1])
      declaring = clock() - start
    end,
  }
  local start = clock()
  weft.plan(graph)
  return declaring * 1e3, (clock() - start) * 1e3
end

for _, passes in ipairs { 1000, 10000 } do
  local declaring, whole = {}, {}
  for round = 1, 11 do
    declaring[round], whole[round] = measure(passes)
  end
  table.sort(declaring)
  table.sort(whole)
  print(
    ("%d passes: %.1f ms to declare, %.1f ms for all of weft.plan"):format(passes, declaring[6], whole[6])
  )
end
