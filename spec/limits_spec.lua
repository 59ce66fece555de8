-- Each limit in docs/limits.md, from its far side.
local core = require "weft.core"
local glsl = require "weft.shader"
local json = require "weft.cli.shared.json"
local kit = require "spec.kit"
local packs = require "spec.fuzz.packs"
local weft = require "weft"

local MIB = 1 << 20
local SHADE = "vec4 shade(vec2 uv) { return vec4(1); }\n"
local HOOK = "//!HOOK MAIN\nvec4 hook() { return vec4(1); }\n"

describe("past its limit, Weft refuses", function()
  local folder

  before_each(function()
    folder = kit.folder()
  end)

  after_each(function()
    folder:__close()
  end)

  -- A file that takes no room on the disk.
  local function sparse(name, bytes, head)
    local file <close> = assert(io.open(folder:write(name, head or ""), "r+b"))
    file:seek("set", bytes - 1)
    file:write "\0"
    return folder:file(name)
  end

  -- The number tells which limit it was.
  local function assert_limit(number, problem)
    assert.equal("limit", problem.code, problem.message)
    assert.matches("%f[%d]" .. number .. "%f[%D]", problem.message)
  end

  local function refusal(build)
    return kit.problem(weft.plan, kit.graph(build), { timeout = 600 })
  end

  local function input_refusal(path)
    return refusal(function(g)
      g:output("out", g:input("in", { file = path }))
    end)
  end

  local function shader_refusal(text)
    return kit.problem(function()
      glsl.program { kind = "filter", filter = glsl.expand { path = folder:write("a.glsl", text .. SHADE) } }
    end)
  end

  local function import_refusal(name, text)
    return kit.problem(weft.load, folder:write(name, text))
  end

  it("an image or a buffer", function()
    for number, case in pairs {
      [32768] = { "image", { size = { 32769, 1 }, clear = 0 } },
      [2048] = { "image", { layers = 2049, clear = 0 } },
      [1] = { "buffer", { bytes = (1 << 40) + 4, clear = 0 } },
    } do
      local problem = refusal(function(g)
        g:output("out", g[case[1]](g, "big", case[2]))
      end)
      assert_limit(number, problem)
    end
    assert_limit(1 << 28, kit.problem(weft.pixels, { size = { 16385, 16384 } }))
  end)

  -- These two take seconds each, so they need WEFT_THOROUGH.
  local thoroughly = kit.thorough and it or function() end

  thoroughly("a loop that declares passes for ever", function()
    local problem = refusal(function(g)
      local from, to = g:image "from", g:image "to"
      for index = 1, math.huge do
        g:blit("copy " .. index, { from = from, to = to })
      end
    end)
    assert_limit(200000, problem)
  end)

  thoroughly("a loop that declares resources for ever", function()
    local problem = refusal(function(g)
      for index = 1, math.huge do
        g:buffer("buffer " .. index, { bytes = 4 })
      end
    end)
    assert_limit(250000, problem)
  end)

  it("a picture, by its header", function()
    assert_limit(
      32768,
      input_refusal(folder:write("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 32769\n"))
    )
    assert_limit(16384, select(2, core.describe_video { path = "a.y4m", width = 16385, height = 2 }))
  end)

  it("a shader or an include", function()
    sparse("huge.glsl", 16 * MIB + 1)
    assert_limit(16, shader_refusal '#include "huge.glsl"\n')
    assert_limit(16, kit.problem(glsl.expand, { path = folder:file "huge.glsl" }))
    assert_limit(16, kit.problem(glsl.expand, { text = (" "):rep(16 * MIB + 1) }))
    assert_limit(200000, shader_refusal(("#\n"):rep(200001)))
    assert_limit(2, shader_refusal("#pragma webgl\n" .. (" "):rep(2 * MIB)))
  end)

  it("includes that nest, repeat or add up", function()
    for level = 1, 64 do
      folder:write(level .. ".glsl", level < 64 and ('#include "%d.glsl"\n'):format(level + 1) or "")
    end
    assert.equal(64, #glsl.expand({ path = folder:file "1.glsl" }).files)
    assert_limit(64, shader_refusal '#include "1.glsl"\n')
    assert_limit(4096, shader_refusal(('#include "64.glsl"\n'):rep(4097)))
    folder:write("long.glsl", ("x"):rep(MIB))
    assert_limit(64, shader_refusal(('#include "long.glsl"\n'):rep(64)))
    folder:write("busy.glsl", ("in float a;"):rep(1000))
    assert_limit(1000000, shader_refusal(('#include "busy.glsl"\n'):rep(1000)))
  end)

  it("a .cube LUT", function()
    assert_limit(256, input_refusal(sparse("a.cube", 256 * MIB + 1)))
    assert_limit(160, input_refusal(folder:write("b.cube", "LUT_3D_SIZE 161\n")))
    assert_limit(65536, input_refusal(folder:write("c.cube", "LUT_1D_SIZE 65537\n")))
  end)

  it("a file to import", function()
    assert_limit(64, kit.problem(weft.load, sparse("a.fs", 64 * MIB + 1, ("// a shader\n"):rep(1000))))
    assert_limit(2000000, import_refusal("a.json", "[" .. ("0,"):rep(2000000) .. "0]"))
    for key, most in pairs { INPUTS = 1024, IMPORTED = 256, PERSISTENT_BUFFERS = 256, PASSES = 256 } do
      assert_limit(most, import_refusal("a.fs", ('/*{ "%s": [%s{}] }*/'):format(key, ("{},"):rep(most))))
    end
    assert_limit(1024, import_refusal("a.hook", HOOK:rep(1025)))
    assert_limit(65536, import_refusal("a.hook", ("//!BIND a\n"):rep(65536) .. HOOK))
    assert_limit(4096, import_refusal("a.hook", "//!WIDTH 1" .. (" 1 +"):rep(1024) .. "\n" .. HOOK))
  end)

  it("a tuning file or a profile", function()
    local read = require("weft.plan.tuning").read
    local crowded = folder:write("crowded.json", ("["):rep(2000001))
    assert_limit(16, kit.problem(read, sparse("a.json", 16 * MIB + 1)))
    assert_limit(2000000, kit.problem(read, crowded))
    assert_limit(64, kit.problem(json.load, sparse("a.json", 64 * MIB + 1)))
    assert_limit(2000000, kit.problem(json.load, crowded))
    local profile = json.load(folder:write("a.json", '{ "devices": [' .. ("{},"):rep(16) .. "{}] }"))
    assert_limit(16, kit.problem(weft.plan, "graphs/glow", { profile = profile }))
  end)

  it("a pack's index, chunks or names", function()
    local function header(chunk_bytes, index_bytes)
      return ("<c8I4I4c8jjj"):pack("WEFTPACK", 1, chunk_bytes, "none", 48, index_bytes, 0)
    end
    local function open(chunk_bytes, name)
      local index = ("<jj"):pack(0, #name) .. name .. ("\0"):rep(8 - #name % 8)
      return select(2, core.pack(folder:write("a.pack", packs.seal(header(chunk_bytes, 0) .. index))))
    end
    assert.is_nil(open(16 * MIB, ("x"):rep(4095)))
    assert.equal("bad-file", open(16 * MIB + 1, "x").code)
    assert.equal("bad-file", open(1024, ("x"):rep(4096)).code)
    local _, problem = core.pack(sparse("a.pack", 48 + 256 * MIB + 8, header(1024, 256 * MIB + 8)))
    assert.equal("bad-file", problem.code)
    assert.matches("out of range", problem.message)
  end)

  it("a huge file without reading all of it to quote a line", function()
    sparse("a.glsl", 1 << 38)
    folder:write(
      "graph.lua",
      [[return require("weft").graph { size = { 1, 1 }, build = function(g)
      g:output("out", g:filter("f", { shader = "a.glsl" }))
    end }]]
    )
    assert.matches("a.glsl:1: error%[limit%]", (select(2, folder:shell "weft check graph.lua")))
  end)
end)
