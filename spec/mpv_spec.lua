local imports = require "spec.import_kit"
local kit = require "spec.kit"
local weft = require "weft"

local SHARPEN = [[
//!PARAM strength
//!TYPE float
//!MINIMUM 0
0.75

//!PARAM taps
//!TYPE DEFINE
2

//!HOOK MAIN
//!BIND HOOKED
//!SAVE soft
//!DESC blur across
//!WIDTH HOOKED.w 2 /
vec4 hook() {
  vec4 sum = vec4(0);
  for (int i = -taps; i <= taps; i++) sum += MAIN_texOff(vec2(i, 0));
  return sum / float(2 * taps + 1);
}

//!HOOK MAIN
//!BIND soft
//!SAVE soft
//!WIDTH soft.w
vec4 hook() { return 0.5 * (soft_texOff(vec2(0, 1)) + soft_tex(soft_pos - vec2(0, soft_pt.y))); }

//!HOOK MAIN
//!BIND HOOKED
//!BIND soft
//!WHEN strength 0 > OUTPUT.w MAIN.w < ! *
vec4 hook() { return mix(soft_tex(soft_pos), HOOKED_texOff(0), 1.0 + strength); }
]]

local INVERT =
  "//!HOOK %s\n//!BIND HOOKED\nvec4 hook() { return vec4(1.0 - 0.8 * HOOKED_texOff(vec2(1, -1)).rgb, 1); }\n"

-- Each is a file, the output's size over the picture's, and whether the picture is in planes.
local HOOKS = {
  ["saved textures, sizes, conditions and parameters"] = { SHARPEN, 1 },
  ["the stages around the scaler, going up"] = {
    INVERT:format "PREKERNEL" .. INVERT:format "POSTKERNEL" .. INVERT:format "OUTPUT",
    1.5,
  },
  ["an offset, which the scaler undoes"] = { INVERT:format "MAIN\n//!OFFSET -1.25 0.5", 1.5 },
  ["the scaler going down"] = { INVERT:format "SCALED", 0.5 },
  ["a doubler of luma with an offset, and chroma"] = {
    [[
//!HOOK LUMA
//!BIND HOOKED
//!WIDTH LUMA.w 2 *
//!HEIGHT LUMA.h 2 *
//!OFFSET -0.5 -0.5
//!COMPONENTS 1
vec4 hook() { return 0.9 * HOOKED_texOff(0.25); }

//!HOOK CHROMA
//!BIND HOOKED
vec4 hook() { return vec4(mix(HOOKED_texOff(0).yx, vec2(0.5), 0.5), 0, 1); }
]],
    2,
    true,
  },
  ["a compute pass, a texture and the fragment's place"] = {
    [[
//!TEXTURE GAINS
//!SIZE 2 1
//!FORMAT rgba16f
//!FILTER NEAREST
//!BORDER REPEAT
0000803f0000003f0000803e0000803f0000003f0000803f0000803f0000803f

//!HOOK MAIN
//!BIND HOOKED
//!BIND GAINS
//!COMPUTE 16 8 8 8
void hook() {
  for (int i = 0; i < 2; i++) {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(2, 1) + ivec2(i, 0);
    imageStore(out_image, at, HOOKED_tex(HOOKED_map(at)) * texture(GAINS, vec2(float(at.y) / 2.0 + 0.25, 0.5)));
  }
}

//!HOOK MAIN
//!BIND HOOKED
vec4 hook() { return HOOKED_texOff(0) * vec4(gl_FragCoord.xy / input_size, 1, 1); }
]],
    1,
  },
}

describe("an mpv user shader #slow", function()
  local folder

  before_each(function()
    folder = kit.folder()
    weft
      .pixels({
        size = { 40, 24 },
        fill = function(x, y)
          return 0.5 + 0.25 * math.sin(x * 0.7 + y * 0.2),
            0.5 + 0.25 * math.cos(y * 0.9),
            0.3 + x * y / 2400,
            1
        end,
      })
      :save(folder:file "in.png", { space = "raw" })
  end)

  after_each(function()
    folder:__close()
  end)

  for name, case in pairs(HOOKS) do
    it("is within 2/255 of libplacebo: " .. name, function()
      local size = { math.floor(40 * case[2]), math.floor(24 * case[2]) }
      local pixels = imports.render(
        folder:write("hook.glsl", case[1]),
        { size = size, inputs = { main = folder:file "in.png" } }
      )
      if not kit.ffmpeg then
        return pending "needs conda-forge's FFmpeg"
      end
      local planes = case[3]
          and "scale=out_color_matrix=bt709:out_range=full:flags=accurate_rnd+full_chroma_int,format=yuv444p16,"
        or "format=rgb24,"
      local filter =
        "libplacebo=w=%d:h=%d:format=rgba:colorspace=gbr:dithering=none:sigmoid=0:disable_linear=1:custom_shader_path=hook.glsl"
      local status, _, errors = folder:shell(
        ("%s -v error -init_hw_device vulkan -i in.png -vf %s out.png"):format(
          kit.ffmpeg,
          planes .. filter:format(size[1], size[2])
        )
      )
      assert.equal(0, status, errors)
      local theirs = weft.pixels(folder:file "out.png", { space = "raw" })
      kit.assert_image(function(x, y)
        return table.unpack({ theirs:at(x, y) }, 1, 3)
      end, pixels, 2 / 255)
    end)
  end

  local function grey(path, options, frames)
    options = options or {}
    options.inputs = { main = weft.pixels { size = { 2, 2 }, fill = { 0.5, 0.5, 0.5, 0.25 } } }
    return imports.render(path, options, frames)
  end

  it("chains with others, stage by stage, and keeps the picture's alpha", function()
    local late = folder:write(
      "late.hook",
      "//!HOOK OUTPUT\r\n//!BIND HOOKED\r\n//!BIND kept\r\nvec4 hook() { return HOOKED_texOff(0) * kept_texOff(0); }"
    )
    local early = folder:write(
      "early.glsl",
      "//!HOOK MAIN\n//!SAVE kept\nvec4 hook() { return vec4(3); }\n" .. INVERT:format "LINEAR"
    )
    local linear = 1 - 0.8 * ((0.5 + 0.055) / 1.055) ^ 2.4
    kit.assert_pixel({ 3 * (1.055 * linear ^ (1 / 2.4) - 0.055) }, grey { late, early }, 0, 0, 5e-3)
    assert.equal(0.25, select(4, grey(late):at(0, 0)))
    assert.equal(0, (folder:shell "weft run late.hook early.glsl --in main=in.png -o out.png"))
  end)

  it("keeps storage from frame to frame, and has enumerations and constants", function()
    local path = folder:write(
      "state.glsl",
      [[
//!PARAM mode
//!TYPE ENUM int
slow
fast
//!PARAM step
//!TYPE CONSTANT float
2
//!BUFFER state
//!VAR float sum
//!STORAGE
//!TEXTURE row
//!SIZE 2
//!FORMAT rgb8
000000 33ff00
//!HOOK MAIN
//!BIND state
//!BIND row
//!COMPUTE 2 2 1 1
//!WHEN mode fast =
void hook() { sum += step; imageStore(out_image, ivec2(0), vec4(sum, frame, texture(row, 0.75).ra)); }
]]
    )
    kit.assert_pixel({ 0.5 }, grey(path), 0, 0)
    kit.assert_pixel({ 6, 3, 0.2 }, grey(path, { params = { mode = 1 } }, 3), 0, 0, 1e-3)
  end)

  it("has its mistakes shown at its own lines, and what it cannot do named", function()
    for expected, text in pairs {
      ["error shader hook.glsl:17"] = SHARPEN:gsub("MAIN_texOff", "LUMA_texOff"),
      ["error unsupported hook.glsl:13"] = SHARPEN:gsub("DESC", "MAGIC"),
      ["error bad-file hook.glsl:14"] = SHARPEN:gsub("HOOKED.w 2 /", "os.exit() 2 /"),
      ["error bad-file hook.glsl:3"] = "//!TEXTURE t\n//!SIZE 65536 65536\n//!FORMAT r8\n00",
      ["warning unbound hook.glsl:1"] = INVERT:format "MAIN\n//!BIND typo",
      ["warning unsupported hook.glsl:1"] = INVERT:format "ALPHA",
    } do
      assert.equal(
        expected,
        imports.problems(folder:write("hook.glsl", text), { inputs = { main = folder:file "in.png" } })[1]
      )
    end
  end)
end)
