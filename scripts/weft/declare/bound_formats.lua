-- The formats of what a pass binds, which its shaders are compiled for.
local diagnostic = require "weft.base.diagnostic"

local bound_formats = {}

---@class weft.BoundFormat
---@field name string with no index
---@field format string
---@field is_texels? boolean of a buffer

---@param view? weft.Resource
---@return string?
function bound_formats.of(view)
  return view and (rawget(view, "format") or rawget(view, "texel_format"))
end

---A name that gets images of several formats has the first. Only a storage image would mind, and the core
---says so.
---@param found weft.BoundFormat[]
---@param by_name table<string, weft.BoundFormat>
---@param name string
---@param view weft.Resource
local function add(found, by_name, name, view)
  local format, known = view.format or view.texel_format, by_name[name]
  if not known then
    by_name[name] = { name = name, format = format, is_texels = view.texel_format ~= nil }
    found[#found + 1] = format and by_name[name]
  elseif known.format ~= format and (known.is_texels or view.texel_format) then
    local message = 'all the buffers that a pass binds to "%s" must have the same :texels format'
    diagnostic.raise("type-mismatch", message, name)
  end
end

---@param lists weft.Bind[][]
---@return weft.BoundFormat[]
function bound_formats.list(lists)
  local found, by_name = {}, {}
  for _, list in ipairs(lists) do
    for _, bind in ipairs(list) do
      if bind.view then
        add(found, by_name, bind.name:gsub("%[%d+%]$", ""), bind.view)
      end
    end
  end
  return found
end

return bound_formats
