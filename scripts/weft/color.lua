-- How files encode colour, and the GLSL that converts between that and what a graph holds.
local diagnostic = require "weft.diagnostic"
local expect = require "weft.expect"
local suggest = require "weft.suggest"

local color = {}

---@class weft.Space
---@field curve string its name in weft.core; spaces that share one hold the same numbers
---@field decode? string a GLSL expression from the stored `vec3 v` to linear light
---@field encode? string the inverse

---@type table<string, weft.Space>
color.spaces = {
  raw = { curve = "linear" },
  linear = { curve = "linear" },
  srgb = {
    curve = "srgb",
    decode = "mix(pow((abs(v) + 0.055) / 1.055, vec3(2.4)), v / 12.92, lessThanEqual(v, vec3(0.04045)))",
    encode = "mix(1.055 * pow(abs(v), vec3(1.0 / 2.4)) - 0.055, 12.92 * v, lessThan(v, vec3(0.0031308)))",
  },
}

local RESERVED = { rec709 = true, p3 = true, pq = true, hlg = true, acescg = true }
local known_space = expect.one_of(suggest.keys(color.spaces))

---@type weft.Check
function color.check_space(value, key, owner)
  if RESERVED[value] then
    expect.unsupported(value, ('the space "%s"'):format(value), owner)
  end
  return color.spaces[known_space(value, key, owner)]
end

color.check_alpha = expect.one_of { "premultiplied", "straight" }
color.check_bits = expect.one_of { 8, 16, 32 }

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

---@class weft.FileType
---@field usual string the format written
---@field deep? string the format written for `bits` past the usual one's, or for sources that `needs` matches
---@field needs? string
---@field has_alpha? boolean

---By extension.
---@type table<string, weft.FileType>
local FILE_TYPES = {
  png = { usual = "rgba8", deep = "rgba16", needs = "16$", has_alpha = true },
  jpg = { usual = "rgba8" },
  jpeg = { usual = "rgba8" },
  exr = { usual = "rgba16f", deep = "rgba32f", needs = "32", has_alpha = true },
  hdr = { usual = "rgba32f" },
}

---What to write to a picture file.
---@param path string
---@param source string the format that the values have, or had in their own file
---@param bits? integer the type's nearest depth is taken
---@return string format
---@return boolean? has_alpha
function color.file_format(path, source, bits)
  local file_type = FILE_TYPES[(path:match "%.([^./]*)$" or ""):lower()]
  if not file_type then
    local endings = "." .. table.concat(suggest.keys(FILE_TYPES), ", .")
    diagnostic.raise("unsupported", 'cannot write an image to "%s"; end the name in one of %s', path, endings)
  end
  local deep = file_type.deep and source:find(file_type.needs) ~= nil
  if bits then
    deep = bits > color.storage[file_type.usual].bits
  end
  return deep and file_type.deep or file_type.usual, file_type.has_alpha
end

local TO_ALPHA = {
  premultiplied = "c.rgb *= c.a;",
  straight = "if (c.a != 0.0) c.rgb /= c.a;",
}

---@param expression? string
---@return string
local function curve(expression)
  return expression and ("{ vec3 v = c.rgb; c.rgb = %s; }"):format(expression) or ""
end

---GLSL statements that turn a file's `vec4 c` into the graph's; "" if they are the same.
---@param space weft.Space
---@param alpha? string the convention to change to
---@return string
function color.decoder(space, alpha)
  return curve(space.decode) .. (TO_ALPHA[alpha] or "")
end

---GLSL statements that turn the graph's `vec4 c` into a file's; "" if they are the same.
---@param space weft.Space
---@param alpha? string the convention to change to
---@return string
function color.encoder(space, alpha)
  return (TO_ALPHA[alpha] or "") .. curve(space.encode)
end

return color
