-- How files encode colour, and the GLSL that converts between that and what a graph holds.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local picture_types = require "weft.media.picture_types"
local suggest = require "weft.base.suggest"

local color = {}

---@class weft.Space
---@field native string its name in weft.core; spaces that share one hold the same numbers
---@field decode? string GLSL statements that turn the stored `vec3 v` into linear light in its primaries
---@field encode? string the inverse
---@field primaries? string|number[] if they are not Rec. 709's: a name in weft.core, or a file's
---@field deep? boolean eight bits are too few for it
---@field is_raw? boolean nothing is known of it
---@field steps? weft.ColourStep[] what `decode` is made of, if a still's tags describe it
---@field values? string the floats that `decode` reads as `profile.values`

-- Statements that raise `v` to the power 2.4, and to its inverse, and keep its sign. On a CPU they are
-- quicker than pow(), and a GPU waits for its memory either way.
--
-- The bits of a float are nearly its logarithm, so they give `r`, a guess at |v| ^ (-1 / n) for an n of 5
-- or 6. Then e = |v| r ^ n - 1 is under 0.6, and these hold exactly:
--
--     v ^ 2.4 = (v r) ^ 3 (1 + e) ^ -0.6          v ^ (1 / 2.4) = sqrt(v r) (1 + e) ^ (-1 / 12)
--
-- A polynomial through Chebyshev's nodes stands for the last factor. The relative errors are under 1e-5 and
-- 4e-6. 0 and 1 stay as they are, and so does infinity, since `e` is capped.
local RAISE = "{ vec3 r = intBitsToFloat(0x4c326800 - 819 * (floatBitsToInt(abs(v)) >> 12));"
  .. "vec3 vr = v * r, r2 = r * r, e = min(abs(vr) * (r2 * r2) - 1.0, 1.0);"
  .. "v = vr * vr * vr * (1.0 + e * (-0.59958522 + e * (0.47071843 + e * (-0.34807903 + e * 0.1555586)))); }"
local LOWER = "{ vec3 r = intBitsToFloat(0x4a16a800 - 683 * (floatBitsToInt(abs(v)) >> 12));"
  .. "vec3 vr = abs(v) * r, r2 = r * r, e = min(vr * r * (r2 * r2) - 1.0, 1.0);"
  .. "r = sqrt(vr) * (1.0 + e * (-0.083275443 + e * (0.044126449 + e * (-0.025513035 + e * 0.0091256512))));"
  .. "v = uintBitsToFloat(floatBitsToUint(r) | floatBitsToUint(v) & 0x80000000u); }"

local SRGB = {
  decode = "{ vec3 low = v; v = (v + 0.055) / 1.055;"
    .. RAISE
    .. "v = mix(v, low / 12.92, lessThanEqual(low, vec3(0.04045))); }",
  encode = "{ vec3 low = v;"
    .. LOWER
    .. "v = mix(1.055 * v - 0.055, 12.92 * low, lessThan(low, vec3(0.0031308))); }",
}

-- BT.2100, with white at 203 nits. HLG is as a display of 1,000 nits shows it.
local HLG_LUMINANCE = "max(dot(v, vec3(0.2627, 0.678, 0.0593)), 1e-20)"

---@type table<string, weft.Space>
color.spaces = {
  raw = { native = "linear", is_raw = true },
  linear = { native = "linear" },
  acescg = { native = "acescg", primaries = "acescg" },
  srgb = { native = "srgb", decode = SRGB.decode, encode = SRGB.encode },
  p3 = { native = "p3", primaries = "p3", decode = SRGB.decode, encode = SRGB.encode },
  rec709 = { native = "rec709", decode = RAISE, encode = LOWER },
  pq = {
    native = "pq",
    primaries = "pq",
    deep = true,
    decode = "v = pow(clamp(v, 0.0, 1.0), vec3(32.0 / 2523.0));"
      .. "v = max(v - 0.8359375, 0.0) / (18.8515625 - 18.6875 * v);"
      .. "v = 10000.0 / 203.0 * pow(v, vec3(16384.0 / 2610.0));",
    encode = "v = pow(clamp(v * 0.0203, 0.0, 1.0), vec3(2610.0 / 16384.0));"
      .. "v = pow((0.8359375 + 18.8515625 * v) / (1.0 + 18.6875 * v), vec3(2523.0 / 32.0));",
  },
  hlg = {
    native = "hlg",
    primaries = "hlg",
    deep = true,
    decode = "v = max(v, 0.0); vec3 high = (exp((v - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;"
      .. "v = mix(high, v * v / 3.0, lessThanEqual(v, vec3(0.5)));"
      .. ("v *= 1000.0 / 203.0 * pow(%s, 0.2);"):format(HLG_LUMINANCE),
    encode = ("v = clamp(v * 0.203, 0.0, 1e20); v *= pow(%s, -1.0 / 6.0);"):format(HLG_LUMINANCE)
      .. "vec3 high = 0.17883277 * log(max(12.0 * v - 0.28466892, 1e-9)) + 0.55991073;"
      .. "v = mix(high, sqrt(3.0 * v), lessThanEqual(v, vec3(1.0 / 12.0)));",
  },
}

local known_space = expect.one_of(suggest.keys(color.spaces))

---@type weft.Check
function color.check_space(value, key, owner)
  return color.spaces[known_space(value, key, owner)]
end

color.check_alpha = expect.one_of { "premultiplied", "straight" }
color.check_bits = expect.one_of { 8, 10, 12, 16, 32 }

---@class weft.Storage
---@field bits integer
---@field space weft.Space what a file of this format is in, unless told otherwise
---@field alpha string its convention
---@field decoded string the format that holds it as linear light

---By the format that a picture file decodes to.
---@type table<string, weft.Storage>
color.storage = {
  rgba8 = { bits = 8, space = color.spaces.srgb, alpha = "straight", decoded = "rgba16f" },
  rgba16 = { bits = 16, space = color.spaces.srgb, alpha = "straight", decoded = "rgba32f" },
  rgba16f = { bits = 16, space = color.spaces.linear, alpha = "premultiplied", decoded = "rgba16f" },
  rgba32f = { bits = 32, space = color.spaces.linear, alpha = "premultiplied", decoded = "rgba32f" },
}

---@param matrix number[]
---@param tolerance number
---@return boolean
function color.is_identity(matrix, tolerance)
  for index, value in ipairs(matrix) do
    if math.abs(value - (index % 4 == 1 and 1 or 0)) > tolerance then
      return false
    end
  end
  return true
end

---A file's primaries, unless they are as good as Rec. 709's.
---@param primaries number[]
---@return number[]?
function color.own_primaries(primaries)
  return not color.is_identity(core.gamut(primaries, "linear") or {}, 1e-3) and primaries or nil
end

---The space that a picture is read in. A file's own primaries count unless another space is asked for.
---@param info weft.core.PictureInfo
---@param path string
---@param asked? weft.Space
---@return weft.Space
function color.space_of(info, path, asked)
  local space = asked or color.storage[info.format].space
  if not info.primaries or space ~= color.spaces.linear then
    return space
  end
  if not core.gamut(info.primaries, "linear") then
    diagnostic.raise("bad-file", 'the chromaticities of "%s" span no gamut; give its space', path)
  end
  return color.own_primaries(info.primaries) and { native = "linear", primaries = info.primaries } or space
end

---Whether a file's name is that of a still or a sequence of them.
---@param path string
---@return boolean
function color.names_picture(path)
  return picture_types.is_name(path) or core.sequence_path(path, 0) ~= nil
end

local TO_ALPHA = {
  premultiplied = "c.rgb *= c.a;",
  straight = "if (c.a != 0.0) c.rgb /= c.a;",
}

---@param statements string
---@return string
local function on_colour(statements)
  return statements ~= "" and ("{ vec3 v = c.rgb; %s c.rgb = v; }"):format(statements) or ""
end

---@param from? string|number[]
---@param to? string|number[]
---@return string
local function gamut(from, to)
  local matrix = from and to and core.gamut(from, to)
  return matrix and ("v = mat3(%s) * v;"):format(("%.9g, "):rep(9):sub(1, -3):format(table.unpack(matrix)))
    or ""
end

---GLSL statements that turn a file's `vec4 c` into the graph's; "" if they are the same.
---@param space weft.Space
---@param alpha? string the convention to change to
---@param divides? boolean the file's colours were multiplied by alpha after they were encoded
---@return string
function color.decoder(space, alpha, divides)
  local to_light = on_colour((space.decode or "") .. gamut(space.primaries, "linear"))
  if divides then
    return TO_ALPHA.straight .. to_light .. (alpha and "" or "if (c.a != 0.0) c.rgb *= c.a;")
  end
  return to_light .. (TO_ALPHA[alpha] or "")
end

---GLSL statements that turn the graph's `vec4 c` into a file's; "" if they are the same.
---@param space weft.Space
---@param alpha? string the convention to change to
---@return string
function color.encoder(space, alpha)
  return (TO_ALPHA[alpha] or "") .. on_colour(gamut("linear", space.primaries) .. (space.encode or ""))
end

return color
