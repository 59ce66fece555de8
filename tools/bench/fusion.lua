-- Ten 8K filters, fused and not, beside libplacebo's ten dispatches. Those are the difference between Stream
-- with 200 passes and with 100, over ten, which leaves out its transfers.
local process = require "tools.bench.process"
local race = require "tools.bench.race"
local weft = require "weft"

local NOISE =
  weft.glsl "vec4 shade(vec2 uv) { return fract(sin(dot(uv, vec2(371, 917)) + vec4(1, 2, 3, 4)) * 43758.5); }"
local STEP = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv) * 1.01 + 0.01; }"

local function chain(fuse)
  return weft.graph {
    size = { 7680, 4320 },
    fuse = fuse,
    build = function(g)
      local image = g:filter("noise", { shader = NOISE, once = true })
      for index = 1, 10 do
        image = g:filter("step " .. index, { shader = STEP, bind = { s = image } })
      end
      g:output("out", image)
    end,
  }
end
local graph = chain()

local function bytes(options)
  local run <close> = weft.run(graph, options)
  run:step()
  return run:read("out"):bytes()
end

local function placebo_ms(passes)
  local output = process.output(
    "weft-bench stream --only libplacebo --passes %d --frames 8 --rounds 3 2>/dev/null",
    passes
  )
  return assert(tonumber(output:match "libplacebo%s+(%d+%.%d+)%s"), output)
end

local fused, apart = race(graph, { {} }), race(chain(false), { {} })
print(("fused %.3f ms, apart %.3f ms"):format(fused, apart))
assert(bytes {} == bytes { serial = true }, "fusion changed the pixels")
local theirs = (placebo_ms(200) - placebo_ms(100)) / 10
print(("libplacebo %.3f ms: %.1f times as long"):format(theirs, theirs / fused))
