-- Whether what an output holds is premultiplied, where the script has not said.
local lineage = require "weft.declare.lineage"
local transparency = require "weft.declare.transparency"
local untouched = require "weft.media.untouched"

local alpha = {}

---@param view weft.Resource
---@return boolean
local function is_premultiplied(view)
  return view.resource.desc.is_premultiplied == true
end

---@param space? weft.Space
---@return boolean
local function is_raw(space)
  return space ~= nil and space.is_raw == true
end

---The convention that is sure, and so is converted to the file's. Raw values may be no colours at all.
---@param output table
---@param image weft.Image its own, or one of its layers
---@return string?
function alpha.held(output, image)
  if output.alpha then
    return output.alpha
  end
  local original = untouched.original(image)
  local stored = untouched.stored(original)
  if not stored then
    return is_premultiplied(original) and "premultiplied" or nil
  end
  local is_said = stored.alpha or stored.tags and stored.tags.alpha
  return (is_said or not (is_raw(stored.space) or is_raw(output.space))) and untouched.alpha(stored) or nil
end

---The convention that passes have probably kept: the one that all the inputs have. With a file of colours
---that has no alpha among them there is none, since the others are probably laid over that.
---@param build weft.Build
---@param output table
---@return string?
---@return weft.Reading[] readings one of each file that has alpha
function alpha.likely(build, output)
  if alpha.held(output, output.from) or untouched.stored(untouched.original(output.from)) then
    return nil, {}
  end
  local readings = lineage.of(build, output.from)
  local multiplied = select(2, lineage.of(build, output.from, is_premultiplied))[1] and "premultiplied"
  local common, with_alpha, has_alpha = multiplied, {}, {}
  for _, reading in ipairs(readings) do
    local own = untouched.alpha(reading.stored)
    if own and not multiplied and own ~= (common or own) then
      return nil, {}
    elseif own and not has_alpha[reading.path] then
      common, has_alpha[reading.path] = common or own, true
      table.insert(with_alpha, reading)
    end
  end
  for _, reading in ipairs(readings) do
    if not (has_alpha[reading.path] or reading.exr and reading.exr.is_data) then
      return nil, {}
    end
  end
  return with_alpha[1] and common, with_alpha
end

---For a file that has alpha, and gets the output's colours as they are.
---@param build weft.Build
---@param output table
---@param path string
---@param convention string the file's
function alpha.warn_of_other(build, output, path, convention)
  local likely, readings = alpha.likely(build, output)
  if not likely or likely == convention or is_raw(output.space) then
    return
  end
  for _, reading in ipairs(readings) do
    if not transparency(reading) then
      return
    end
  end
  local message = 'the colours that come from %s are %s, but "%s" holds %s ones; give the output '
    .. 'alpha = "%s" to convert them, or "%s" if the graph has done so'
  build:warn("bad-value", message, readings[1].owner, likely, path, convention, likely, convention)
end

return alpha
