-- Recording 50,000 draws on 1 to 16 cores, a model of 10,000 parts, and fx.blur beside libplacebo's.
--
--     lua5.4 tools/bench/scenes.lua record|parts|blur
local fx = require "weft.fx"
local json = require "dkjson"
local kit = require "spec.kit"
local process = require "tools.bench.process"
local race = require "tools.bench.race"
local squares = require "spec.squares_kit"
local weft = require "weft"

local benchmarks = {}

local function number_from(command)
  local pipe <close> = assert(io.popen(command))
  return assert(pipe:read "n", command)
end

local draws = weft.graph {
  size = { 512, 512 },
  params = { count = 50000 },
  build = function(g, p)
    local color, list = g:image "color", {}
    for index = 1, p.count do
      list[index] = { vertices = 3, bind = { place = { 2 * math.random() - 1, 2 * math.random() - 1 } } }
    end
    g:render("many", {
      vertex = weft.glsl [[
        uniform vec2 place;
        void main() { gl_Position = vec4(place + 0.01 * vec2(gl_VertexID % 2, gl_VertexID / 2), 0, 1); }
      ]],
      fragment = weft.glsl "out vec4 color; void main() { color = vec4(1); }",
      color = color,
      draws = list,
    })
    g:output("color", color)
  end,
}

-- The trace's "record" spans: the first, and the median of those that find the command pools of earlier ones.
function benchmarks.record_once()
  local run <close> = weft.run(draws, { trace = true, frames_in_flight = 1 })
  local path, times = os.tmpname(), {}
  for round = 1, 4 do
    run:set("count", 50000 + round)
    run:step()
  end
  run:save_trace(path)
  for _, event in ipairs(json.decode(assert(io.open(path)):read "a").traceEvents) do
    times[#times + 1] = event.name == "record" and event.dur and event.dur / 1000 or nil
  end
  os.remove(path)
  print(times[1], process.median { table.unpack(times, 3) })
end

function benchmarks.record()
  local alone
  for _, cores in ipairs { 1, 4, 8, 16 } do
    if cores <= number_from "nproc" then
      local first, ms =
        process.output("taskset -c 0-%d lua5.4 %s record_once", cores - 1, arg[0]):match "(%S+)%s+(%S+)"
      alone = alone or ms
      print(
        ("%2d cores: %.2f ms at first, then %.2f: %.2f times as fast"):format(cores, first, ms, alone / ms)
      )
    end
  end
end

-- A vertex shader that reads gl_DrawID takes a call for each part.
local PART_VERTEX = [[
  out vec2 uv;
  void main() {
    vec3 place = (weft_model * vec4(weft_position, 1)).xyz;
    uv = weft_uv;
    gl_Position = vec4(place.xy / 50.0 - 1.0, place.z + %s, 1);
  }
]]

local function write_parts(folder, mode)
  local list, rest = {}, { materials = {}, textures = {}, images = {} }
  for index = 0, 9999 do
    list[index + 1] = { at = { index % 100, index // 100, math.random() }, material = index % 1000 + 1 }
  end
  for index = 0, 999 do
    local texels = ("."):rep(4 * 32 * 32):gsub(".", function()
      return string.char(math.random(0, 255))
    end)
    rest.images[index + 1] = squares.picture(folder, index .. ".tga", 32, 32, texels)
    rest.textures[index + 1] = { source = index }
    rest.materials[index + 1] =
      { alphaMode = mode, pbrMetallicRoughness = { baseColorTexture = { index = index } } }
  end
  return squares.write(folder, list, rest)
end

function benchmarks.parts()
  for _, mode in ipairs { "OPAQUE", "BLEND" } do
    local folder <close> = kit.folder()
    local file = write_parts(folder, mode)
    local graph = kit.graph(function(g, p)
      local vertex = weft.glsl(PART_VERTEX:format(p.apart and "gl_DrawID" or "0.0"))
      local blend = mode == "BLEND" and "over" or nil
      squares.draw(g, { mesh = g:mesh("parts", { file = file }) }, { vertex = vertex, blend = blend })
    end, { size = { 1920, 1080 }, params = { apart = false } })
    local calls = kit.named(weft.plan(graph).passes, "draw").calls
    local together, apart = race(graph, { {}, { params = { apart = true } } })
    print(
      ("%-6s  %.3f ms in %d calls; %.3f ms in a call each, unsorted"):format(mode, together, calls, apart)
    )
  end
end

local blur = weft.graph {
  size = { 3840, 2160 },
  params = { sigma = 4 },
  build = function(g, p)
    local shader = weft.glsl [[
      vec4 shade(vec2 uv) { return 1.0 + fract(sin(dot(uv, vec2(371, 917)) + vec4(1, 2, 3, 4)) * 43758.5); }
    ]]
    local blurred = fx.blur(g, g:filter("noise", { shader = shader, once = true }), { sigma = p.sigma })
    local corner = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv); }"
    g:output("color", g:filter("corner", { shader = corner, bind = { s = blurred }, size = { 1, 1 } }))
  end,
}

function benchmarks.blur()
  for _, sigma in ipairs { 1, 4, 12 } do
    local theirs = number_from(("weft-bench-blur %g %d"):format(sigma, os.getenv "FRAMES" or 300))
    local ours = race(blur, { { params = { sigma = sigma } } })
    print(
      ("sigma %2d: libplacebo %.3f ms, Weft %.3f ms, ratio %.2f"):format(sigma, theirs, ours, ours / theirs)
    )
  end
end

assert(benchmarks[arg[1]], "say record, parts or blur")()
