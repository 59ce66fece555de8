-- A long paced run with reloads, resizes and thermal switches, which must hold no more at its end than early
-- on.
--
--     lua5.4 tools/bench/soak.lua [FRAMES]
local params = require "weft.base.params"
local process = require "tools.bench.process"
local size = require "weft.base.size"
local weft = require "weft"

local frames, path = tonumber(arg[1]) or 100000, os.tmpname() .. ".lua"
local SCRIPT = [[
  local fx, weft = require "weft.fx", require "weft"
  return weft.graph { pacing = { fps = 2000 }, thermal = { serious = { scale = 0.5 } }, build = function(g)
    local trail = g:image "trail"
    g:filter("fade", { to = trail, bind = { before = trail.previous }, on_complete = function() end,
      shader = weft.glsl [=[uniform sampler2D before;
        vec4 shade(vec2 uv) { return 0.9 * texture(before, uv) + %d.0; }]=] })
    g:output("color", fx.tonemap(g, trail))
  end }
]]

local function saved(version)
  local file <close> = assert(io.open(path, "w"))
  file:write(SCRIPT:format(version)):flush()
  return weft.load(path)
end

local run <close> = weft.run(saved(0), { size = { 32, 32 }, refresh = 2000 })
local driver = run.driver
for round = 1, frames // 100 do
  if round % 3 == 0 then
    driver:replace(saved(round), params.merge(driver.wanted))
  elseif round % 3 == 1 then
    driver:want(
      params.merge(driver.wanted, { size = size.new(16 + round % 31, 16 + round % 17), params = {} })
    )
  else
    run:thermal(round % 2 == 0 and "serious" or "nominal")
  end
  run:step(100)
  if round % (frames // 1000) == 0 then
    local line = "frame %6d: %.1f MB, %d descriptors, %d threads, %d rebuilds"
    print(
      line:format(
        round * 100,
        process.megabytes(),
        #process.list "fd",
        #process.list "task",
        run:stats().rebuilds
      )
    )
  end
end
os.remove(path)
