-- The warning for an image of many pictures that goes to a file which holds one.
local text = require "weft.base.text"

---Mips that Weft has made for an input hold nothing that its first does not.
---@param image weft.Image
---@return boolean
local function has_own_mips(image)
  local reading = image.resource.reading
  local whole = reading and reading.stored and reading.stored.whole
  return image.mips > 1 and (not reading or whole ~= nil and whole.mips > 1)
end

---@param image weft.Image
---@return string[] parts all but the first picture, in words
---@return string how to pick one picture
local function parts_of(image)
  local parts, picks = {}, {}
  if has_own_mips(image) then
    table.insert(parts, text.count(image.mips - 1, "mip"))
    table.insert(picks, ":mip(n)")
  end
  if image.layers > 1 then
    table.insert(parts, text.count(image.layers - 1, image.cube and "face" or "layer"))
    table.insert(picks, ":layer(n)")
  elseif (image.slices or 1) > 1 then
    table.insert(parts, text.count(image.slices - 1, "slice"))
    picks = { "a filter that samples one slice" }
  end
  return parts, table.concat(picks)
end

---@param build weft.Build
---@param image weft.Image
---@param path string
return function(build, image, path)
  local parts, pick = parts_of(image)
  if parts[1] then
    local message = '"%s" holds only the first picture of %s, and leaves out %s; pick a part with %s, '
      .. "or write a KTX2 file (.ktx2), which holds them all"
    build:warn("unsupported", message, path, image, table.concat(parts, " and "), pick)
  end
end
