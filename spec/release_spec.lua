-- What release 0.1.0 made, or shipped, goes on working as it is.
local json = require "dkjson"
local kit = require "spec.kit"
local lfs = require "lfs"
local ramp = require("spec.import_kit").ramp
local weft = require "weft"

local RELEASE = lfs.currentdir() .. "/spec/data/release-0.1.0/"

local function succeed(folder, command, ...)
  local status, output, errors = folder:shell(command:format(...))
  assert.equal(0, status, output .. errors)
  return output
end

describe("a pack of release 0.1.0", function()
  local squares, noise = {}, {}
  for n = 0, 2499 do
    squares[n + 1] = string.char(n * n % 31)
  end
  local state = 1
  for n = 1, 300 do
    state = state * 48271 % 2147483647
    noise[n] = string.char(state % 256)
  end
  local entries = {
    ["entries/squares"] = table.concat(squares),
    ["entries/deep/noise"] = table.concat(noise),
    ["entries/empty"] = "",
  }

  for _, codec in ipairs { "none", "lz4", "zstd", "zlib", "lzma" } do
    local path = ("%spacks/%s.pack"):format(RELEASE, codec)

    it("is verified and extracted: " .. codec, function()
      local folder <close> = kit.folder()
      succeed(folder, "weft pack verify %s && weft pack extract %s --out .", kit.quote(path), kit.quote(path))
      for name, bytes in pairs(entries) do
        assert.equal(bytes, kit.read(folder:file(name)))
      end
    end)

    it("is loaded across the edge of a chunk: " .. codec, function()
      local run <close> = weft.run(kit.graph(function(g)
        local to = g:buffer("part", { bytes = 1200 })
        g:output("out", g:load("load", { file = path, entry = "entries/squares", offset = 1000, to = to }))
      end))
      run:step()
      assert.equal(table.concat(squares, "", 1001, 2200), run:read "out")
    end)
  end

  it("is streamed as a texture, with its mips", function()
    local look = weft.glsl [[
      #include "weft/streamed.glsl"
      STREAMED(land)
      uniform float lod;
      vec4 shade(vec2 uv) { return land(uv, lod); }
    ]]
    for lod = 0, 1 do
      local step = 1 << lod
      local run <close> = weft.run(kit.graph(function(g)
        local land = g:texture("land", { file = RELEASE .. "packs/texture.pack", budget = 500000 })
        g:output(
          "out",
          g:filter("look", { shader = look, format = "rgba32f", bind = { land = land, lod = lod } })
        )
      end, { size = { 100 // step, 70 // step } }))
      run:step()
      -- Texel (x, y) of mip 0 is (2x, 2y, 51, 255), and a texel of mip 1 is the mean of four.
      kit.assert_image(function(x, y)
        return (2 * step * x + lod) / 255, (2 * step * y + lod) / 255, 0.2, 1
      end, run:read "out", 0.4 / 255)
    end
  end)
end)

describe("a tuning file of release 0.1.0", function()
  local _, entries = next(json.decode(kit.read(RELEASE .. "tuned/graph.tuning.json")).devices)
  -- By pass: the value at (5, 2).
  local values =
    { plain = 5, included = 25, conditions = 2.5, defaults = 10.5, add = 6, double = 12, compute = 8 }
  local folder, tuned

  -- The file is for one version of lavapipe, so a copy gives its entries to the device at hand.
  setup(function()
    folder, tuned = kit.folder(), {}
    succeed(folder, "cp %s/* .", kit.quote(RELEASE .. "tuned"))
    local devices = {}
    for _, device in ipairs(weft.devices()) do
      devices[device.name .. ", " .. device.driver] = entries
    end
    folder:write("graph.tuning.json", json.encode { format = 1, devices = devices })
    for _, entry in pairs(entries) do
      tuned[entry.pass] = entry
    end
  end)

  teardown(function()
    folder:__close()
  end)

  it("gives each pass its workgroup", function()
    local run <close> = weft.run(folder.path, { serial = true, params = { reveal = 1 } })
    run:step()
    for name, value in pairs(values) do
      assert.same({ value, table.unpack(tuned[name].workgroup) }, { run:read(name):at(5, 2) }, name)
    end
  end)

  it("gives the planner each pass's time", function()
    local plan = weft.plan(folder.path, { serial = true })
    for name in pairs(values) do
      assert.near(tuned[name].gpu_ms, kit.named(plan.passes, name).cost_ms, 1e-5, name)
    end
  end)

  it("leaves the values as they are where tuned filters fuse", function()
    local run <close> = weft.run(folder.path)
    run:step()
    for name, value in pairs(values) do
      assert.equal(value, (run:read(name):at(5, 2)), name)
    end
  end)
end)

describe("a folder that release 0.1.0 imported", function()
  local function second_frame(name, inputs)
    local run <close> = weft.run(RELEASE .. "imported/" .. name, { size = { 4, 4 }, inputs = inputs })
    run:step(2)
    return run:read "color"
  end

  it("runs an ISF file", function()
    kit.assert_image(function(x, y)
      return x / 8, math.max(x - 1, 0) / 8 + y / 8, 105 + 0.25 + 16 + 0.5, 4 + 1 + 2 / 60 + 1
    end, second_frame("isf", { inputImage = ramp(4, 4) }), 1e-3)
  end)

  it("runs a Shadertoy export", function()
    kit.assert_image(function(_, y)
      return 10 * 6 + 2 * (3.5 - y), y / 8 + 2 - 1, 1 / 60 + 1 + 1 + 3 + 1, 1
    end, second_frame("shadertoy", { iChannel1 = ramp(4, 4) }), 1e-3)
  end)

  it("runs an mpv hook", function()
    kit.assert_image(function(x, y)
      return 0.5 * (y / 8 + 0.125), math.min(x + 1, 3) / 8 + 0.125, 0.2 * (2 + 2) + (y + 0.5) / 4, 1
    end, second_frame("mpv", { main = ramp(4, 4) }), 4e-3)
  end)
end)

describe("the C example of release 0.1.0 #plain", function()
  local build = os.getenv "WEFT_BUILD" or lfs.currentdir() .. "/build"
  local built = lfs.attributes(build .. "/CMakeCache.txt") and it or pending

  local function output_of(source, headers)
    local folder <close> = kit.folder()
    local library = kit.quote(build .. "/lib")
    local command = "cc -std=c17 -Wall -Wextra -Werror %s -I %s -L %s -lweft"
    succeed(folder, command, kit.quote(source), kit.quote(headers), library)
    return succeed(folder, "LD_LIBRARY_PATH=%s ./a.out", library)
  end

  local function assert_runs(headers)
    assert.matches("^12 of 12 frames came back inverted", output_of(RELEASE .. "c-host/main.c", headers))
  end

  built("compiles with today's headers, and runs", function()
    assert_runs(lfs.currentdir() .. "/core/include")
  end)

  built("runs on today's library when compiled with its own headers", function()
    assert_runs(RELEASE .. "c-host/include")
  end)

  built("has headers with which a host's list of draws is still read rightly", function()
    local drawn = output_of(lfs.currentdir() .. "/spec/c/release_host.c", RELEASE .. "c-host/include")
    assert.equal(2 * 1 + 3 * 10, tonumber(drawn))
  end)
end)
