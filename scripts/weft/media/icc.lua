-- ICC profiles that are a matrix and curves, or one curve for grey, as ICC.1:2022 lays them out. Reading
-- those here spares an ordinary photograph the loading of a colour library.
local core = require "weft.core"

local icc = {}

local HEADER_BYTES = 128
local MOST_TAGS = 1024
local D50 = { 0.9642, 1, 0.8249 }
local CHANNELS = { "r", "g", "b" }

---From `d` up it is (a v + b) ^ g + e, and below that c v + f; or else straight lines join its `points`.
---@class weft.IccCurve
---@field g? number
---@field a? number
---@field b? number
---@field c? number
---@field d? number
---@field e? number
---@field f? number
---@field points? number[]

---@class weft.IccProfile
---@field cicp? integer[] which says the same more exactly, if it is there
---@field has_tables? boolean it needs Little CMS, and has none of the next
---@field is_grey? boolean
---@field curves? weft.IccCurve[] of red, green and blue
---@field matrix? number[] from their light to Rec. 709's, by column

---@param g number
---@return weft.IccCurve
function icc.power(g)
  return { g = g, a = 1, b = 0, c = 0, d = 0, e = 0, f = 0 }
end

---@type weft.IccCurve
icc.SRGB = { g = 2.4, a = 1 / 1.055, b = 0.055 / 1.055, c = 1 / 12.92, d = 0.04045, e = 0, f = 0 }

---@param curve weft.IccCurve
---@param v number
---@return number
function icc.apply(curve, v)
  local points = curve.points
  if not points then
    return v >= curve.d and math.max(curve.a * v + curve.b, 0) ^ curve.g + curve.e or curve.c * v + curve.f
  end
  local at = math.max(0, math.min(v == v and v or 0, 1)) * (#points - 1)
  local index = math.min(math.floor(at), #points - 2)
  return points[index + 1] + (at - index) * (points[index + 2] - points[index + 1])
end

---The primaries whose channels are X, Y and Z, each as a share of that of this white.
---@param white number[] X, Y and Z
---@return number[]
local function axes(white)
  local sum = white[1] + white[2] + white[3]
  return { 1, 0, 0, 1, 0, 0, white[1] / sum, white[2] / sum }
end

-- Reading --

---@param bytes string
---@param at integer
---@param count integer
---@return number[]
local function fixed_numbers(bytes, at, count)
  local numbers = {}
  for index = 1, count do
    numbers[index] = string.unpack(">i4", bytes, at + 4 * (index - 1)) / 65536
  end
  return numbers
end

---@param tag string
---@return weft.IccCurve
local function read_formula(tag)
  local kind = string.unpack(">I2", tag, 9)
  local g, a, b, c, d, e, f = table.unpack(fixed_numbers(tag, 13, ({ [0] = 1, 3, 4, 5, 7 })[kind]))
  if kind == 0 then
    return icc.power(g)
  elseif kind <= 2 then
    return { g = g, a = a, b = b, c = 0, d = a ~= 0 and -b / a or 0, e = c or 0, f = c or 0 }
  end
  return { g = g, a = a, b = b, c = c, d = d, e = e or 0, f = f or 0 }
end

---@param tag string
---@return weft.IccCurve
local function read_curve(tag)
  if tag:find "^para" then
    return read_formula(tag)
  end
  local count = string.unpack(">I4", assert(tag:find "^curv" and tag), 9)
  if count <= 1 then
    return icc.power(count == 0 and 1 or string.unpack(">I2", tag, 13) / 256)
  end
  assert(count <= 65536)
  local points = {}
  for index = 1, count do
    points[index] = string.unpack(">I2", tag, 11 + 2 * index) / 65535
  end
  return { points = points }
end

---In a profile that connects by CIELAB, the curve for grey gives L* and not light.
---@param curve weft.IccCurve
---@return weft.IccCurve
local function through_lightness(curve)
  local points = {}
  for index = 0, 4095 do
    local lightness = 100 * icc.apply(curve, index / 4095)
    points[index + 1] = lightness > 8 and ((lightness + 16) / 116) ^ 3 or lightness * 27 / 24389
  end
  return { points = points }
end

---@param tags table<string, string>
---@return number[]
local function read_matrix(tags)
  local to_rec709, matrix = assert(core.gamut(axes(D50), "linear")), {}
  for _, channel in ipairs(CHANNELS) do
    local xyz = fixed_numbers(tags[channel .. "XYZ"], 9, 3)
    for row = 1, 3 do
      local sum = 0
      for axis = 1, 3 do
        sum = sum + to_rec709[3 * (axis - 1) + row] * xyz[axis] / D50[axis]
      end
      table.insert(matrix, sum)
    end
  end
  return matrix
end

---A tag's data is cut out only when it is asked for, since all may claim the whole profile.
---@param bytes string
---@return table<string, string>
local function read_tags(bytes)
  local places = {}
  for index = 0, math.min(string.unpack(">I4", bytes, HEADER_BYTES + 1), MOST_TAGS) - 1 do
    local name, offset, length = string.unpack(">c4I4I4", bytes, HEADER_BYTES + 5 + 12 * index)
    places[name] = { offset + 1, offset + length }
  end
  return setmetatable({}, {
    __index = function(_, name)
      return places[name] and bytes:sub(table.unpack(places[name]))
    end,
  })
end

---Raises an error wherever the profile has too few bytes, or lacks a tag.
---@param bytes string
---@return weft.IccProfile
local function read_profile(bytes)
  local model, connection = string.unpack("c4c4", bytes, 17)
  assert(bytes:sub(37, 40) == "acsp")
  local tags = read_tags(bytes)
  if model == "GRAY" then
    local curve = read_curve(tags.kTRC)
    curve = connection == "Lab " and through_lightness(curve) or curve
    return { is_grey = true, curves = { curve, curve, curve } }
  end
  assert(model == "RGB ")
  local cicp = tags.cicp and { string.unpack("BBBB", tags.cicp, 9) }
  if cicp then
    cicp[5] = nil
  end
  if tags.A2B0 or tags.A2B1 or tags.D2B1 then
    return { cicp = cicp, has_tables = true }
  end
  local curves = { read_curve(tags.rTRC), read_curve(tags.gTRC), read_curve(tags.bTRC) }
  return { cicp = cicp, curves = curves, matrix = read_matrix(tags) }
end

---@param bytes string
---@return weft.IccProfile? profile nil if it is damaged, or for neither RGB nor grey
function icc.read(bytes)
  local ok, profile = pcall(read_profile, bytes)
  return ok and profile or nil
end

-- Writing --

---@param start string
---@param numbers number[]
---@return string
local function with_numbers(start, numbers)
  local parts = { start }
  for index, number in ipairs(numbers) do
    parts[index + 1] = string.pack(">i4", math.floor(math.max(-32767, math.min(number, 32767)) * 65536 + 0.5))
  end
  return table.concat(parts)
end

---@param curve weft.IccCurve
---@return string
local function curve_tag(curve)
  if not curve.points then
    local numbers = { curve.g, curve.a, curve.b, curve.c, curve.d, curve.e, curve.f }
    return with_numbers(string.pack(">c8I2xx", "para", 4), numbers)
  end
  local parts = { string.pack(">c8I4", "curv", #curve.points) }
  for index, point in ipairs(curve.points) do
    parts[index + 1] = string.pack(">I2", math.floor(math.max(0, math.min(point, 1)) * 65535 + 0.5))
  end
  return table.concat(parts)
end

---@param text string of ASCII
---@return string
local function text_tag(text)
  return string.pack(">c8I4I4c4I4I4", "mluc", 1, 12, "enUS", 2 * #text, 28) .. text:gsub(".", "\0%0")
end

---From XYZ under this white to XYZ under D50, by row.
---@param x number
---@param y number
---@return number[]
local function adaptation(x, y)
  local white = { x / y, 1, (1 - x - y) / y }
  local shares, rows = assert(core.gamut(axes(white), axes(D50))), {}
  for index = 0, 8 do
    local row, column = index // 3 + 1, index % 3 + 1
    rows[index + 1] = D50[row] * shares[3 * (column - 1) + row] / white[column]
  end
  return rows
end

---@param tags string[][] each a name and its data
---@return string
local function assemble(tags)
  local entries, data = {}, {}
  local offset = HEADER_BYTES + 4 + 12 * #tags
  for index, tag in ipairs(tags) do
    entries[index] = string.pack(">c4I4I4", tag[1], offset, #tag[2])
    data[index] = tag[2] .. ("\0"):rep(-#tag[2] % 4)
    offset = offset + #data[index]
  end
  local version, year = 0x04400000, 2022
  local start =
    string.pack(">I4xxxxI4c12I2I2I2xxxxxxc32", offset, version, "mntrRGB XYZ ", year, 1, 1, "acsp")
  return string.pack(">c128I4", with_numbers(start, D50), #tags)
    .. table.concat(entries)
    .. table.concat(data)
end

---@param primaries number[] which span a gamut
---@param curve weft.IccCurve
---@param cicp? integer[]
---@return string profile
function icc.make(primaries, curve, cicp)
  local shares = assert(core.gamut(primaries, axes(D50)))
  local tags = {
    { "desc", text_tag "Made by Weft" },
    { "cprt", text_tag "No copyright" },
    { "wtpt", with_numbers("XYZ \0\0\0\0", D50) },
    { "chad", with_numbers("sf32\0\0\0\0", adaptation(primaries[7], primaries[8])) },
  }
  for index, channel in ipairs(CHANNELS) do
    local x, y, z = table.unpack(shares, 3 * index - 2)
    table.insert(tags, { channel .. "XYZ", with_numbers("XYZ \0\0\0\0", { x * D50[1], y, z * D50[3] }) })
    table.insert(tags, { channel .. "TRC", curve_tag(curve) })
  end
  if cicp then
    table.insert(tags, { "cicp", string.pack("c8BBBB", "cicp", table.unpack(cicp)) })
  end
  return assemble(tags)
end

return icc
