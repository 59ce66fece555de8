-- The space that a still's tags describe, for the GPU and for the host alike.
local color = require "weft.media.color"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local icc = require "weft.media.icc"
local tags = require "weft.media.tags"

local tagged_space = {}

-- The points on each side of the cube that stands for a profile of tables on the GPU.
local CUBE = 65
local KODAK_CURVES = { Logarithmic = true, ["Printing density"] = true }
local MOST_REMEMBERED = 16

---One step from a file's values towards light.
---@class weft.ColourStep
---@field glsl string statements that change `vec3 v`
---@field on_host fun(plane: weft.core.Plane): weft.core.Plane which may change a plane of rgba32f in place
---@field values? fun(): string the floats that the statements read as `profile.values`

---@param plane weft.core.Plane
---@return weft.core.Plane
local function as_floats(plane)
  return select(4, plane:shape()) == "rgba32f" and plane or plane:convert("linear", "rgba32f", "linear")
end

---@param numbers number[]
---@return string
local function listed(numbers)
  return ("%.9g, "):rep(#numbers):sub(1, -3):format(table.unpack(numbers))
end

-- Steps --

---@param glsl string
---@param curve fun(v: number, channel: integer): number
---@return weft.ColourStep
local function curve_step(glsl, curve)
  return {
    glsl = glsl,
    on_host = function(plane)
      return plane:map(curve)
    end,
  }
end

---@param matrix number[]
---@return weft.ColourStep
local function matrix_step(matrix)
  return {
    glsl = ("v = mat3(%s) * v;"):format(listed(matrix)),
    on_host = function(plane)
      plane = as_floats(plane)
      plane:transform(matrix)
      return plane
    end,
  }
end

---The curve of a space that has a name, without its primaries.
---@param name string
---@return weft.ColourStep
local function named_step(name)
  local space = color.spaces[name]
  return {
    glsl = space.decode or "",
    on_host = function(plane)
      plane = plane:convert(space.native, "rgba32f", "linear")
      plane:transform(assert(core.gamut("linear", space.primaries or "linear")))
      return plane
    end,
  }
end

local FORMULA = "v.%s = v.%s >= %.9g ? pow(max(%.9g * v.%s + %.9g, 1e-30), %.9g) + %.9g : %.9g * v.%s + %.9g;"
local POINTS = "{ float at = clamp(v.%s, 0.0, 1.0) * %d.0; int i = clamp(int(at), 0, %d);"
  .. "v.%s = mix(profile.values[%d + i], profile.values[%d + i], at - float(i)); }"

---@param curves weft.IccCurve[]
---@return weft.ColourStep
local function curves_step(curves)
  local statements, floats = {}, {}
  for index, channel in ipairs { "r", "g", "b" } do
    local own = curves[index]
    statements[index] = own.points
        and POINTS:format(channel, #own.points - 1, #own.points - 2, channel, #floats, #floats + 1)
      or FORMULA:format(channel, channel, own.d, own.a, channel, own.b, own.g, own.e, own.c, channel, own.f)
    for _, point in ipairs(own.points or {}) do
      floats[#floats + 1] = string.pack("f", point)
    end
  end
  local step = curve_step(table.concat(statements), function(v, channel)
    return icc.apply(curves[channel], v)
  end)
  step.values = floats[1] and function()
    return table.concat(floats)
  end
  return step
end

-- Between the eight points around `v`, of which each is four floats.
local IN_CUBE = string.gsub(
  [[{
  vec3 at = clamp(v, 0.0, 1.0) * float(N - 1);
  ivec3 low = clamp(ivec3(at), 0, N - 2);
  v = vec3(0.0);
  for (int k = 0; k < 8; k++) {
    ivec3 point = low + (ivec3(k, k >> 1, k >> 2) & 1);
    vec3 w = 1.0 - abs(at - vec3(point));
    int i = 4 * (point.r + N * (point.g + N * point.b));
    v += w.r * w.g * w.b * vec3(profile.values[i], profile.values[i + 1], profile.values[i + 2]);
  }
}]],
  "N",
  CUBE
)

---@param profile string
---@return weft.ColourStep
local function tables_step(profile)
  local function on_host(plane)
    plane = as_floats(plane)
    diagnostic.check(plane:apply_profile(profile))
    return plane
  end
  local function values()
    local cube = core.plane { width = CUBE, height = CUBE * CUBE, format = "rgba32f" }
    cube:fill(function(x, y)
      return x / (CUBE - 1), y % CUBE / (CUBE - 1), y // CUBE / (CUBE - 1), 1
    end)
    return on_host(cube):bytes()
  end
  return { glsl = IN_CUBE, on_host = on_host, values = values }
end

---Kodak's conversion: each code is 0.002 of density in a negative whose gamma is 0.6, with black at code 95
---and white at 685.
---@return weft.ColourStep
local function log_step()
  local slope, white = 1023 * 0.002 / 0.6, 685 / 1023
  local black = 10 ^ ((95 / 1023 - white) * slope)
  local glsl = ("v = (exp2((v - %.9g) * %.9g) - %.9g) / %.9g;"):format(
    white,
    slope * math.log(10, 2),
    black,
    1 - black
  )
  return curve_step(glsl, function(v)
    return (10 ^ ((v - white) * slope) - black) / (1 - black)
  end)
end

---From video's levels, in which 8 bits have black at 16 and white at 235.
---@param format string
---@return weft.ColourStep
local function levels_step(format)
  local scale = format == "rgba8" and 255 or 65535 / 256
  return curve_step(("v = (v * %.9g - 16.0) / 219.0;"):format(scale), function(v)
    return (v * scale - 16) / 219
  end)
end

-- Spaces --

---@param steps weft.ColourStep[]
---@return weft.Space
local function space_of_steps(steps)
  local space = { native = "tagged", decode = "", steps = steps }
  for _, step in ipairs(steps) do
    space.decode = space.decode .. step.glsl
    space.values = space.values or step.values and step.values()
  end
  return space
end

---@param matrix number[]
---@param tolerance number
---@return boolean
local function is_identity(matrix, tolerance)
  for index, value in ipairs(matrix) do
    if math.abs(value - (index % 4 == 1 and 1 or 0)) > tolerance then
      return false
    end
  end
  return true
end

---One of the spaces that have a name, where that is as good.
---@param curve string|weft.IccCurve[] the name of a space, or three curves
---@param matrix? number[]
---@param first? weft.ColourStep
---@return weft.Space
local function combine(curve, matrix, first)
  -- Profiles for sRGB differ by this much in how they round it.
  matrix = matrix and not is_identity(matrix, 3e-3) and matrix or nil
  local named = color.spaces[curve]
  if named and not named.primaries and not matrix and not first then
    return named
  end
  local steps = { first }
  table.insert(steps, named and named_step(curve --[[@as string]]) or curves_step(curve --[[@as table]]))
  table.insert(steps, matrix and matrix_step(matrix))
  return space_of_steps(steps)
end

---@param curves weft.IccCurve[]
---@param other weft.IccCurve
---@return boolean whether they are that, to within a third of a code of 8 bits
local function are_like(curves, other)
  for code = 0, 255, 3 do
    local light = icc.apply(other, code / 255)
    local tolerance = (icc.apply(other, (code + 1) / 255) - light) / 3
    for _, curve in ipairs(curves) do
      if math.abs(icc.apply(curve, code / 255) - light) > tolerance then
        return false
      end
    end
  end
  return true
end

---@param cicp integer[]
---@param format string
---@return weft.Space?
local function by_cicp(cicp, format)
  for _, name in ipairs { "p3", "pq", "hlg" } do
    if table.concat(tags.of_space(color.spaces[name]).cicp, " ") == table.concat(cicp, " ") then
      return color.spaces[name]
    end
  end
  local primaries, transfer = tags.PRIMARIES[cicp[1]], tags.TRANSFERS[cicp[2]]
  if primaries and transfer and cicp[3] == 0 then
    local curve = type(transfer) == "table" and { transfer, transfer, transfer } or transfer
    return combine(curve, core.gamut(primaries, "linear"), cicp[4] == 0 and levels_step(format) or nil)
  end
end

---@param bytes string
---@param format string
---@return weft.Space?
local function by_profile(bytes, format)
  local profile = icc.read(bytes)
  local coded = profile and profile.cicp and by_cicp(profile.cicp, format)
  if coded or not profile then
    return coded
  elseif profile.has_tables then
    local ok, space = pcall(space_of_steps, { tables_step(bytes) })
    if
      not ok and (space --[[@as weft.Diagnostic]]).code ~= "bad-file"
    then
      error(space, 0)
    end
    return ok and space or nil
  end
  local curves = profile.curves --[[@as weft.IccCurve[] ]]
  local named = are_like(curves, icc.SRGB) and "srgb" or are_like(curves, icc.power(1)) and "linear"
  return combine(named or curves, profile.matrix)
end

---@param own weft.Tags
---@param format string
---@return weft.Space?
local function by_numbers(own, format)
  local matrix = core.gamut(own.primaries or "linear", "linear")
  local curve = own.gamma == 1 and "linear"
    or tags.has_usual_gamma(own) and color.storage[format].space.native
  local power, exposure = icc.power(own.gamma or 1), own.exposure
  local undone = exposure
    and matrix_step { 1 / exposure[1], 0, 0, 0, 1 / exposure[2], 0, 0, 0, 1 / exposure[3] }
  return matrix and combine(curve or { power, power, power }, matrix, undone)
end

---Goes by PNG's order of precedence, and passes over what cannot be honoured.
---@param own weft.Tags
---@param format string
---@return { space: weft.Space, lapse?: string }
local function resolve(own, format)
  local space = own.cicp and by_cicp(own.cicp, format)
  local lapse = own.cicp and not space and ("the colour codes %s"):format(table.concat(own.cicp, ", "))
  if not space and own.profile then
    space = by_profile(own.profile, format)
    lapse = lapse or not space and "an ICC profile that is damaged, or for neither RGB nor grey"
  end
  if own.curve then
    space = KODAK_CURVES[own.curve] and space_of_steps { log_step() } or color.spaces.raw
    lapse = space.is_raw and "the curve " .. own.curve
  end
  space = space or own.srgb and color.spaces.srgb or by_numbers(own, format)
  return {
    space = space or color.storage[format].space,
    lapse = lapse or not space and "primaries that span no gamut" or nil,
  }
end

local remembered, remembered_count = {}, 0

---The same tags give the same table, while it is remembered.
---@param info weft.core.PictureInfo
---@param own weft.Tags
---@param path string
---@param asked? weft.Space
---@return weft.Space
---@return string? complaint about a tag that cannot be honoured
function tagged_space.of(info, own, path, asked)
  local key = tags.key(own)
  if asked or key == "" then
    return color.space_of(info, path, asked)
  end
  key = info.format .. key
  if not remembered[key] then
    remembered_count = remembered_count % MOST_REMEMBERED + 1
    remembered = remembered_count == 1 and {} or remembered
    remembered[key] = resolve(own, info.format)
  end
  local found = remembered[key]
  local message = '"%s" has %s, which Weft cannot honour; give its space, such as "raw"'
  return found.space, found.lapse and message:format(path, found.lapse)
end

---A file that says that it is premultiplied was multiplied after its curve, so that is undone first.
---@param space weft.Space
---@param own weft.Tags
---@return boolean
function tagged_space.divides(space, own)
  return own.alpha == "premultiplied" and space.decode ~= nil
end

---@param plane weft.core.Plane of a file's values, which this may change
---@param space weft.Space
---@param own weft.Tags
---@return weft.core.Plane light
function tagged_space.on_host(plane, space, own)
  local divides = tagged_space.divides(space, own)
  if divides then
    plane = as_floats(plane)
    plane:scale_by_alpha(-1)
  end
  for _, step in ipairs(space.steps or {}) do
    plane = step.on_host(plane)
  end
  if not space.steps and (space.decode or space.primaries) then
    plane = plane:convert(space.native, "rgba32f", "linear")
  end
  if type(space.primaries) == "table" then
    plane:transform(assert(core.gamut(space.primaries, "linear")))
  end
  if divides then
    plane:scale_by_alpha(1)
  end
  return plane
end

return tagged_space
