-- What a DDS or a KTX2 file holds, beyond the first picture that any probe tells of.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"

local containers = {}

---@param info weft.core.PictureInfo
---@param path string that was probed, which may be a sequence's
---@return weft.core.Container? nil for a file of another type
function containers.shape(info, path)
  if not info.metadata["encoding:container"] or info.layers[1] then
    return nil
  end
  return diagnostic.check(
    core.probe_container(info.sequence and core.sequence_path(path, info.first) or path)
  )
end

return containers
