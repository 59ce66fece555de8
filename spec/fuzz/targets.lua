-- The parsers under test. `seeds(folder)` prepares the folder and returns sound inputs; `run(path, folder)`
-- returns a list of diagnostics or raises one; `cases` is the length of the short run; `mend` has the last
-- word on each input.
local check = require("weft.base.diagnostic").check
local core = require "weft.core"
local glsl = require "weft.shader"
local json = require "weft.cli.shared.json"
local kit = require "spec.kit"
local packs = require "spec.fuzz.packs"
local seeds = require "spec.fuzz.seeds"
local tuning = require "weft.plan.tuning"
local weft = require "weft"
local workgroups = require "weft.declare.workgroups"

local function write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  file:write(text)
end

local GRAPH = [[
local weft = require "weft"
local solid = weft.glsl "vec4 shade(vec2 uv) { return uv.xyxy; }"
return weft.graph { size = { 8, 4 }, build = function(g) g:output("out", %s) end }
]]

-- The seeds of a format, with a graph beside them that outputs `image`.
local function given(name, image)
  return function(folder)
    write(folder .. "/graph.lua", GRAPH:format(image))
    write(folder .. "/common.glsl", "#pragma once\nfloat half_of(float x) { return x / 2.0; }\n")
    return seeds[name]
  end
end

local function check_graph(_, folder)
  return weft.check(folder)
end

local function check_import(path)
  return weft.check(path, { size = { 16, 16 } })
end

local function pack_seeds(folder)
  local list, path = {}, folder .. "/seed.pack"
  for index, codec in ipairs { "lz4", "zstd", "zlib", "lzma", "none" } do
    local writer = check(core.pack_writer(path, { codec = codec, chunk = 1024 }))
    check(writer:add("words/weft.txt", ("weft "):rep(500)))
    check(writer:add("empty", ""))
    check(writer:add("a/b", "short"))
    check(writer:finish())
    list[index] = kit.read(path)
  end
  return list
end

local function read_pack(path)
  local pack <close> = check(core.pack(path))
  for _, entry in ipairs(pack:entries()) do
    check(pack:extract(entry.name))
  end
end

local function texture_seeds(folder)
  local list, path = {}, folder .. "/seed.pack"
  for index, format in ipairs { "rgba8", "rgba16f" } do
    local writer =
      check(core.texture_writer(path, { width = 70, height = 3, format = format, tile = 16 << 10 }))
    check(writer:add(core.plane { width = 70, height = 3, format = format }, format))
    list[index] = kit.read(path)
  end
  local desc, source = { width = 300, height = 8, format = "bc1", tile = 16 << 10 }, folder .. "/seed.dds"
  check(core.plane(desc):write(source))
  check(core.pack_texture(path, desc, { source }))
  list[#list + 1] = kit.read(path)
  return list
end

local function read_texture(path)
  check(core.probe_texture(path))
  read_pack(path)
end

-- A sound header may claim more pixels than are worth decoding here.
local function read_container(path)
  local info, shape = check(core.probe(path)), check(core.probe_container(path))
  if info.width * info.height * (shape.slices or shape.layers) <= 1 << 16 then
    weft.pixels(path, { space = "raw" })
  end
end

local function container_target(name)
  local function run(path, folder)
    read_container(path)
    return weft.check(folder)
  end
  local graph = ('g:input("texture", { file = "a.%s" })'):format(name)
  return { file = "a." .. name, kind = "binary", cases = 300, seeds = given(name, graph), run = run }
end

-- With no compiler in the way, the dialect meets far more cases.
local function translate(path)
  local unit = glsl.expand { path = path }
  glsl.program { kind = "filter", filter = unit, defines = { LIGHTS = 3 }, baked = { gain = { 2 } } }
  glsl.program {
    kind = "raster_filter",
    filter = unit,
    partly_bound = { tint = true, turn = true, weights = true },
  }
end

local function tuning_seeds(folder)
  local apply, key = workgroups.apply, nil
  given("tuning", 'g:filter("f", { shader = solid })')(folder)
  write(folder .. "/graph.tuning.json", seeds.tuning[1])
  function tuning.device_key()
    return "gpu"
  end
  function workgroups.apply(build, desc, program)
    apply(build, desc, program)
    key = key or program.key
  end
  weft.plan(folder)
  return { (seeds.tuning[1]:gsub("KEY", key)) }
end

-- Whatever a file says, a plan's times must remain times.
local function plan(folder, options)
  for _, pass in ipairs(weft.plan(folder, options).passes) do
    assert(pass.cost_ms >= 0 and pass.cost_ms < math.huge, "a pass costs " .. pass.cost_ms)
  end
end

return {
  pack = { file = "a.pack", kind = "binary", cases = 300, seeds = pack_seeds, run = read_pack },
  sealed_pack = {
    file = "a.pack",
    kind = "binary",
    cases = 1000,
    seeds = pack_seeds,
    run = read_pack,
    mend = packs.seal,
  },
  texture = {
    file = "a.pack",
    kind = "binary",
    cases = 300,
    seeds = texture_seeds,
    run = read_texture,
    mend = packs.seal,
  },
  dds = container_target "dds",
  ktx2 = container_target "ktx2",
  dialect = { file = "a.glsl", cases = 300, seeds = given "shader", run = translate },
  shader = {
    file = "a.glsl",
    cases = 20,
    seeds = given(
      "shader",
      'g:filter("f", { shader = "a.glsl", bind = { source = g:image("i", { clear = 0 }) } })'
    ),
    run = check_graph,
  },
  cube = {
    file = "a.cube",
    cases = 150,
    seeds = given(
      "cube",
      'require("weft.fx").lut(g, g:image("i", { clear = 0 }), g:input("lut", { file = "a.cube" }))'
    ),
    run = check_graph,
  },
  isf = { file = "a.fs", cases = 20, seeds = given "isf", run = check_import },
  shadertoy = { file = "a.json", cases = 20, seeds = given "shadertoy", run = check_import },
  mpv = { file = "a.hook", cases = 20, seeds = given "mpv", run = check_import },
  tuning = {
    file = "graph.tuning.json",
    cases = 200,
    seeds = tuning_seeds,
    run = function(_, folder)
      plan(folder)
      return weft.check(folder)
    end,
  },
  profile = {
    file = "profile.json",
    blames = "profile",
    cases = 200,
    seeds = given("profile", 'g:filter("f", { shader = solid })'),
    run = function(path, folder)
      plan(folder, { profile = json.load(path) })
    end,
  },
  y4m = {
    file = "a.y4m",
    cases = 100,
    seeds = given("y4m", 'g:input("clip", { file = "a.y4m" })'),
    run = check_graph,
  },
}
