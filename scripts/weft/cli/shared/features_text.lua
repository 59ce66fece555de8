-- What a device has, or a graph needs, for people to read.

local features = require "weft.base.features"
local text = require "weft.base.text"

local features_text = {}

local WRAP = 100

---The lines for all but the named features.
---@param given weft.Features
---@param rows (string|string[])[] which it adds to
function features_text.add_sizes(given, rows)
  if given.shared_bytes > 0 then
    rows[#rows + 1] = ("  %d bytes of shared memory"):format(given.shared_bytes)
  end
  if given.workgroup_threads > 0 then
    rows[#rows + 1] = ("  %s in a workgroup"):format(text.count(given.workgroup_threads, "thread"))
  end
  if given.subgroup_sizes[1] then
    rows[#rows + 1] = "  subgroups of " .. table.concat(given.subgroup_sizes, ", ")
  end
  for _, shape in ipairs(given.matrix_shapes) do
    rows[#rows + 1] = "  cooperative matrices " .. features.name_shape(shape)
  end
end

---@param heading string
---@param given weft.Features
---@return string section empty if there is nothing to list
function features_text.section(heading, given)
  local rows = { heading }
  for index, name in ipairs(given.features) do
    if index == 1 or #rows[#rows] + #name > WRAP then
      rows[#rows + 1] = " "
    end
    rows[#rows] = rows[#rows] .. " " .. name
  end
  features_text.add_sizes(given, rows)
  return rows[2] and text.columns("", rows) or ""
end

return features_text
