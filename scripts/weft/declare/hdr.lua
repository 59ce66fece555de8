-- Footage in PQ or HLG on its way to a file, which by default has no room for light above white.
local color = require "weft.media.color"
local lineage = require "weft.declare.lineage"
local tags = require "weft.media.tags"
local untouched = require "weft.media.untouched"

local hdr = {}

---@param stored? weft.Stored
---@return weft.Space? space "pq" or "hlg", if the file has that curve, whatever its primaries
local function space_of(stored)
  local cicp = stored and stored.is_tagged and stored.tags.cicp
  local space = stored and color.spaces[cicp and tags.TRANSFERS[cicp[2]] or stored.space.native]
  return space and space.deep and space or nil
end

---The space that an output's file gets if it can: that of an HDR input which goes straight out.
---@param output table
---@return weft.Space?
function hdr.straight(output)
  return not (output.space or output.tags) and space_of(untouched.stored(output.from)) or nil
end

---@param view weft.Resource
---@return boolean
local function is_tone_mapped(view)
  return view.resource.desc.is_tone_mapped == true
end

---For a file that ends at white. An output that names its space has chosen that.
---@param build weft.Build
---@param output table
---@param path string
function hdr.warn_of_clipping(build, output, path)
  if output.space or output.tags then
    return
  end
  for _, reading in ipairs(lineage.of(build, output.from, is_tone_mapped)) do
    local space = space_of(reading.stored)
    if space then
      local message = '%s is HDR and "%s" is not, so light above white is clipped; use fx.tonemap, '
        .. 'or give the output space = "%s" and a file of 10 bits or more'
      return build:warn("unsupported", message, reading.owner, path, space.native)
    end
  end
end

return hdr
