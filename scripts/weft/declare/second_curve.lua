-- An output whose file would put a curve on values that have one already.
local lineage = require "weft.declare.lineage"

---@param view weft.Resource
---@return boolean
local function says_its_curve(view)
  return view.resource.desc.has_curve ~= nil
end

---Warns of it, for a file with a curve. An output that names its space has chosen that.
---@param build weft.Build
---@param output table
---@param path string
return function(build, output, path)
  if output.space or output.tags then
    return
  end
  for _, view in ipairs(select(2, lineage.of(build, output.from, says_its_curve))) do
    if view.resource.desc.has_curve then
      local message = 'fx.ocio has put a curve on %s, and "%s" would get another on top; give the output '
        .. 'tags = "srgb", or whichever space its values are in, or space = "raw"'
      return build:warn("bad-value", message, view, path)
    end
  end
end
