-- The space that a still's tags describe, for the GPU and for the host alike.
local color = require "weft.media.color"
local color_steps = require "weft.media.color_steps"
local core = require "weft.core"
local icc = require "weft.media.icc"
local recent = require "weft.base.recent"
local tags = require "weft.media.tags"

local tagged_space = {}

local KODAK_CURVES = { Logarithmic = true, ["Printing density"] = true }
local MOST_REMEMBERED = 16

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

---One of the spaces that have a name, where that is as good.
---@param curve string|weft.IccCurve[] the name of a space, or three curves
---@param matrix? number[]
---@param first? weft.ColourStep
---@return weft.Space
local function combine(curve, matrix, first)
  -- Profiles for sRGB differ by this much in how they round it.
  matrix = matrix and not color.is_identity(matrix, 3e-3) and matrix or nil
  local named = color.spaces[curve]
  if named and not named.primaries and not matrix and not first then
    return named
  end
  local steps = { first }
  table.insert(
    steps,
    named and color_steps.named(curve --[[@as string]]) or color_steps.curves(curve --[[@as table]])
  )
  table.insert(steps, matrix and color_steps.matrix(matrix))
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
    return combine(curve, core.gamut(primaries, "linear"), cicp[4] == 0 and color_steps.levels(format) or nil)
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
    local ok, space = pcall(space_of_steps, { color_steps.tables(bytes) })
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
    and color_steps.matrix { 1 / exposure[1], 0, 0, 0, 1 / exposure[2], 0, 0, 0, 1 / exposure[3] }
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
    space = KODAK_CURVES[own.curve] and space_of_steps { color_steps.log() } or color.spaces.raw
    lapse = space.is_raw and "the curve " .. own.curve
  end
  space = space or own.srgb and color.spaces.srgb or by_numbers(own, format)
  return {
    space = space or color.storage[format].space,
    lapse = lapse or not space and "primaries that span no gamut" or nil,
  }
end

local remembered = recent.new(MOST_REMEMBERED)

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
  local found = remembered:get(info.format .. key, function()
    return resolve(own, info.format), 1
  end)
  local message = '"%s" has %s, which Weft cannot honour; give its space, such as "raw"'
  return found.space, found.lapse and message:format(path, found.lapse)
end

---A file that says that it is premultiplied was multiplied after its curve, so that is undone first.
---Textures for a GPU are multiplied before it.
---@param space weft.Space
---@param own weft.Tags
---@return boolean
function tagged_space.divides(space, own)
  return own.alpha == "premultiplied" and space.decode ~= nil and not own.alpha_in_light
end

---@param plane weft.core.Plane of a file's values, which this may change
---@param space weft.Space
---@param own weft.Tags
---@return weft.core.Plane light
function tagged_space.on_host(plane, space, own)
  local divides = tagged_space.divides(space, own)
  if divides then
    plane = color_steps.as_floats(plane)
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
