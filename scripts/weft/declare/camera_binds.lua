-- A shader may lack any member of a camera, so libweft cannot tell that one is bound to the wrong name, or to
-- a matrix. This does, for GLSL that has but one permutation.
local camera = require "weft.media.camera"
local diagnostic = require "weft.base.diagnostic"

local camera_binds = {}

local NO_BINDS = {}

---@param units weft.glsl.Unit[]
---@param pattern string
---@return boolean
local function any_has(units, pattern)
  for _, unit in ipairs(units) do
    if unit.spirv or unit.code:find(pattern) then
      return true
    end
  end
  return false
end

---@param units weft.glsl.Unit[]
---@param pass string
---@param name string
local function check_name(units, pass, name)
  local word = "%f[%w_]" .. name:match "^[%w_]*" .. "%f[^%w_]"
  if not any_has(units, word) then
    local message = 'pass "%s" binds a camera to "%s", which its shader does not declare'
    diagnostic.raise("unknown-binding", message, pass, name)
  end
  for _, unit in ipairs(units) do
    if not unit.spirv and unit.code:find("uniform%s+mat4%s[%w_,%s]-" .. word) then
      local message = 'pass "%s" binds a whole camera to the matrix "%s"; bind camera.view_projection, or '
        .. 'declare a WeftCamera from "weft/camera.glsl"'
      diagnostic.raise("type-mismatch", message, pass, name)
    end
  end
end

---@param desc weft.PassRecord
---@param units weft.glsl.Unit[] all of its shaders
function camera_binds.check(desc, units)
  for name, value in next, desc.bind or NO_BINDS do
    -- The entries of a function table are not in the units, and may be all that declares it.
    if camera.is(value) and not desc.functions then
      check_name(units, desc.name, name)
    end
  end
end

return camera_binds
