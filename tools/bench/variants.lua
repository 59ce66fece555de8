-- Variants, background compiles and function tables. Run it in the checkout.
--
--     lua5.4 tools/bench/variants.lua material|slider|compile|tables
local core = require "weft.core"
local race = require "tools.bench.race"
local weft = require "weft"

local benchmarks = {}
local SIZE = os.getenv "SMALL" and { 320, 180 } or { 3840, 2160 }

local function read(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

local CORNER = weft.glsl "uniform sampler2D s; vec4 shade(vec2 uv) { return texture(s, uv); }"

local function finish(g, image)
  g:output("color", g:filter("corner", { shader = CORNER, bind = { s = image }, size = { 1, 1 } }))
end

local VALUES = { bump = 0.0, octaves = 4, lights = 4, clearcoat = true, marble = true, sheen = false }
VALUES.anisotropy, VALUES.iridescence, VALUES.subsurface, VALUES.flakes = false, false, false, false

function benchmarks.material()
  local names, constants, library = {}, {}, read "graphs/materials/material.glsl"
  for name, value in pairs(VALUES) do
    names[#names + 1] = name
    constants[#names] = ("const %s %s = %s;"):format(
      ({ float = "float", integer = "int" })[math.type(value)] or "bool",
      name,
      value
    )
  end
  local by_hand =
    library:gsub("uniform float metallic.-marble;", "uniform float metallic;" .. table.concat(constants))
  local graph = weft.graph {
    size = SIZE,
    params = { form = "general" },
    build = function(g, p)
      local bind = { tint = { 0.75, 0.12, 0.05 }, metallic = 0.1 }
      for name, value in pairs(p.form ~= "by hand" and VALUES or {}) do
        bind[name] = value
      end
      local shader = (p.form == "by hand" and by_hand or library)
        .. read("graphs/materials/balls.glsl"):gsub("#include[^\n]*", "")
      finish(
        g,
        g:filter(
          "balls",
          { shader = weft.glsl(shader), bind = bind, specialize = p.form == "variant" and names or nil }
        )
      )
    end,
  }
  local general, variant, hand =
    race(graph, { {}, { params = { form = "variant" } }, { params = { form = "by hand" } } })
  print(
    ("general %.3f ms, variant %.3f ms, by hand %.3f ms; variant / by hand %.3f"):format(
      general,
      variant,
      hand,
      variant / hand
    )
  )
end

-- Each value stays long enough for its variant to be compiled, and some of the time to be swapped in.
function benchmarks.slider()
  for _, specialize in ipairs { false, true } do
    local size = os.getenv "SMALL" and { 64, 36 } or { 1920, 1080 }
    local run <close> =
      weft.run("graphs/materials", { size = size, refresh = 60, params = { specialize = specialize } })
    run:step(30)
    local before = run:stats()
    for change = 1, 100 do
      run:set("bump", math.random())
      for _ = 1, change % 10 == 0 and 30 or 3 do
        run:submit()
      end
    end
    run:finish()
    local after, line = run:stats(), "specialize %s: %d frames, %d of them general, %d compiles, %d late"
    print(
      line:format(
        specialize,
        after.frames - before.frames,
        after.general_frames - before.general_frames,
        after.compiles,
        after.missed - before.missed
      )
    )
  end
end

function benchmarks.compile_once()
  local library, shader =
    read "graphs/materials/material.glsl", read("graphs/materials/balls.glsl"):gsub("#include[^\n]*", "")
  local bind = { tint = { 1, 1, 1 }, metallic = 0 }
  for name, value in pairs(VALUES) do
    bind[name] = value
  end
  local graph = weft.graph {
    size = { 16, 16 },
    build = function(g)
      for index = 1, os.getenv "SMALL" and 20 or 200 do
        local text = (library .. shader):gsub("0%.022", ("%.7f"):format(arg[2] + index / 1e3))
        g:output("o" .. index, g:filter("f" .. index, { shader = weft.glsl(text), bind = bind }))
      end
    end,
  }
  local _ <close> = weft.run "graphs/grade"
  local start = core.clock()
  weft.plan(graph)
  local middle = core.clock()
  local run <close> = weft.run(graph)
  print(middle - start, core.clock() - middle, run:stats().pipeline_compiles)
end

function benchmarks.compile()
  local cores, seed = assert(io.popen "nproc"):read "n", math.random()
  for _, case in ipairs { { 1, math.random(), "cold" }, { cores, seed, "cold" }, { cores, seed, "warm" } } do
    local pipe <close> =
      assert(io.popen(("taskset -c 0-%d lua5.4 %s compile_once %.7f"):format(case[1] - 1, arg[0], case[2])))
    print(
      ("%2d cores, %s: SPIR-V %.2f s, pipelines and loading %.2f s, %d of them compiled"):format(
        case[1],
        case[3],
        pipe:read("n", "n", "n")
      )
    )
  end
end

local ENTRY = "vec4 %s(vec4 v) { for (int i = 0; i < 40; i++) v = sin(v.yzwx * %.2f + v); return v; }"
local CALLS = [[
layout(local_size_x = 16, local_size_y = 16) in;
#include "weft/sort.glsl"
writeonly uniform image2D target;
%s
void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  uvec2 call = uvec2((at.x * 2654435761u ^ at.y * 40503u) * 2246822519u >> 29, 0);
#ifdef SORTED
  call = sort_calls(call.x);
  at = gl_WorkGroupID.xy * 16u + uvec2(call.y %% 16u, call.y / 16u);
#endif
  imageStore(target, ivec2(at), work(call.x, vec4(at, 1, 2)));
}
]]

function benchmarks.tables()
  local entries, own, cases = { signature = "vec4 work(vec4 v)" }, {}, {}
  for index = 1, 8 do
    entries[index], own[index] =
      weft.glsl(ENTRY:format("work", 1 + index / 10)), ENTRY:format("work" .. index, 1 + index / 10)
    cases[index] = ("case %du: return work%d(v);"):format(index - 1, index)
  end
  local switch = ("%s vec4 work(uint i, vec4 v) { switch (i) { %s } return vec4(0); }"):format(
    table.concat(own),
    table.concat(cases)
  )
  local graph = weft.graph {
    size = SIZE,
    params = { form = "table" },
    build = function(g, p)
      local target, by_hand = g:image "target", p.form == "switch"
      g:compute("calls", {
        shader = weft.glsl(CALLS:format(by_hand and switch or "")),
        functions = not by_hand and { work = entries } or nil,
        defines = { SORTED = p.form == "sorted" },
        bind = { target = target },
      })
      finish(g, target)
    end,
  }
  local listed, hand, sorted =
    race(graph, { {}, { params = { form = "switch" } }, { params = { form = "sorted" } } })
  print(
    ("table %.3f ms, switch %.3f ms, ratio %.3f; sorted %.3f ms"):format(listed, hand, listed / hand, sorted)
  )
end

assert(benchmarks[arg[1]], "say material, slider, compile or tables")()
