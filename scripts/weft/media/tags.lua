-- What a still says of its own encoding, and how each type of file says it. weft/metadata.h has the tags.
local color = require "weft.media.color"
local core = require "weft.core"
local icc = require "weft.media.icc"
local metadata = require "weft.media.metadata"
local params = require "weft.base.params"

local tags = {}

local PREFIX = "encoding:"

---@class weft.Tags
---@field cicp? integer[]
---@field profile? string
---@field srgb? integer
---@field gamma? number
---@field primaries? number[]
---@field curve? string
---@field exposure? number[]
---@field alpha? string
---@field bits? integer
---@field turned? integer
---@field alpha_in_light? integer
---@field srgb_assumed? integer
---@field normals? "flagged"|"swizzled"
---@field wants_mips? integer
---@field layers? "faces"|"slices"

---The type of each, or how many numbers it has. An EXR's own attribute of such a name may hold anything.
local SHAPES = {
  cicp = 4,
  profile = "string",
  srgb = "number",
  gamma = "number",
  primaries = 8,
  curve = "string",
  exposure = 3,
  alpha = "string",
  bits = "number",
  turned = "number",
  alpha_in_light = "number",
  srgb_assumed = "number",
  normals = "string",
  wants_mips = "number",
}
local COLOUR_KEYS = { "cicp", "profile", "srgb", "gamma", "primaries", "curve", "exposure" }

---By the numbers of H.273, in which 2 is "unspecified".
---@type table<integer, number[]>
tags.PRIMARIES = {
  [1] = { 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329 },
  [4] = { 0.67, 0.33, 0.21, 0.71, 0.14, 0.08, 0.31, 0.316 },
  [5] = { 0.64, 0.33, 0.29, 0.6, 0.15, 0.06, 0.3127, 0.329 },
  [6] = { 0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3127, 0.329 },
  [8] = { 0.681, 0.319, 0.243, 0.692, 0.145, 0.049, 0.31, 0.316 },
  [9] = { 0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329 },
  [10] = { 1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3 },
  [11] = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351 },
  [12] = { 0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329 },
  [22] = { 0.63, 0.34, 0.295, 0.605, 0.155, 0.077, 0.3127, 0.329 },
}
tags.PRIMARIES[2], tags.PRIMARIES[7] = tags.PRIMARIES[1], tags.PRIMARIES[6]

---Each is the name of a space with that curve, or a curve.
---@type table<integer, string|weft.IccCurve>
tags.TRANSFERS = {
  [2] = "srgb",
  [4] = icc.power(2.2),
  [5] = icc.power(2.8),
  [8] = "linear",
  [13] = "srgb",
  [16] = "pq",
  [17] = params.merge(icc.power(2.6), { a = (52.37 / 48) ^ (1 / 2.6) }),
  [18] = "hlg",
}
for _, video in ipairs { 1, 6, 7, 11, 12, 14, 15 } do
  tags.TRANSFERS[video] = "rec709"
end

---@type table<string, weft.Tags>
local OF_SPACES = {
  srgb = { srgb = 0 },
  linear = { cicp = { 1, 8, 0, 1 }, gamma = 1 },
  rec709 = { cicp = { 1, 1, 0, 1 } },
  p3 = { cicp = { 12, 13, 0, 1 } },
  pq = { cicp = { 9, 16, 0, 1 } },
  hlg = { cicp = { 9, 18, 0, 1 } },
  acescg = { gamma = 1, primaries = { 0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767 } },
}

---@param space weft.Space one that has a name
---@return weft.Tags
function tags.of_space(space)
  return not space.is_raw and OF_SPACES[space.native] or {}
end

-- In and out of metadata --

---Older files have their texts in Latin-1.
---@param text string
---@return string
local function as_utf8(text)
  return utf8.len(text) and text
    or text:gsub("[\128-\255]", function(letter)
      return utf8.char(letter:byte())
    end)
end

---A text in a file may have a common name, and yet not what belongs under that.
---@param name string
---@param value any
---@return any value nil if it does not belong
local function settled(name, value)
  if type(value) ~= "string" then
    return value
  end
  value = name == "fps" and tonumber(value) or as_utf8(value)
  return pcall(metadata.check, { [name] = value }, "", "") and value or nil
end

---@param attributes weft.Metadata as weft.core gives them
---@return weft.Metadata others
---@return weft.Tags
function tags.split(attributes)
  local others, found = {}, {}
  for name, value in pairs(attributes) do
    if name:sub(1, #PREFIX) == PREFIX then
      local key = name:sub(#PREFIX + 1)
      found[key] = SHAPES[key] == (type(value) == "table" and #value or type(value)) and value or nil
    else
      others[as_utf8(name)] = settled(name, value)
    end
  end
  return others, found
end

---@param values weft.Metadata
---@param own weft.Tags
---@return weft.core.Attribute[]
function tags.join(values, own)
  local joined = {}
  for name, value in pairs(values) do
    joined[name] = name:sub(1, #PREFIX) ~= PREFIX and value or nil
  end
  for name, value in pairs(own) do
    joined[PREFIX .. name] = value
  end
  return metadata.native(joined)
end

---A text that is the same for tags that say the same of colours, and empty if they say nothing.
---@param own weft.Tags
---@return string
function tags.key(own)
  local parts = {}
  for _, name in ipairs(COLOUR_KEYS) do
    local value = own[name]
    table.insert(parts, value and name .. (type(value) == "table" and table.concat(value, " ") or value))
  end
  return table.concat(parts, "\n")
end

---A gamma of about 2.2 is what programs write when they mean sRGB, and browsers show it so.
---@param own weft.Tags
---@return boolean
function tags.has_usual_gamma(own)
  return not own.gamma
    or math.abs(own.gamma - 2.2) < 0.025 and not color.own_primaries(own.primaries or tags.PRIMARIES[1])
end

-- What each type can say --

local ICC_CURVES = { linear = icc.power(1), rec709 = icc.power(2.4) }

---A profile for RGB, which is what Weft writes. PQ and HLG are told by the cicp in it alone.
---@param own weft.Tags
---@return string?
local function profile_for(own)
  local given, cicp = own.profile and icc.read(own.profile), own.cicp
  if cicp then
    local transfer, primaries = tags.TRANSFERS[cicp[2]], tags.PRIMARIES[cicp[1]]
    local curve = type(transfer) == "table" and transfer or ICC_CURVES[transfer] or icc.SRGB
    return transfer and primaries and cicp[4] == 1 and icc.make(primaries, curve, cicp) or nil
  elseif given then
    return given.is_grey and icc.make(tags.PRIMARIES[1], given.curves[1]) or own.profile
  end
  local primaries = not own.srgb and own.primaries or tags.PRIMARIES[1]
  local curve = (own.srgb or tags.has_usual_gamma(own)) and icc.SRGB or icc.power(own.gamma)
  return core.gamut(primaries, "linear") and icc.make(primaries, curve)
end

---Each gives the tags that say the same in its types of file, if any do.
---@type table<string, fun(own: weft.Tags): weft.Tags?>
local SAYERS = {}

function SAYERS.png(own)
  local given = own.profile and icc.read(own.profile)
  local profile = given and profile_for { profile = own.profile }
  local cicp = own.cicp or given and given.cicp
  return { cicp = cicp, profile = profile, srgb = own.srgb, gamma = own.gamma, primaries = own.primaries }
end

function SAYERS.profile(own)
  local profile = profile_for(own)
  return profile and { profile = profile }
end

function SAYERS.heif(own)
  return own.cicp and own.cicp[4] == 1 and { cicp = own.cicp } or SAYERS.profile(own)
end

function SAYERS.dpx(own)
  local cicp = own.cicp
  local has_code = cicp and cicp[1] == 1 and (cicp[2] == 1 or cicp[2] == 8) and cicp[4] == 1
  return (own.curve or has_code) and { curve = own.curve, cicp = cicp } or nil
end

function SAYERS.radiance(own)
  local is_light = not own.cicp and not own.profile and not own.srgb and (own.gamma or 1) == 1
  return is_light and { primaries = own.primaries, exposure = own.exposure } or nil
end

---@param file_type weft.PictureType
---@param own weft.Tags
---@param is_usual boolean they name the space that the file is read in if it has none
---@return weft.Tags? tags that say the same in such a file; nil if it cannot be said
function tags.for_type(file_type, own, is_usual)
  local kind = file_type.tags
  if is_usual and kind ~= "png" and not (own.profile and kind) then
    return {}
  elseif not kind or own.curve and kind ~= "dpx" or own.exposure and kind ~= "radiance" then
    return nil
  end
  return SAYERS[kind](own) or is_usual and {} or nil
end

return tags
