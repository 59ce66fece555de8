-- WEFT_PATH: folders for `require` and `#include`.
local kit = require "spec.kit"
local weft = require "weft"

local GRAPH = [[
local weft = require "weft"
local look = require "studio.look"
return weft.graph { size = { 1, 1 }, build = function(g)
  g:output("out", g:filter("f", { format = "rgba32f", bind = { gain = look.gain }, shader = weft.glsl [=[
    #include "studio/tint.glsl"
    uniform float gain;
    vec4 shade(vec2 uv) { return vec4(gain, TINT, 0, 1); }
  ]=] }))
end }
]]

local function library(folder, name, gain, tint)
  assert.equal(0, (folder:shell("mkdir -p " .. kit.quote(name .. "/studio"))))
  folder:write(name .. "/studio/look.lua", ("return { gain = %d }"):format(gain))
  folder:write(name .. "/studio/tint.glsl", ("#define TINT %d.0\n"):format(tint))
end

local function project()
  local folder = kit.folder()
  folder:write("shot/graph.lua", GRAPH)
  library(folder, "show lib", 1, 2)
  library(folder, "site", 3, 4)
  return folder
end

local function shell(folder, path, command)
  return folder:shell(("WEFT_PATH=%s %s"):format(kit.quote(path), command))
end

local function pixel_of(file)
  local gain, tint = weft.pixels(file):at(0, 0)
  return { gain, tint }
end

local function rendered(folder, path)
  local status, _, errors = shell(folder, path, "weft run shot --out out.exr")
  assert.equal(0, status, errors)
  return pixel_of(folder:file "out.exr")
end

describe("WEFT_PATH", function()
  it("is searched in order, with relative, empty and missing entries", function()
    local folder <close> = project()
    assert.same({ 1, 2 }, rendered(folder, ":absent::show lib/:" .. folder:file "site" .. ":"))
    assert.same({ 3, 4 }, rendered(folder, folder:file "site" .. ":show lib"))
  end)

  it("comes after the graph's own folder", function()
    local folder <close> = project()
    library(folder, "shot", 5, 6)
    assert.same({ 5, 6 }, rendered(folder, "site"))
  end)

  it("does not take an empty entry for the working folder", function()
    local folder <close> = project()
    library(folder, ".", 5, 6)
    assert.same({ 3, 4 }, rendered(folder, ":site"))
  end)

  it("has modules that require each other, with shaders and includes beside them", function()
    local folder <close> = project()
    folder:write("site/studio/tint.glsl", '#include "base.glsl"\n#define TINT (BASE + 1.0)\n')
    folder:write("site/studio/base.glsl", "#define BASE 7.0\n")
    folder:write(
      "site/studio/flat.glsl",
      '#include "tint.glsl"\nvec4 shade(vec2 uv) { return vec4(9, TINT, 0, 1); }'
    )
    folder:write(
      "site/studio/flat.lua",
      'return function(g) return g:filter("f", { shader = "flat.glsl" }) end'
    )
    folder:write("site/studio/init.lua", 'return { flat = require "studio.flat" }')
    folder:write(
      "shot/graph.lua",
      'return require("weft").graph { build = function(g) g:output("out", require("studio").flat(g)) end, size = { 1, 1 } }'
    )
    assert.same({ 9, 8 }, rendered(folder, "site"))
  end)

  it("is named when something is not found", function()
    local folder <close> = project()
    for _, missing in ipairs { "tint.glsl", "look.lua" } do
      os.remove(folder:file("site/studio/" .. missing))
      local status, output, errors = shell(folder, "absent:site", "weft check shot")
      assert.equal(1, status)
      assert.matches("graph.lua:" .. (missing == "look.lua" and 2 or 5), output .. errors, 1, true)
      assert.matches("shot.*absent.*site", output .. errors)
    end
  end)

  it("has its files watched, and those that would take their place", function()
    local folder <close> = project()
    folder:write(
      "watch.lua",
      [[
        local sources, weft = require "weft.base.sources", require "weft"
        for index, file in ipairs(arg) do
          sources.stamps = {}
          local run <close> = weft.run "shot"
          run:step()
          print(run:read("out"):at(0, 0))
          assert(not sources.changed())
          local text = file:find "lua$" and "return { gain = %d }" or "#define TINT %d.0\n"
          io.open(file, "w"):write(text:format(10 * index)):close()
          assert(sources.changed(), file)
        end
      ]]
    )
    assert.equal(0, (folder:shell "mkdir -p first/studio"))
    local saved = "site/studio/look.lua site/studio/tint.glsl first/studio/look.lua first/studio/tint.glsl"
    local status, output, errors = shell(folder, "first:site", "lua5.4 watch.lua " .. saved)
    assert.equal(0, status, errors)
    assert.matches("^3.0\t4.0.*\n10.0\t4.0.*\n10.0\t20.0.*\n30.0\t20.0", output)
    assert.same({ 30, 40 }, rendered(folder, "first:site"))
  end)

  it("goes with a farm's job", function()
    local folder <close> = project()
    library(folder, "it's $HOME", 7, 8)
    local command =
      "weft farm shot --frames 1 --out '####.exr' --print > job.sh && env -u WEFT_PATH sh job.sh 0"
    local status, _, errors = shell(folder, "it's $HOME", command)
    assert.equal(0, status, errors)
    assert.same({ 7, 8 }, pixel_of(folder:file "0000.exr"))
  end)

  it("serves the specs of weft test", function()
    local folder <close> = project()
    folder:write(
      "shot/graph_spec.lua",
      [[
        it("finds both", function()
          assert.equal(3, require("studio.look").gain)
          assert.valid_graph "graph.lua"
        end)
      ]]
    )
    local status, output = shell(folder, "site", "weft test shot")
    assert.equal(0, status, output)
    assert.matches("1 success", output)
  end)
end)
