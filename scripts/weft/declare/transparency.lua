-- Whether an input makes use of its alpha. Very many files have one that is 1 everywhere.
local core = require "weft.core"
local exr_input = require "weft.declare.exr_input"
local params = require "weft.base.params"

-- The steps between the pixels that are looked at, from edge to edge.
local ACROSS, DOWN, DOWN_AN_EXR = 64, 64, 8

---@param source weft.core.PictureSource
---@param shape { width: integer, height: integer, format: string }
---@return boolean false also if it cannot be read, which its frame reports
local function has_clear_pixel(source, shape)
  local plane = core.plane(shape)
  if not (plane and plane:read(source.path, source)) then
    return false
  end
  local down = math.min(DOWN, shape.height)
  for row = 0, down do
    for column = 0, ACROSS do
      local x, y = (shape.width - 1) * column // ACROSS, (shape.height - 1) * row // down
      if select(4, plane:get(x, y, 0)) < 0.999 then
        return true
      end
    end
  end
  return false
end

---Rows of an OpenEXR file can be read without the rest.
---@param source weft.core.PictureSource
---@param info weft.core.PictureInfo
---@return boolean
local function has_clear_row(source, info)
  local left, top, right, bottom = table.unpack(info.metadata.data_window --[[@as number[] ]])
  local shape = { width = right - left + 1, height = 1, format = info.format }
  for row = 0, DOWN_AN_EXR do
    local window =
      { x = left, y = top + (bottom - top) * row // DOWN_AN_EXR, width = shape.width, height = 1 }
    if has_clear_pixel(params.merge(source, { window = window }), shape) then
      return true
    end
  end
  return false
end

---@param timing weft.Timing
---@return integer
local function first_number(timing)
  return timing.footage.first
end

---Goes by a grid of the pixels of its first file. A video that has alpha is taken to use it.
---@param reading weft.Reading
---@return boolean
return function(reading)
  if assert(reading.stored).frame then
    return true
  end
  local source = exr_input.source(reading, first_number)
  local info = core.probe(source.path, source)
  if not info then
    return false
  elseif reading.exr then
    return has_clear_row(source, info)
  end
  return has_clear_pixel(source, { width = info.width, height = info.height, format = info.format })
end
