-- What the driver's compiler made of each pass. spec/c/figures_shim.c speaks for each kind of driver.
local json = require "dkjson"
local kit = require "spec.kit"
local lfs = require "lfs"
local weft = require "weft"

local GRAPH = [=[
  local weft = require "weft"
  return weft.graph { size = { 16, 16 }, build = function(g)
    local shaded = g:filter("shaded", { shader = weft.glsl "vec4 shade(vec2 uv) { return uv.xyxy; }" })
    local fragment = weft.glsl "out vec4 color; void main() { color = vec4(0.5); }"
    g:render("drawn", { color = shaded, blend = "add", fragment = fragment })
    g:render("again", { color = shaded, blend = "add", fragment = fragment })
    g:output("out", shaded)
  end }
]=]

describe("the compiler's figures", function()
  local shim = (os.getenv "WEFT_BUILD" or lfs.currentdir() .. "/build") .. "/lib/figures_shim.so"
  local it = lfs.attributes(shim) and it or pending
  local folder

  lazy_setup(function()
    folder = kit.folder()
    folder:write("graph.lua", GRAPH)
  end)

  lazy_teardown(function()
    local _ <close> = folder
  end)

  local function told(figures, arguments)
    local command = ('WEFT_FIGURES=%s LD_PRELOAD="$LD_PRELOAD %s" weft %s'):format(
      kit.quote(figures),
      shim,
      arguments
    )
    local status, output, errors = folder:shell(command)
    assert.equal(0, status, errors)
    return output, errors
  end

  local function stats_of(figures)
    local output, errors = told(figures, "run . --stats -")
    return json.decode(output), errors
  end

  for driver, case in pairs {
    NVIDIA = { ("Register Count=168;Local Memory Size=%d"):format((1 << 36) + 560), 168, nil, 560 },
    RADV = {
      "SGPRs=108;VGPRs=252;Spilled SGPRs=2;Spilled VGPRs=5;Scratch size=4096;Subgroups per SIMD=6",
      252,
      7,
      4096,
      6,
    },
    ANV = { "Spill Count=9;Fill Count=20;Scratch Memory Size=1024;Max live registers=126", 126, 9, 1024 },
    NVK = { "Max warps/SM=48;Spills to memory=0;Number of GPRs=40;SLM size=0", 40, 0, 0, 48 },
  } do
    it("are read by " .. driver .. "'s names", function()
      local code = kit.named(stats_of(case[1]).passes, "shaded").code
      local occupancy = not code.occupancy_estimated and code.occupancy or nil
      assert.same(
        { table.unpack(case, 2, 5) },
        { code.registers, code.spills, code.scratch_bytes, occupancy }
      )
    end)
  end

  it("are the worst of a pass's stages, beside all that the driver says of each", function()
    local stats, errors =
      stats_of "VGPRs=24;Spilled VGPRs=1;Subgroups per SIMD=16;Latency=77|VGPRs=64;Spilled VGPRs=2;Subgroups per SIMD=8"
    local code = kit.named(stats.passes, "drawn").code
    assert.same({ 64, 3, 8 }, { code.registers, code.spills, code.occupancy })
    assert.same({ 77, 64 }, { code.executables[1].figures.Latency, code.executables[2].figures.VGPRs })
    assert.matches("drawn +64 registers, 3 spills, occupancy 8", errors)
    assert.is_nil(stats.passes[#stats.passes].code)
  end)

  it("are captured once for each pipeline, and only when asked for", function()
    local stats, errors = stats_of "VGPRs=24"
    assert.equal(stats.pipelines, select(2, errors:gsub("captured", "")))
    assert.not_matches("captured", select(2, told("VGPRs=24", "run . --trace trace.json")))
  end)

  it("stand beside each shape that weft tune tries", function()
    local output = told("VGPRs=24;Subgroups per SIMD=16", "tune . --frames 1")
    assert.matches("16x16 [^\n]*24 registers, occupancy 16", output)
  end)

  it("are said to be missing where the driver has none", function()
    local stats, errors = stats_of ""
    assert.is_nil(kit.named(stats.passes, "shaded").code)
    assert.matches("does not tell", errors)
  end)
end)

describe("this device's own figures", function()
  it("are there if it says that it has them", function()
    local run <close> = weft.run(kit.graph(function(g)
      g:output("out", g:filter("solid", { shader = kit.solid }))
    end))
    assert.is_nil(kit.named(run:stats().passes, "solid").code)
    local code = kit.named(run:stats { code = true }.passes, "solid").code
    assert.equal(kit.has "pipelineExecutableInfo", code ~= nil and next(code.executables[1].figures) ~= nil)
  end)
end)
