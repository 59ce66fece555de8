local imports = require "spec.import_kit"
local kit = require "spec.kit"
local weft = require "weft"

local WIDTH, HEIGHT = 16, 8

local function luma_at(x, y)
  return 60 + (x * 37 + y * 11) % 120
end

local function chroma_at(x, y)
  return 110 + (x * 7 + y * 3) % 30, 140 - (x * 5 + y * 9) % 25
end

local function plane(width, height, code_at)
  local bytes = {}
  for index = 0, width * height - 1 do
    bytes[index + 1] = string.char((code_at(index % width, index // width)))
  end
  return table.concat(bytes)
end

local function red_at(x, y)
  return select(2, chroma_at(x, y))
end

-- One frame of 4:2:0. So small a picture is BT.601's.
local function y4m(tags)
  return ("YUV4MPEG2 W%d H%d F24:1 Ip A1:1 %s\nFRAME\n"):format(WIDTH, HEIGHT, tags)
    .. plane(WIDTH, HEIGHT, luma_at)
    .. plane(WIDTH // 2, HEIGHT // 2, chroma_at)
    .. plane(WIDTH // 2, HEIGHT // 2, red_at)
end

local function bt601(y, cb, cr, is_full)
  y = is_full and y / 255 or (y - 16) / 219
  cb, cr = (cb - 128) / (is_full and 255 or 224), (cr - 128) / (is_full and 255 or 224)
  return y + 1.402 * cr, y - 0.344136 * cb - 0.714136 * cr, y + 1.772 * cb
end

local DOUBLER = [[
//!HOOK CHROMA
//!BIND HOOKED
//!BIND LUMA
//!WIDTH LUMA.w
//!HEIGHT LUMA.h
//!WHEN CHROMA.w LUMA.w <
//!OFFSET ALIGN
vec4 hook() { return %s; }
]]

local function hook(stages, value)
  return ("//!HOOK %s\n//!BIND HOOKED\nvec4 hook() { return %s; }\n"):format(
    stages,
    value or "HOOKED_texOff(0)"
  )
end

describe("a video's planes", function()
  local folder, left

  local function render(text, video, size)
    local graph = weft.load(folder:write("hook.glsl", text))
    local run <close> = weft.run(graph, { inputs = { main = video }, size = size })
    run:step()
    return run:read "color", run:warnings()
  end

  before_each(function()
    folder = kit.folder()
    left = folder:write("left.y4m", y4m "C420mpeg2")
  end)

  after_each(function()
    folder:__close()
  end)

  it("are the file's own samples, with their siting", function()
    local planes
    local run <close> = weft.run(kit.graph(function(g)
      planes = g:input("clip", { file = left }).planes
      g:output("luma", planes.luma)
      g:output("chroma", planes.chroma)
    end))
    run:step()
    kit.assert_image(function(x, y)
      return luma_at(x, y) / 255
    end, run:read "luma", 1e-6)
    kit.assert_image(function(x, y)
      return chroma_at(x, y) / 255, red_at(x, y) / 255
    end, run:read "chroma", 1e-6)
    assert.same({ { 0.25, 0, 8, 4 }, "limited" }, { planes.window, planes.range })
    assert.is_nil(planes.alpha)
  end)

  it("reach a hook that doubles chroma, whose result takes the video's matrix and range", function()
    local text = DOUBLER:format "texelFetch(HOOKED_raw, ivec2(HOOKED_size * LUMA_pos), 0)"
    for is_full, video in pairs {
      [false] = left,
      [true] = folder:write("full.y4m", y4m "C420jpeg XCOLORRANGE=FULL"),
    } do
      kit.assert_image(function(x, y)
        return bt601(luma_at(x, y), chroma_at(x // 2, y // 2), red_at(x // 2, y // 2), is_full)
      end, imports.render(folder:write("hook.glsl", text), { inputs = { main = video } }), 2e-3)
    end
  end)

  it("tell a hook where chroma lies, and are Y'CbCr in NATIVE", function()
    local pixels = render(
      "//!HOOK MAIN\n//!BIND CHROMA\n//!BIND NATIVE\n"
        .. "vec4 hook() { return vec4(CHROMA_off.x, CHROMA_size.x, NATIVE_texOff(0).x, 1); }",
      left
    )
    kit.assert_pixel({ 0.25, 8, luma_at(3, 2) / 255 }, pixels, 3, 2, 1e-3)
  end)

  it("give what libplacebo gives, through every stage", function()
    if not kit.ffmpeg then
      return pending "needs conda-forge's FFmpeg"
    end
    local softer = "mix(HOOKED_texOff(vec2(1, 0)), vec4(0.5), 0.25)"
    local text = hook("LUMA", softer)
      .. DOUBLER:format "HOOKED_tex(HOOKED_pos)"
      .. hook("CHROMA_SCALED", softer)
      .. hook("NATIVE", softer)
    local pixels = render(text, left)
    local status, _, errors = folder:shell(
      kit.ffmpeg
        .. " -v error -init_hw_device vulkan -i left.y4m -vf setparams=colorspace=smpte170m:range=tv,"
        .. "libplacebo=format=rgba:colorspace=gbr:range=pc:dithering=none:custom_shader_path=hook.glsl out.png"
    )
    assert.equal(0, status, errors)
    local theirs = weft.pixels(folder:file "out.png", { space = "raw" })
    kit.assert_image(function(x, y)
      return table.unpack({ theirs:at(x, y) }, 1, 3)
    end, pixels, 1.5 / 255)
  end)

  it("include alpha, which a hook may change", function()
    local flat = ("\128"):rep(12) .. "\51\51\51\51"
    local video = folder:write("alpha.y4m", "YUV4MPEG2 W2 H2 F24:1 Ip A1:1 C444alpha\nFRAME\n" .. flat)
    local pixels = render(hook("ALPHA", "1.0 - HOOKED_texOff(0)"), video)
    assert.near(0.8, select(4, pixels:at(0, 0)), 1e-3)
  end)

  it("leave no hook out in silence, unless its own condition does", function()
    local _, warnings = render(
      hook "RGB\n//!DESC on rgb"
        .. hook "XYZ\n//!HOOK LUMA"
        .. hook "CHROMA\n//!SAVE never\n//!WHEN 0"
        .. hook "CHROMA\n//!BIND never\n//!WHEN 0"
        .. hook "CHROMA\n//!BIND never\n//!DESC orphan"
        .. hook "ALPHA\n//!DESC on alpha",
      left
    )
    local found = {}
    for index, warning in ipairs(warnings) do
      found[index] = warning.code .. " " .. warning.message:match '"(.-)"'
    end
    assert.same({ "unsupported 01 on rgb", "unbound 05 orphan", "unsupported 06 on alpha" }, found)
  end)
end)
